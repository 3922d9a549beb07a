//! A `Program`'s fields are public, so safe code can change one after it was validated. No such change may reach a driver.

use halyard::program::{Module, Program};
use halyard::{Code, Device, Kernel, Options};
use std::sync::Arc;

fn program() -> Program {
    Program::load(include_bytes!("../benches/matmul.spv"), None, &Options::default()).unwrap()
}

#[test]
fn a_program_that_no_longer_fits_its_code_is_refused() {
    let device = Device::open(&Options::default()).unwrap();
    assert!(device.executable(Arc::new(program())).is_ok());
    type Change = fn(&mut Program);
    let changes: [(&str, Change); 5] = [
        ("`bindings`", |it| it.entry_points[0].bindings.clear()),
        ("`bindings`", |it| it.entry_points[0].bindings.iter_mut().for_each(|binding| binding.writes = false)),
        ("`workgroup_memory`", |it| it.entry_points[0].workgroup_memory = 0),
        ("has no module", |it| it.entry_points[0].module = 7),
        ("SPIR-V", |it| {
            let Module::Spirv(words) = &mut it.modules[0] else { panic!("the file is SPIR-V") };
            words.truncate(words.len() - 1);
        }),
    ];
    for (cause, change) in changes {
        let mut changed = program();
        change(&mut changed);
        let changed = Arc::new(changed);
        for error in [device.executable(changed.clone()).err(), Kernel::new(&device, changed, 0).err()] {
            let error = error.unwrap_or_else(|| panic!("a change to {cause} was accepted"));
            let message = error.to_string();
            assert_eq!(error.code(), Code::InvalidArgument, "{message}");
            assert!(message.contains(cause) && message.contains("changed after it was loaded"), "{message}");
        }
    }
}
