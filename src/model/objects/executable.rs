//! A program's executables.
//!
//! A program creates all of its executables before it uses any. So each is only noted when it is
//! created, and they are all compiled side by side when the first is needed.

use super::heap::Charge;
use crate::base::{Context, Ref, Result, text, trace};
use crate::driver::device::HalDevice;
use crate::driver::executable::HalExecutable;
use crate::hal;
use crate::program::{Format, Program};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Executable(OnceLock<Compiled>);

pub struct Compiled {
    pub handle: Ref<hal::executable::Executable>,
    pub program: Arc<Program>,
    ordinals: HashMap<String, usize>,
}

/// An executable that is yet to be compiled.
pub struct Source<'a> {
    pub executable: Arc<Executable>,
    pub format: Format,
    pub bytes: Cow<'a, [u8]>,
    pub constants: Vec<u32>,
    pub _charge: Charge,
}

impl Executable {
    pub fn compiled(&self) -> Result<&Compiled> {
        self.0.get().ok_or_else(|| error!(FailedPrecondition, "the executable was created by a call that failed"))
    }
}

impl Compiled {
    pub fn find(&self, name: &str) -> Result<usize> {
        self.ordinals.get(name).copied().ok_or_else(|| {
            let names = self.program.entry_points.iter().map(|entry| &entry.name);
            error!(NotFound, "there is no entry point `{name:.200}`; the executable has {}", text::list(names))
        })
    }
}

pub fn compile_all(device: &hal::Device, sources: &[Source]) -> Result<()> {
    let (gpu, allocator) = (HalDevice::of(device)?.gpu(), device.host_allocator()?);
    let compile = |index: usize| {
        let Source { executable, format, bytes, constants, .. } = &sources[index];
        let program = {
            let _span = trace::span(|| format!("read {}", format.name()));
            Arc::new(Program::load(bytes, Some(*format), &gpu.options)?)
        };
        let handle = HalExecutable::compile(gpu, program.clone(), &[], constants, allocator)?;
        let ordinals = program.entry_points.iter().map(|entry| entry.name.clone()).zip(0..).collect();
        executable.0.get_or_init(|| Compiled { handle, program, ordinals });
        Ok(())
    };
    gpu.helpers.map(sources.len(), compile).map(drop).context(|| "compiling the model's kernels".into())
}
