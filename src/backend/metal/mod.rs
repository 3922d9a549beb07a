//! The few calls that Halyard makes to Metal itself. The portable back end reaches it through wgpu-hal otherwise.

mod function;
mod safe_math;

pub use function::compile;
pub use safe_math::with_safe_math;

use objc2::Message;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_metal::{MTLCommandBuffer, MTLCommandBufferStatus};

struct CommandBuffer(Retained<ProtocolObject<dyn MTLCommandBuffer>>);

// SAFETY: it is only asked for its status, which any thread may do.
unsafe impl Send for CommandBuffer {}

impl CommandBuffer {
    fn failure(&self) -> Option<String> {
        let reason = || self.0.error().map_or("Metal gives no reason".into(), |error| error.to_string());
        (self.0.status() == MTLCommandBufferStatus::Error).then(|| autoreleasepool(|_| reason()))
    }
}

/// Says later why the command buffer that is being recorded failed, if it did. None for another API's encoder.
pub fn outcome_of(encoder: &dyn wgpu_hal::DynCommandEncoder) -> Option<Box<dyn Fn() -> Option<String> + Send>> {
    let raw = encoder.as_any().downcast_ref::<wgpu_hal::metal::CommandEncoder>()?.raw_command_buffer()?;
    let buffer = CommandBuffer(raw.retain());
    Some(Box::new(move || buffer.failure()))
}
