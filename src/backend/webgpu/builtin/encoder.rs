//! Uploads and steps, as calls of wgpu.

use crate::backend::webgpu::provider::{Object, PassCall, Step, TextureShape, Upload, cast};

fn texels(shape: &TextureShape, pitch: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: Some(shape.size.height) }
}

fn whole(texture: &Object) -> wgpu::TexelCopyTextureInfo<'_> {
    cast::<wgpu::Texture>(texture).as_image_copy()
}

pub fn upload(queue: &wgpu::Queue, upload: &Upload) {
    match upload {
        Upload::Buffer((buffer, offset), bytes) => queue.write_buffer(cast(buffer), *offset as u64, bytes),
        Upload::Texture(texture, shape, bytes) => {
            queue.write_texture(whole(texture), bytes, texels(shape, shape.row_size()), shape.size)
        }
    }
}

pub fn encode(device: &wgpu::Device, steps: &[Step]) -> wgpu::CommandBuffer {
    let mut encoder = device.create_command_encoder(&Default::default());
    for step in steps {
        match step {
            Step::Copy { source: (source, from), target: (target, to), length } => {
                encoder.copy_buffer_to_buffer(cast(source), *from as u64, cast(target), *to as u64, *length as u64)
            }
            Step::Clear((buffer, offset), length) => {
                encoder.clear_buffer(cast(buffer), *offset as u64, Some(*length as u64))
            }
            Step::CopyFromTexture { texture, shape, target, pitch } => {
                let target = wgpu::TexelCopyBufferInfo { buffer: cast(target), layout: texels(shape, *pitch) };
                encoder.copy_texture_to_buffer(whole(texture), target, shape.size);
            }
            Step::Pass { timestamps, calls } => {
                let timestamp_writes = timestamps.as_ref().map(|(set, index)| wgpu::ComputePassTimestampWrites {
                    query_set: cast(set),
                    beginning_of_pass_write_index: Some(*index),
                    end_of_pass_write_index: Some(index + 1),
                });
                let mut pass =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                calls.iter().for_each(|call| record(&mut pass, call));
            }
            Step::Resolve { timestamps, count, target } => {
                encoder.resolve_query_set(cast(timestamps), 0..*count, cast(target), 0)
            }
            Step::PushGroup(name) => encoder.push_debug_group(&name.to_string_lossy()),
            Step::PopGroup => encoder.pop_debug_group(),
        }
    }
    encoder.finish()
}

fn record(pass: &mut wgpu::ComputePass, call: &PassCall) {
    match call {
        PassCall::SetPipeline(pipeline) => pass.set_pipeline(cast(pipeline)),
        PassCall::SetGroup(number, group, offset) => {
            pass.set_bind_group(*number, cast::<wgpu::BindGroup>(group), offset.as_slice())
        }
        PassCall::Dispatch([x, y, z]) => pass.dispatch_workgroups(*x, *y, *z),
        PassCall::DispatchIndirect((buffer, offset)) => pass.dispatch_workgroups_indirect(cast(buffer), *offset as u64),
    }
}
