//! Halyard on a Rust host's `wgpu::Device`.
#![cfg(feature = "wgpu-31")]

use halyard::program::Program;
use halyard::wgpu_31::{self as wgpu, BufferUsages as Usages};
use halyard::{Code, Device, Kernel, Launch, Options, Value};
use std::task::{Context, Poll, Waker};

const DOUBLE: &str = "
    @group(0) @binding(0) var<storage, read> x: array<u32>;
    @group(0) @binding(1) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { y[i] = 2u * x[i]; }";

fn now<T>(future: impl Future<Output = T>) -> T {
    let Poll::Ready(value) = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
    value
}

fn hosts_device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    now(now(instance.request_adapter(&Default::default())).unwrap().request_device(&Default::default())).unwrap()
}

fn hosts_buffer(device: &wgpu::Device, usage: Usages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 512, usage, mapped_at_creation: false })
}

#[test]
fn a_kernel_reads_the_hosts_buffer_and_the_host_reads_the_result_after_halyard_is_gone() {
    let ((host, queue), options) = (hosts_device(), Options::default());
    let x = hosts_buffer(&host, Usages::STORAGE | Usages::COPY_DST);
    queue.write_buffer(&x, 256, bytemuck::cast_slice(&[1u32, 2, 3, 4]));
    let (y, range) = {
        let device = Device::from_wgpu(&host, &queue, &options).unwrap();
        let mut kernel =
            Kernel::new(&device, Program::load(DOUBLE.as_bytes(), None, &options).unwrap().into(), 0).unwrap();
        let y = device.named_buffer("y", 16).unwrap();
        kernel.set(0, Value::Buffer(&device.wrap_wgpu_buffer(&x, 256..272).unwrap())).unwrap();
        kernel.set(1, Value::Buffer(&y)).unwrap();
        kernel.run(Launch::Groups([1, 1, 1])).unwrap();
        y.slice(4, 12).unwrap().as_wgpu().unwrap()
    };

    let readback = hosts_buffer(&host, Usages::MAP_READ | Usages::COPY_DST);
    let mut encoder = host.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&y, range.start, &readback, 0, range.end - range.start);
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    host.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(bytemuck::cast_slice::<u8, u32>(&readback.get_mapped_range(..16).unwrap()), [4, 6, 8, 0]);
}

#[test]
fn a_buffer_of_another_device_or_without_storage_is_refused() {
    let ((host, queue), (other, _other_queue)) = (hosts_device(), hosts_device());
    let device = Device::from_wgpu(&host, &queue, &Options::default()).unwrap();
    for (buffer, cause) in
        [(hosts_buffer(&other, Usages::STORAGE), "another device"), (hosts_buffer(&host, Usages::UNIFORM), "Storage")]
    {
        let error = device.wrap_wgpu_buffer(&buffer, 0..16).err().unwrap();
        assert!(error.code() == Code::InvalidArgument && error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_device_that_the_host_destroys_gives_errors_and_no_numbers() {
    let (host, queue) = hosts_device();
    let buffer = Device::from_wgpu(&host, &queue, &Options::default()).unwrap().buffer(16).unwrap();
    buffer.write(0, &[1; 16]).unwrap();
    host.destroy();
    assert!(buffer.read(0, &mut [0; 16]).is_err());
}
