//! Compiling a program for plain HAL dispatches, which give a kernel only the buffers and constants that its caller
//! binds and pushes.

use super::Gpu;
use super::layout::check_buffers_only;
use crate::backend::Pipeline;
use crate::base::Result;
use crate::program::{ArgumentKind, EntryPoint, Place, Program, ScalarKind, SpecValues, Supply};
use std::sync::Arc;

/// Refuses a program with a kernel that needs more than that.
pub fn check_dispatchable(program: &Program, constant_count: usize) -> Result<()> {
    for entry in &program.entry_points {
        if entry.hides_supplied {
            check_needs_nothing_supplied(entry, constant_count)?;
        }
        check_buffers_only(entry)?;
    }
    Ok(())
}

/// A pipeline for each entry point.
pub fn compile(gpu: &Gpu, program: &Arc<Program>, constants: &[u32]) -> Result<Vec<Arc<Pipeline>>> {
    gpu.helpers.map(program.entry_points.len(), |index| {
        gpu.compile(program, index, &specialize(&program.entry_points[index], constants)?)
    })
}

/// Executable constant i is the value of the specialisation constant with id i.
fn specialize(entry: &EntryPoint, constants: &[u32]) -> Result<SpecValues> {
    let mut values = SpecValues::new();
    for constant in &entry.specializations {
        let Some(&word) = constants.get(constant.id as usize) else { continue };
        ensure!(
            constant.scalar.bytes <= 4,
            InvalidArgument,
            "specialisation constant {} has {} bytes, and an executable constant only 4",
            constant.id,
            constant.scalar.bytes
        );
        values.insert(
            constant.id,
            if constant.scalar.kind == ScalarKind::Bool { (word != 0).into() } else { word.into() },
        );
    }
    settle_required_size(entry, &mut values)?;
    Ok(values)
}

fn check_needs_nothing_supplied(entry: &EntryPoint, constant_count: usize) -> Result<()> {
    let is_given = |place| matches!(place, Place::Specialization { id, .. } if (id as usize) < constant_count);
    let refuse = |what: String| {
        fail!(Unimplemented, "kernel `{}` needs {what}, which only halyard_kernel_t supplies", entry.name)
    };
    for argument in &entry.arguments {
        match (argument.kind, argument.place) {
            (_, Place::Dropped) => {}
            (ArgumentKind::Local, place) if !is_given(place) => {
                return refuse(format!("the size of its local argument `{}`", argument.name));
            }
            (ArgumentKind::Buffer, Place::Push(_) | Place::Block(..)) => {
                return refuse(format!("the address of its argument `{}`", argument.name));
            }
            _ => {}
        }
    }
    for supplied in entry.supplied.iter().filter(|supplied| !is_given(supplied.place)) {
        let is_specialization = matches!(supplied.place, Place::Specialization { .. });
        let what = match supplied.value {
            // Their defaults describe a plain dispatch.
            Supply::LocalSize(_) | Supply::GlobalOffset(_) | Supply::WorkDimensions if is_specialization => continue,
            Supply::SubgroupSize => "the subgroup size",
            Supply::ConstantData(_) => "its constant data",
            Supply::ProgramVariables { .. } => "its program's variables",
            Supply::Sampler(_) => "a literal sampler",
            Supply::ChannelOrder(_) | Supply::ChannelType(_) | Supply::SamplerMask(_) => "an image's description",
            Supply::PrintBuffer(_) => "a printf buffer",
            _ => "the sizes and offsets of its range",
        };
        return refuse(what.into());
    }
    Ok(())
}

/// Where a module mixes kernels with and without `reqd_work_group_size`, clspv leaves every size open.
fn settle_required_size(entry: &EntryPoint, values: &mut SpecValues) -> Result<()> {
    let Some(required) = entry.required_workgroup_size else { return Ok(()) };
    for supplied in &entry.supplied {
        if let (Supply::LocalSize(axis), Place::Specialization { id, .. }) = (&supplied.value, supplied.place) {
            let size = *values.entry(id).or_insert(required[*axis].into());
            ensure!(
                size == u64::from(required[*axis]),
                InvalidArgument,
                "kernel `{}` requires the workgroup size {required:?}, and constant {id} is {size}",
                entry.name
            );
        }
    }
    Ok(())
}
