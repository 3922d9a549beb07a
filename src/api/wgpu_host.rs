//! A device and buffers that a Rust host has from wgpu.

use super::{Buffer, Device};
use crate::Options;
use crate::backend::webgpu::{Builtin, Webgpu};
use crate::base::{HostAllocator, Result};
use crate::device::Gpu;
use crate::driver::device::HalDevice;
use crate::driver::{buffer, factory};
use std::ops::Range;
use std::sync::Arc;

impl Device {
    /// Runs on the host's device and its queue, with the webgpu back end and the features and limits that the host asked for. The
    /// options that choose a device and a back end have no effect.
    ///
    /// Both submit to the same queue, so their work runs in the order of its submission. Halyard polls the device, so the
    /// host's callbacks may run on its threads.
    pub fn from_wgpu(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options) -> Result<Self> {
        let gpu = Gpu::new(Arc::new(Webgpu::new(Builtin::of_host(device, queue), options)), options.clone());
        HalDevice::create(gpu, factory::NAME.as_bytes(), HostAllocator::SYSTEM).map(Self)
    }

    /// A buffer over whole words of the host's, with no copy. It needs the usage `STORAGE`, and the others only where a
    /// kernel takes it in their ways.
    pub fn wrap_wgpu_buffer(&self, buffer: &wgpu::Buffer, range: Range<usize>) -> Result<Buffer> {
        let webgpu = self.inner().gpu().webgpu()?;
        ensure!(webgpu.provider::<Builtin>().is_some(), FailedPrecondition, "the device is not on wgpu");
        let length =
            range.end.checked_sub(range.start).ok_or_else(|| error!(InvalidArgument, "{range:?} runs backwards"))?;
        let region = webgpu.wrap_buffer(Builtin::describe(buffer), range.start, length)?;
        Ok(Buffer { buffer: self.inner().wrap_buffer(region, Default::default())?, device: self.clone() })
    }
}

impl Buffer {
    /// The wgpu buffer that holds it, and its bytes there.
    pub fn as_wgpu(&self) -> Result<(wgpu::Buffer, Range<u64>)> {
        let (gpu, region) = buffer::locate(&self.buffer)?;
        let raw = gpu.webgpu()?.share_buffer(&region)?.downcast_ref::<wgpu::Buffer>();
        let raw = raw.ok_or_else(|| error!(FailedPrecondition, "the device is not on wgpu"))?;
        Ok((raw.clone(), region.offset as u64..region.end() as u64))
    }
}
