//! Kernels: one entry point of any format, on one device, with the arguments that have been set. A
//! kernel is compiled when it is first launched, and again for each new specialisation.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::halyard::reflection::ProgramHandle;
use crate::ffi::prelude::*;
use crate::program::Program;
use crate::toolchain::source;
use crate::{Kernel, Options};
use parking_lot::Mutex;
use std::ffi::CString;
use std::sync::Arc;

crate::ffi::halyard::handle_type! {
    #[doc(alias = "halyard_kernel_t")]
    struct KernelHandle(HeldKernel) as Kernel
}

pub struct HeldKernel {
    pub kernel: Mutex<Kernel>,
    names: Vec<CString>,
}

fn create(
    device: *mut Device,
    entry_point: *const c_char,
    load: impl FnOnce(&Options) -> Result<Arc<Program>>,
) -> Result<Ref<KernelHandle>> {
    let (allocator, device) = (slot!(handle!(device), host_allocator), crate::Device::of(handle!(device))?);
    let program = load(&device.inner().gpu().options)?;
    let entry = match &program.entry_points[..] {
        _ if !entry_point.is_null() => program.find(c_text(entry_point, "entry_point")?)?,
        [_] => 0,
        all => fail!(InvalidArgument, "name one of the entry points: {}", text::list(all.iter().map(|one| &one.name))),
    };
    let kernel = Kernel::of_unchanged(&device, program, entry)?;
    let names = kernel.entry_point().arguments.iter().map(|one| CString::new(&*one.name).unwrap_or_default()).collect();
    KernelHandle::create(allocator, HeldKernel { kernel: kernel.into(), names })
}

/// Makes a kernel of the entry point with this name. NULL names the only one.
/// Ownership: release the result. It holds the device and the program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_create(
    device: *mut Device,
    program: *mut ProgramHandle,
    entry_point: *const c_char,
    out_kernel: *mut *mut KernelHandle,
) -> RawStatus {
    guard_new(out_kernel, || create(device, entry_point, |_| Ok(Arc::clone(handle!(program)))))
}

/// As halyard_kernel_create, from an executable of any format, which is read with the device's options.
/// Ownership: release the result. It does not refer to `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_load(
    device: *mut Device,
    data: *const c_void,
    length: HostSize,
    entry_point: *const c_char,
    out_kernel: *mut *mut KernelHandle,
) -> RawStatus {
    guard_new(out_kernel, || {
        create(device, entry_point, |options| {
            Ok(Program::load(slice!(data.cast::<u8>(), length), None, options)?.into())
        })
    })
}

/// As halyard_kernel_load, from a file. A .comp, .glsl, .hlsl, .slang or .cl file is compiled first, as
/// halyard_source_compile_file does with no options.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_load_file(
    device: *mut Device,
    path: *const c_char,
    entry_point: *const c_char,
    out_kernel: *mut *mut KernelHandle,
) -> RawStatus {
    guard_new(out_kernel, || {
        let path = path_named(path)?;
        create(device, entry_point, |options| {
            let entry = (!entry_point.is_null()).then(|| c_text(entry_point, "entry_point")).transpose()?;
            Ok(source::load_file(path, (None, entry), None, options)?.into())
        })
    })
}

/// How many arguments it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_argument_count(kernel: *const KernelHandle) -> HostSize {
    quietly(|| Ok(handle!(kernel).names.len()))
}

/// The name of the argument at a position, or NULL if there is none.
/// Ownership: the result lasts as long as the kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_argument_name(
    kernel: *const KernelHandle,
    position: HostSize,
) -> *const c_char {
    quietly(|| Ok(handle!(kernel).names.get(position).map_or(std::ptr::null(), |name| name.as_ptr())))
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_retain(kernel: *mut KernelHandle) {
    retain(kernel)
}

/// Drops a reference. Recorded launches still run. NULL is allowed.
/// Ownership: consumes `kernel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_release(kernel: *mut KernelHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(kernel) }
}
