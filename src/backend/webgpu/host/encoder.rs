//! Uploads and steps, as calls of webgpu.h.

use super::library::{Library, raw};
use super::types::*;
use crate::backend::webgpu::provider::{Object, PassCall, Step, TextureShape, Upload};

fn texels(shape: &TextureShape, row_pitch: u32) -> TexelLayout {
    TexelLayout { offset: 0, row_pitch, rows: shape.size.height }
}

fn whole(texture: &Object) -> TexelTexture {
    TexelTexture { texture: raw(texture), mip_level: 0, origin: [0; 3], aspect: ASPECT_ALL }
}

/// # Safety
/// The library is locked, and the objects are its own.
pub unsafe fn upload(Library { call, queue, .. }: &Library, upload: &Upload) {
    // SAFETY: the caller's contract.
    unsafe {
        match upload {
            Upload::Buffer((buffer, offset), bytes) => {
                (call.QueueWriteBuffer)(*queue, raw(buffer), *offset as u64, bytes.as_ptr(), bytes.len())
            }
            Upload::Texture(texture, shape, bytes) => {
                let layout = texels(shape, shape.row_size());
                (call.QueueWriteTexture)(
                    *queue,
                    &whole(texture),
                    bytes.as_ptr(),
                    bytes.len(),
                    &layout,
                    &extent(shape.size),
                )
            }
        }
    }
}

/// Gives a reference to a command buffer.
///
/// # Safety
/// As for [`upload`].
pub unsafe fn encode(library: &Library, steps: &[Step]) -> Handle {
    let call = &library.call;
    // SAFETY: the caller's contract, and each encoder is released after its last use.
    unsafe {
        let encoder = (call.DeviceCreateCommandEncoder)(library.device, &Head::default());
        for step in steps {
            match step {
                Step::Copy { source: (source, from), target: (target, to), length } => (call
                    .CommandEncoderCopyBufferToBuffer)(
                    encoder,
                    raw(source),
                    *from as u64,
                    raw(target),
                    *to as u64,
                    *length as u64,
                ),
                Step::Clear((buffer, offset), length) => {
                    (call.CommandEncoderClearBuffer)(encoder, raw(buffer), *offset as u64, *length as u64)
                }
                Step::CopyFromTexture { texture, shape, target, pitch } => {
                    let target = TexelBuffer { layout: texels(shape, *pitch), buffer: raw(target) };
                    (call.CommandEncoderCopyTextureToBuffer)(encoder, &whole(texture), &target, &extent(shape.size));
                }
                Step::Pass { timestamps, calls } => {
                    let next = std::ptr::null_mut();
                    let writes = timestamps.as_ref().map(|(set, at)| TimestampWrites {
                        next,
                        set: raw(set),
                        indices: [*at, at + 1],
                    });
                    let descriptor = PassDescriptor { head: Head::default(), timestamps: writes.as_ref() };
                    let pass = (call.CommandEncoderBeginComputePass)(encoder, &descriptor);
                    calls.iter().for_each(|next| record(library, pass, next));
                    (call.ComputePassEncoderEnd)(pass);
                    (call.ComputePassEncoderRelease)(pass);
                }
                Step::Resolve { timestamps, count, target } => {
                    (call.CommandEncoderResolveQuerySet)(encoder, raw(timestamps), 0, *count, raw(target), 0)
                }
                Step::PushGroup(name) => (call.CommandEncoderPushDebugGroup)(encoder, Text::of(name.to_bytes())),
                Step::PopGroup => (call.CommandEncoderPopDebugGroup)(encoder),
            }
        }
        let commands = (call.CommandEncoderFinish)(encoder, &Head::default());
        (call.CommandEncoderRelease)(encoder);
        commands
    }
}

/// # Safety
/// As for [`upload`], and the pass is open.
unsafe fn record(Library { call, .. }: &Library, pass: Handle, next: &PassCall) {
    // SAFETY: the caller's contract.
    unsafe {
        match next {
            PassCall::SetPipeline(pipeline) => (call.ComputePassEncoderSetPipeline)(pass, raw(pipeline)),
            PassCall::SetGroup(number, group, offset) => {
                let offsets = offset.as_slice();
                (call.ComputePassEncoderSetBindGroup)(pass, *number, raw(group), offsets.len(), offsets.as_ptr())
            }
            PassCall::Dispatch([x, y, z]) => (call.ComputePassEncoderDispatchWorkgroups)(pass, *x, *y, *z),
            PassCall::DispatchIndirect((buffer, offset)) => {
                (call.ComputePassEncoderDispatchWorkgroupsIndirect)(pass, raw(buffer), *offset as u64)
            }
        }
    }
}
