//! What no compiler emits today, and what cannot be seen from C. Supplied values are put on WGSL by hand.

use crate::program::{Channel, ImageFormat, Place, Program, Scalar, ScalarKind, Slot, Supplied, Supply};
use crate::{Code, Device, Kernel, Launch, Options, Value};
use std::sync::Arc;

const ONE: Launch = Launch::Groups([1; 3]);
const SECOND: Slot = Slot { set: 0, binding: 1 };

fn device() -> Device {
    Device::open(&Options::from_environment().unwrap()).unwrap()
}

/// A kernel whose argument 0 is `out`, and whose binding 1 is the runtime's if anything is supplied.
fn program(declarations: &str, body: &str, supplied: &[(Supply, Place)]) -> Arc<Program> {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>; {declarations}
         @compute @workgroup_size(1) fn main() {{ {body} }}"
    );
    let mut program = Program::load(source.as_bytes(), None, &Options::from_environment().unwrap()).unwrap();
    let entry = &mut program.entry_points[0];
    entry.arguments.retain(|argument| argument.place != Place::Binding(SECOND));
    entry.supplied = supplied.iter().cloned().map(|(value, place)| Supplied { value, place }).collect();
    Arc::new(program)
}

fn output(kernel: &mut Kernel) -> [u32; 2] {
    let (out, mut words) = (kernel.device.buffer(8).unwrap(), [0; 2]);
    out.clear().unwrap();
    kernel.set(0, Value::Buffer(&out)).unwrap();
    kernel.run(ONE).unwrap();
    out.read(0, bytemuck::cast_slice_mut(&mut words)).unwrap();
    words
}

fn counter(relocations: Vec<[u32; 3]>) -> Arc<Program> {
    let variables = Supply::ProgramVariables { data: [40, 0, 0, 0].repeat(8).into(), relocations };
    program(
        "@group(0) @binding(1) var<storage, read_write> shared_words: array<u32, 8>;",
        "shared_words[0] += 1; out[0] = shared_words[0]; out[1] = shared_words[4] - shared_words[2];",
        &[(variables, Place::Binding(SECOND))],
    )
}

#[test]
fn variables_are_shared_by_a_programs_kernels_on_one_device_and_outlast_them() {
    let (first, second, program) = (device(), device(), counter(Vec::new()));
    let count = |device, program| output(&mut Kernel::new(device, program, 0).unwrap())[0];
    assert_eq!([count(&first, program.clone()), count(&first, program.clone())], [41, 42]);
    assert_eq!([count(&second, program), count(&first, counter(Vec::new()))], [41, 41]);
}

#[test]
fn relocations_point_into_the_variables_or_are_refused() {
    let device = device();
    let mut kernel = Kernel::new(&device, counter(vec![[4, 8, 8], [28, 16, 8]]), 0).unwrap();
    assert_eq!(output(&mut kernel)[1], 24);
    let refusal = Kernel::new(&device, counter(vec![[0, 28, 8]]), 0).err().unwrap();
    assert!(refusal.to_string().contains("no room for an address"), "{refusal}");
}

#[test]
fn channel_queries_are_answered_in_a_uniform_block() {
    let program = program(
        "@group(0) @binding(1) var<uniform> about: vec2u; @group(0) @binding(2) var picture: texture_2d<f32>;",
        "out[0] = about.x; out[1] = about.y + textureDimensions(picture).x;",
        &[(Supply::ChannelOrder(1), Place::Block(SECOND, 0)), (Supply::ChannelType(1), Place::Block(SECOND, 4))],
    );
    let device = device();
    let image = device.image(ImageFormat { channels: 2, channel: Channel::Float16 }, &[1, 1], false).unwrap();
    let mut kernel = Kernel::new(&device, program, 0).unwrap();
    kernel.set(1, Value::Image(&image)).unwrap();
    assert_eq!(output(&mut kernel), [0x10B2, 0x10DD + 1]);
}

#[test]
fn a_format_of_three_channels_is_refused() {
    let error = device().image(ImageFormat { channels: 3, channel: Channel::Float32 }, &[4], false).err().unwrap();
    assert!(error.code() == Code::InvalidArgument && error.message().contains("not 3"), "{error}");
}

#[test]
fn each_specialisation_is_compiled_once() {
    let mut kernel = Kernel::new(&device(), program("override n = 0u;", "out[0] = n;", &[]), 0).unwrap();
    let word = Scalar { kind: ScalarKind::Unsigned, bytes: 4 };
    let pipelines = [5u32, 6, 5].map(|n| {
        kernel.specialize("n", word, &n.to_le_bytes()).unwrap();
        assert_eq!(output(&mut kernel)[0], n);
        kernel.inner.pipelines.lock()[&kernel.inner.specialized].clone()
    });
    assert!(Arc::ptr_eq(&pipelines[0], &pipelines[2]) && !Arc::ptr_eq(&pipelines[0], &pipelines[1]));
}

#[test]
fn printing_too_far_ahead_of_the_host_is_an_error() {
    let program = program(
        "@group(0) @binding(1) var<storage, read_write> records: array<u32>;",
        "out[0] = 1; records[0] = 100;",
        &[(Supply::PrintBuffer(64), Place::Binding(SECOND))],
    );
    let device = device();
    let mut kernel = Kernel::new(&device, program, 0).unwrap();
    kernel.on_print(|text| assert!(text.contains("was full"), "{text}"));
    assert_eq!(output(&mut kernel)[0], 1);

    let mut recorder = crate::device::Recorder::new(kernel.inner.gpu().clone(), true);
    super::Snapshot::take(&kernel.inner, ONE).unwrap().record(&mut recorder).unwrap();
    // As one job, so that nothing reads the ring between runs.
    let mut stream = super::Stream::new(kernel.device.inner().queue().clone());
    stream.replay(&super::Graph { lists: vec![recorder.finish(); 5], device: kernel.inner.gpu().handle }).unwrap();
    assert_eq!(stream.synchronize(crate::base::time::FUTURE).unwrap_err().code(), Code::DataLoss);
}
