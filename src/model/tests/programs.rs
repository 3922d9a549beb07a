//! Every opcode and import gives the right value or the right error.

use super::assembler::{Assembly, opcodes};
use super::{assert_refused, device, load};
use crate::model::imports;
use crate::{Code, Model, ModelValue, Parameters};
use std::time::Duration;

fn is(value: &ModelValue, kind: char, expected: &str) -> bool {
    match value {
        ModelValue::Integer(value) => value.to_string() == expected,
        ModelValue::Real(value) => {
            let (expected, tolerance) = (expected.parse::<f64>().unwrap(), if kind == 'f' { 3e-7 } else { 1e-15 });
            (value - expected).abs() <= tolerance * expected.abs()
        }
        ModelValue::Tensor(tensor) => hex::encode(tensor.to_bytes().unwrap()) == expected,
    }
}

fn show(value: &ModelValue) -> String {
    match value {
        ModelValue::Integer(value) => value.to_string(),
        ModelValue::Real(value) => value.to_string(),
        ModelValue::Tensor(tensor) => hex::encode(tensor.to_bytes().unwrap()),
    }
}

/// Runs each `test` twice on one instance, so each also shows that the failures before it did no harm.
fn check(assembly: &Assembly, portable: bool) {
    let parameters = Parameters::new();
    parameters.add("model", "w", &[1, 2, 3, 4, 5, 6]).unwrap();
    parameters.add("model", "state", &[0; 4]).unwrap();
    let mut model = Model::load(&device(portable), &assembly.to_vmfb(), &parameters).unwrap();
    let tests = assembly.functions.iter().map(|function| &function.header).filter(|header| header[0] == "test");
    let run = |header: &Vec<String>| {
        let (name, kinds, expected) = (&header[1], &header[2], &header[4..]);
        let outcome = model.call(Some(name), &[], None);
        let holds = match (&*header[3], &outcome) {
            ("=", Ok(values)) => {
                let mut pairs = values.iter().zip(kinds.chars()).zip(expected);
                values.len() == expected.len() && pairs.all(|((value, kind), expected)| is(value, kind, expected))
            }
            ("fails", Err(error)) => {
                format!("{:?}", error.code()) == expected[0] && error.to_string().contains(&expected[1])
            }
            _ => false,
        };
        let shown = outcome.map_or_else(|error| error.to_string(), |all| all.iter().map(|it| show(it) + " ").collect());
        (!holds).then(|| format!("{name} gives {shown}, not {}", expected.join(" ")))
    };
    let failures: Vec<_> = tests.clone().chain(tests).filter_map(run).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A test for each example in opcodes.txt.
fn arithmetic() -> String {
    let mut source = String::new();
    for opcode in opcodes() {
        for (index, example) in opcode.examples.split_terminator(';').enumerate() {
            let (operands, result) = example.split_once('=').unwrap();
            let (name, kind) = (opcode.name, opcode.operands.chars().last().unwrap());
            source += &format!("test {name}.{index} {kind} = {result}\n {name} {operands} %x\n return %x\n");
        }
    }
    source
}

#[test]
fn every_opcode_gives_its_value_in_every_version() {
    let mut assembly = Assembly::new(&(arithmetic() + include_str!("opcodes.asm")));
    assert!(assembly.used_opcodes.iter().copied().eq((0..=0x88).chain(0xE000..=0xE03E).chain(0xE100..=0xE140)));
    check(&assembly, false);
    assembly.version = 16;
    check(&assembly, false);
    // Version 15 ignores the last-use bit.
    assembly.version = 15;
    assembly.functions.iter_mut().filter(|it| it.header[1].ends_with("last_use")).for_each(|it| it.header[0].clear());
    check(&assembly, false);
}

#[test]
fn every_import_works_with_every_signature_on_both_back_ends() {
    let assembly = Assembly::new(include_str!("imports.asm"));
    let all = imports::all().flat_map(|(name, signatures, _)| signatures.iter().map(move |it| format!("{name}:{it}")));
    assert_eq!(all.filter(|import| !assembly.imports.contains(import)).collect::<Vec<_>>(), [""; 0]);
    check(&assembly, false);
    check(&assembly, true);
}

#[test]
fn a_call_that_passes_its_deadline_leaves_the_globals_as_they_were() {
    let source = "
        func add_one i_i %spins
          global.load.i32 0 %count
          add.i32 %count 1 %count
          global.store.i32 0 %count
          br turn
        turn:
          cond_br %spins turn done
        done:
          return %count";
    let mut model = load(&Assembly::new(source)).unwrap();
    let mut add_one = |spins, timeout| model.call(None, &[ModelValue::Integer(spins)], timeout).map(|it| show(&it[0]));
    assert_eq!(add_one(0, None).unwrap(), "1");
    assert_refused(add_one(1, Some(Duration::from_millis(5))), Code::DeadlineExceeded, "past its deadline");
    assert_eq!(add_one(0, None).unwrap(), "2");
}

#[test]
fn the_initialiser_runs_at_load_and_the_finaliser_at_release() {
    let source = "
        func __init v_v
          hal.allocator.import:riIiirII_r null 0 -1 48 3075 done 0 4 -> &buffer
          global.store.ref 0 hal.buffer &buffer
          return
        func __deinit v_v
          global.load.ref 0 hal.buffer &buffer
          rodata hex:000000000000000000000000000000000400000000000000 &span
          io_parameters.scatter:rIrrrrrrr_v null -1 null null &buffer null hex:0000000004000000 note &span
          return";
    let (parameters, mut note) = (Parameters::new(), [0; 4]);
    parameters.add("", "note", b"none").unwrap();
    let model = Model::load(&device(false), &Assembly::new(source).to_vmfb(), &parameters).unwrap();
    assert_eq!(parameters.read("", "note", &mut note).map(|()| note).unwrap(), *b"none");
    drop(model);
    assert_eq!(parameters.read("", "note", &mut note).map(|()| note).unwrap(), *b"done");
}
