//! Writing `webgpu-wgsl-fb`.

use super::wgsl;
use crate::Options;
use crate::base::{Context, Result, helpers};
use crate::program::{BindingKind, EntryPoint, Format, Program, Slot};
use crate::translate::NamedValues;
use flatbuffers::FlatBufferBuilder;
use std::borrow::Borrow;

/// Every entry point of `programs`, in order, as one executable for IREE's WebGPU driver.
///
/// The programs are WGSL or IREE executables. Ordinal N is the function `dN`, in a module of its own.
pub fn pack(programs: &[impl Borrow<Program>], options: &Options) -> Result<Vec<u8>> {
    pack_with(programs, &NamedValues::default(), options)
}

/// As [`pack`], with values for overrides and specialisation constants. Each goes to every kernel that has that one.
pub fn pack_with(programs: &[impl Borrow<Program>], values: &NamedValues, options: &Options) -> Result<Vec<u8>> {
    let mut kernels = Vec::new();
    for program in programs.iter().map(Borrow::borrow) {
        ensure!(
            program.format != Format::IreeSpirvBda,
            Unimplemented,
            "WGSL has no device addresses, which a vulkan-spirv-bda-v1 executable needs"
        );
        ensure!(
            matches!(program.format, Format::Wgsl | Format::IreeWgsl | Format::IreeSpirv | Format::Spirv),
            InvalidArgument,
            "only WGSL, SPIR-V and IREE executables can be packed; this is {:?}, whose arguments would be lost",
            program.format
        );
        kernels.extend(order(&program.entry_points).into_iter().map(|entry| (program, entry)));
    }
    ensure!(!kernels.is_empty(), InvalidArgument, "there is no entry point to pack");
    values.check_known(kernels.iter().map(|&(program, entry)| &program.entry_points[entry]))?;
    let modules = helpers::map_in_parallel(kernels.len(), |ordinal| {
        let (program, entry) = kernels[ordinal];
        check_bindings(&program.entry_points[entry])?;
        wgsl::named(program, entry, &format!("d{ordinal}"), &values.for_one(&program.entry_points[entry])?, options)
    })?;
    let bytes = container(&modules);

    let packed =
        Program::load(&bytes, Some(Format::IreeWgsl), options).context(|| "in the packed executable".into())?;
    for ((program, entry), after) in kernels.into_iter().zip(&packed.entry_points) {
        let before = &program.entry_points[entry];
        if let Some(need) = wgsl::subgroup_need(before).filter(|_| before.subgroups != after.subgroups) {
            fail!(Unimplemented, "`{}` needs {need}, which webgpu-wgsl-fb cannot record", before.name);
        }
    }
    Ok(bytes)
}

/// Source order, unless the names are `d0`, `d1` and so on, which say what the author meant.
fn order(entries: &[EntryPoint]) -> Vec<usize> {
    let mut named: Vec<_> = (0..entries.len()).collect();
    named.sort_by_key(|&entry| (entries[entry].symbol.len(), &entries[entry].symbol));
    let numbered = named.iter().enumerate().all(|(ordinal, &entry)| entries[entry].symbol == format!("d{ordinal}"));
    if numbered { named } else { (0..entries.len()).collect() }
}

fn check_bindings(entry: &EntryPoint) -> Result<()> {
    for binding in &entry.bindings {
        let (name, slot) = (&entry.name, binding.slot);
        ensure!(
            slot.set < Slot::CONSTANTS.set || (slot == Slot::CONSTANTS && binding.kind == BindingKind::UniformBuffer),
            InvalidArgument,
            "`{name}` has a resource at {slot}; \
             webgpu-wgsl-fb has sets 0 to 2, and a uniform of constants at {}",
            Slot::CONSTANTS
        );
        ensure!(
            matches!(binding.kind, BindingKind::StorageBuffer | BindingKind::UniformBuffer),
            InvalidArgument,
            "`{name}` has an image or sampler at {slot}; IREE's HAL binds only buffers"
        );
    }
    Ok(())
}

/// The layout is that of `schemas/wgsl.fbs`.
fn container(modules: &[String]) -> Vec<u8> {
    let slot = flatbuffers::field_index_to_field_offset;
    let mut builder = FlatBufferBuilder::new();
    let mut tables = Vec::new();
    for text in modules {
        let code = builder.create_string(text);
        let table = builder.start_table();
        builder.push_slot_always(slot(0), code);
        tables.push(builder.end_table(table));
    }
    let tables = builder.create_vector(&tables);
    let indices = builder.create_vector_from_iter(0..modules.len() as u32);
    let root = builder.start_table();
    builder.push_slot_always(slot(0), tables);
    builder.push_slot_always(slot(1), indices);
    let root = builder.end_table(root);
    builder.finish(root, Some("WGSL"));
    builder.finished_data().to_vec()
}
