//! The `check` imports, which IREE's tests state their expectations with. They are optional, so without
//! them such a test would pass whatever it computed.

use super::arguments::Arguments;
use super::context::{Context, Row, nothing};
use crate::base::Result;
use crate::hal::buffer_view::BufferView;
use crate::hal::elements;
use crate::model::bytecode::operands::little_endian;
use crate::model::tensor::{self, ElementType};
use crate::model::vm::Results;

pub const IMPORTS: &[Row] = &[
    ("check.expect_true", &["i_v"], |_, arguments| expect(arguments.word() != 0, "a value is false")),
    ("check.expect_false", &["i_v"], |_, arguments| expect(arguments.word() == 0, "a value is true")),
    ("check.expect_all_true", &["rr_v"], all_true),
    ("check.expect_eq", &["rrr_v"], |context, arguments| compare(context, views(arguments)?, None)),
    // Before the tolerances were arguments, they went by the type.
    ("check.expect_almost_eq", &["rrr_v"], |context, arguments| {
        let views = views(arguments)?;
        compare(context, views, Some([if tensor::element_of(views[0]).bits() == 16 { 1e-3 } else { 1e-4 }, 0.0]))
    }),
    ("check.expect_almost_eq", &["rrrff_v"], |context, arguments| {
        compare(context, views(arguments)?, Some([(); 2].map(|()| f32::from_bits(arguments.word()).into())))
    }),
];

fn expect(holds: bool, otherwise: impl std::fmt::Display) -> Result<Results> {
    ensure!(holds, FailedPrecondition, "a check failed: {otherwise}");
    nothing(Ok(()))
}

fn views<'a>(arguments: &mut Arguments<'a>) -> Result<[&'a BufferView; 2]> {
    Ok([arguments.skip(1).view()?, arguments.view()?])
}

fn contents(context: &Context, view: &BufferView) -> Result<Vec<u8>> {
    context.read(&view.buffer, 0, tensor::byte_length(view)?)
}

fn all_true(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let view = arguments.skip(1).view()?;
    let size = elements::size(view.element_type).max(1);
    let zero = contents(context, view)?.chunks(size).position(|element| element.iter().all(|&byte| byte == 0));
    expect(zero.is_none(), format_args!("element {} is false", zero.unwrap_or(0)))
}

/// `tolerances` are absolute and then relative, and apply to floats.
fn compare(context: &Context, [got, expected]: [&BufferView; 2], tolerances: Option<[f64; 2]>) -> Result<Results> {
    let types = [got, expected].map(|view| tensor::describe(tensor::element_of(view), view.shape().dims));
    expect(types[0] == types[1], format_args!("{} is not {}", types[0], types[1]))?;
    let element = match tensor::element_of(got) {
        ElementType::COMPLEX64 => ElementType::F32,
        ElementType::COMPLEX128 => ElementType::F64,
        element => element,
    };
    let is_float = [ElementType::F16, ElementType::BF16, ElementType::F32, ElementType::F64].contains(&element);
    let agree = |got: &[u8], expected: &[u8]| {
        let Some([absolute, relative]) = tolerances.filter(|_| is_float) else { return got == expected };
        let [got, expected] = [got, expected].map(|bytes| elements::real(little_endian(bytes), element.code()));
        let is_near = expected.is_finite() && (got - expected).abs() <= absolute + relative * expected.abs();
        is_near || got == expected || (got.is_nan() && expected.is_nan())
    };
    let (size, got, expected) =
        (elements::size(element.code()).max(1), contents(context, got)?, contents(context, expected)?);
    let pairs = got.chunks(size).zip(expected.chunks(size)).enumerate();
    let Some((index, (got, expected))) = pairs.into_iter().find(|(_, (got, expected))| !agree(got, expected)) else {
        return nothing(Ok(()));
    };
    let [got, expected] = [got, expected].map(|bytes| elements::format_one(bytes, element.code()));
    expect(false, format_args!("element {index} is {got}, not {expected}"))
}
