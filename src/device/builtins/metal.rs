//! The built-in kernels for a host that drives Metal itself.

use super::pieces::{self, CELL, Origin};
use crate::Options;
use crate::backend::metal;
use crate::base::Result;
use crate::base::views::check_range;
use crate::translate::msl::compilation::Compilation;
use crate::translate::msl::{self, BindingKind, LayoutEntry, Request, Stage};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_metal::{
    MTLBuffer, MTLComputeCommandEncoder, MTLComputePipelineState, MTLDevice, MTLFunction, MTLLibrary, MTLSize,
};
use std::ffi::c_void;
use std::ptr::NonNull;

pub type Device = ProtocolObject<dyn MTLDevice>;
pub type Encoder = ProtocolObject<dyn MTLComputeCommandEncoder>;
pub type Buffer = ProtocolObject<dyn MTLBuffer>;

/// Both kernels get one layout, of the target twice and the source twice. The job comes after it.
const BINDINGS: u32 = 4;

/// IREE's `iree_hal_metal_kernel_params_t`.
#[repr(C)]
struct KernelParams {
    library: Retained<ProtocolObject<dyn MTLLibrary>>,
    function: Retained<ProtocolObject<dyn MTLFunction>>,
    pipeline: Retained<ProtocolObject<dyn MTLComputePipelineState>>,
    threadgroup_size: [u32; 3],
    layout: *const c_void,
}

const _: () = assert!(size_of::<KernelParams>() == 48);

#[repr(C)]
pub struct Kernels {
    fill: KernelParams,
    copy: KernelParams,
}

impl Kernels {
    pub const COUNT: usize = size_of::<Self>() / size_of::<KernelParams>();

    pub fn compile(device: &Device, options: &Options) -> Result<Self> {
        // Metal's errors are autoreleased, and the caller's thread may have no pool.
        let compile = |name| autoreleasepool(|_| KernelParams::compile(device, name, options));
        Ok(Self { fill: compile("fill")?, copy: compile("copy")? })
    }

    /// The pattern's low byte goes at `offset`.
    pub fn fill(&self, encoder: &Encoder, target: &Buffer, offset: usize, length: usize, pattern: u32) -> Result<()> {
        let word = pattern.rotate_left(8 * (offset % 4) as u32);
        self.fill.encode(encoder, Origin::Word(word), None, (target, offset), length)
    }

    pub fn copy(
        &self,
        encoder: &Encoder,
        source: (&Buffer, usize),
        target: (&Buffer, usize),
        length: usize,
    ) -> Result<()> {
        check_range("the source", source.1, length, source.0.length())?;
        let overlaps = std::ptr::eq(source.0, target.0) && source.1.abs_diff(target.1) < length;
        ensure!(!overlaps, InvalidArgument, "a copy of {length} bytes overlaps itself");
        self.copy.encode(encoder, Origin::Offset(source.1), Some(source.0), target, length)
    }
}

impl KernelParams {
    fn compile(device: &Device, name: &str, options: &Options) -> Result<Self> {
        let mut request = Request { robustness: false, rename_symbols: false, ..Request::default() };
        for binding in 0..BINDINGS {
            let entry = LayoutEntry { kind: BindingKind::StorageBuffer, stages: Stage::Compute as u32 };
            request.add_binding(0, binding, entry)?;
        }
        let code = msl::from_wgsl(pieces::SOURCE.as_bytes(), Some(name), &request, options)?;
        let compilation = Compilation::of(&code, "halyard");
        let (library, function) = metal::compile(device, &compilation)?;
        let pipeline = device.newComputePipelineStateWithFunction_error(&function);
        let pipeline = pipeline.map_err(|cause| compilation.refusal(&cause.to_string()))?;
        Ok(Self { library, function, pipeline, threadgroup_size: code.workgroup_size, layout: std::ptr::null() })
    }

    fn encode(
        &self,
        encoder: &Encoder,
        from: Origin,
        source: Option<&Buffer>,
        (target, offset): (&Buffer, usize),
        length: usize,
    ) -> Result<()> {
        check_range("the target", offset, length, target.length())?;
        let row = |width: u32| MTLSize { width: width as usize, height: 1, depth: 1 };
        encoder.setComputePipelineState(&self.pipeline);
        for piece in pieces::split(from, offset, length, CELL, usize::MAX, pieces::INVOCATIONS) {
            let sides = [Some((target, piece.target)), source.zip(piece.source)].into_iter().flatten();
            for (index, (buffer, start)) in sides.flat_map(|(buffer, range)| [(buffer, range.start); 2]).enumerate() {
                // SAFETY: the start is aligned and inside the buffer, and the job keeps the kernel in the checked range.
                unsafe { encoder.setBuffer_offset_atIndex(Some(buffer), start, index) };
            }
            let job = NonNull::from(&piece.job).cast();
            // SAFETY: Metal copies these bytes before it returns.
            unsafe { encoder.setBytes_length_atIndex(job, size_of_val(&piece.job), BINDINGS as usize) };
            encoder.dispatchThreadgroups_threadsPerThreadgroup(row(piece.workgroups), row(self.threadgroup_size[0]));
        }
        Ok(())
    }
}
