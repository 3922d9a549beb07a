//! Reflection. An `entry` is an ordinal, and an `index` is below the count in its entry point's record.
//!
//! Ownership: the views in a result last as long as the program.
//! Threads: any.

use super::ProgramHandle;
use super::records::*;
use crate::ffi::prelude::*;
use crate::program::EntryPoint;

fn item<'a, T: 'a, I: ExactSizeIterator<Item = &'a T>>(
    program: *const ProgramHandle,
    (entry, what, index): (usize, &str, usize),
    items: impl FnOnce(&'a EntryPoint) -> I,
) -> Result<&'a T> {
    let entry = handle!(program).entry_point(entry)?;
    let mut items = items(entry);
    let count = items.len();
    items.nth(index).ok_or_else(|| error!(OutOfRange, "there is no {what} {index}; `{}` has {count}", entry.name))
}

/// The name of the format that it was read from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_format(program: *const ProgramHandle) -> StringView {
    quietly(|| Ok(StringView::of(handle!(program).format.name())))
}

/// How many entry points it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_entry_point_count(program: *const ProgramHandle) -> HostSize {
    quietly(|| Ok(handle!(program).entry_points.len()))
}

/// An entry point's ordinal. A wrong name is NOT_FOUND, and lists the right ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_find_entry_point(
    program: *const ProgramHandle,
    name: *const c_char,
    out_entry: *mut HostSize,
) -> RawStatus {
    guard(|| out!(out_entry).cleared().set(handle!(program).find(c_text(name, "name")?)?))
}

/// Describes an entry point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_entry_point(
    program: *const ProgramHandle,
    entry: HostSize,
    out_info: *mut EntryPointRecord,
) -> RawStatus {
    guard(|| out!(out_info).cleared().set(handle!(program).entry_point(entry)?.into()))
}

/// Describes a resource that the code uses. They are in order of set and binding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_binding(
    program: *const ProgramHandle,
    entry: HostSize,
    index: HostSize,
    out_info: *mut BindingRecord,
) -> RawStatus {
    guard(|| out!(out_info).cleared().set(item(program, (entry, "binding", index), |e| e.bindings.iter())?.into()))
}

/// Describes a specialisation constant or a WGSL override.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_specialization(
    program: *const ProgramHandle,
    entry: HostSize,
    index: HostSize,
    out_info: *mut SpecializationRecord,
) -> RawStatus {
    let wanted = (entry, "specialisation constant", index);
    guard(|| out!(out_info).cleared().set(item(program, wanted, |e| e.specializations.iter())?.into()))
}

/// Describes the argument at a position. For OpenCL C, these are the rows of the descriptor map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_argument(
    program: *const ProgramHandle,
    entry: HostSize,
    index: HostSize,
    out_info: *mut ArgumentRecord,
) -> RawStatus {
    guard(|| out!(out_info).cleared().set(item(program, (entry, "argument", index), |e| e.arguments.iter())?.into()))
}

/// Describes a value that the runtime gives the kernel, such as a global offset or a literal sampler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_supplied_value(
    program: *const ProgramHandle,
    entry: HostSize,
    index: HostSize,
    out_info: *mut SuppliedRecord,
) -> RawStatus {
    let wanted = (entry, "supplied value", index);
    guard(|| out!(out_info).cleared().set(item(program, wanted, |e| e.supplied.iter())?.into()))
}

/// Something that the device must have, by Vulkan's name, such as `shaderFloat16`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_feature(
    program: *const ProgramHandle,
    entry: HostSize,
    index: HostSize,
    out_name: *mut StringView,
) -> RawStatus {
    let wanted = (entry, "feature", index);
    guard(|| out!(out_name).cleared().set(StringView::of(item(program, wanted, |e| e.features.iter())?)))
}
