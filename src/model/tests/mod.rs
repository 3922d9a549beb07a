//! Runs assembled programs through the public API. ctests/model has the tests on compilers' own output.

mod assembler;
mod loading;
mod parameters;
mod programs;

use crate::{Code, Device, Model, Options, Parameters, Result};
use assembler::Assembly;

fn device(portable: bool) -> Device {
    Device::open(&Options { portable, ..Options::default() }).unwrap()
}

fn load(assembly: &Assembly) -> Result<Model> {
    Model::load(&device(false), &assembly.to_vmfb(), &Parameters::new())
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, code: Code, part: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("there is no error with `{part}`"));
    assert!(error.code() == code && error.to_string().contains(part), "wanted {code:?} `{part}`, and got {error}");
}
