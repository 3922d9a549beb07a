use super::*;

fn array<T: bytemuck::Pod>(element: &str, shape: &[usize], values: &[T]) -> Array {
    Array {
        element: Element::from_array_name(element).unwrap(),
        shape: shape.into(),
        bytes: bytemuck::cast_slice(values).into(),
    }
}

fn read(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Result<Array> {
    let text = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    Array::read(
        [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes(), data].concat().as_slice(),
    )
}

fn agree<T: bytemuck::Pod>(element: &str, got: T, expected: T, rtol: f64, atol: f64) -> bool {
    let [got, expected] = [got, expected].map(|value| array(element, &[1], &[value]));
    Comparison::new(&got, &expected, Tolerance::new(rtol, atol).unwrap()).matches()
}

#[test]
fn every_element_type_and_rank_survives_saving() {
    for (name, _, size) in SCALARS.into_iter().chain(ONLY_IN_ARRAYS) {
        for shape in [&[][..], &[0], &[5], &[2, 3, 4]] {
            let bytes: Vec<u8> = (0..size * shape.iter().product::<usize>()).map(|index| index as u8).collect();
            let (original, mut file) = (array(name, shape, &bytes), Vec::new());
            original.write(&mut file).unwrap();
            assert_eq!((file.len() - bytes.len()) % 64, 0);
            assert_eq!(Array::read(file.as_slice()).unwrap(), original);
        }
    }
}

#[test]
fn big_endian_and_fortran_order_are_converted() {
    let found = read("'>i2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 255, 250]).unwrap();
    assert_eq!(found, array("i16", &[2, 3], &[1i16, 2, 3, 4, 5, -6]));
    assert_eq!(found.to_string(), "i16[2, 3] 1 2 3 4 5 -6");
}

#[test]
fn unusable_files_are_refused_by_cause() {
    let nested = "(".repeat(500) + &")".repeat(500);
    for (result, cause) in [
        (read("'<U2'", "False", "(1,)", &[0; 8]), "'<U2'"),
        (read("[('a', '<f4')]", "False", "(1,)", &[0; 4]), "structured"),
        (read("'<f4'", "False", &nested, &[]), "structured"),
        (read("'<f4'", "False", "(1000000000000,)", &[0; 4]), "cut short"),
        (read("'<f4'", "False", "(4294967296, 4294967296)", &[]), "too large"),
        (Array::read(&b"1, 2, 3"[..]), "not a .npy"),
    ] {
        let message = result.unwrap_err().message();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_array_has_no_more_axes_than_numpy_allows() {
    let with = |axes| read("'|u1'", "True", &format!("({})", "1,".repeat(axes)), &[7]);
    assert_eq!(with(64).unwrap().bytes, [7]);
    assert!(with(65).unwrap_err().message().contains("65 axes"));
}

#[test]
fn nan_and_infinity_match_only_themselves() {
    let special = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.0];
    for (i, got) in special.into_iter().enumerate() {
        for (j, expected) in special.into_iter().enumerate() {
            assert_eq!(agree("f32", got, expected, 1.0, 1e30), i == j, "{got} and {expected}");
        }
    }
}

#[test]
fn tolerance_scales_with_the_expected_value() {
    assert!(agree("f64", 5.0, 10.0, 0.25, 2.5));
    assert!(!agree("f64", 10.0, 5.0, 0.25, 2.5));
    assert!(agree("f16", 0x3C01u16, 0x3C00, 0.001, 0.0));
    assert!(!agree("f16", 0x3C02u16, 0x3C00, 0.001, 0.0));
}

#[test]
fn large_integers_are_compared_exactly() {
    assert!(!agree("i64", i64::MAX, i64::MAX - 1, 0.0, 0.0));
    assert!(!agree("u64", u64::MAX, 0, 0.0, 1.0));
    assert!(agree("i8", -1i8, 0, 0.0, 1.0));
}

#[test]
fn mismatches_are_reported_with_their_indices() {
    let (got, expected) = (array("i32", &[2, 3], &[1, 2, 0, 4, -5, 6]), array("i32", &[2, 3], &[1, 2, 3, 4, 5, 6]));
    assert_eq!(
        Comparison::new(&got, &expected, Tolerance::default()).to_string(),
        "2 of 6 elements differ\n  [0, 2]: got 0, expected 3\n  [1, 1]: got -5, expected 5"
    );
}
