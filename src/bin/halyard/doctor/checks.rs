//! Small jobs whose answers the host can work out. A wrong answer is `DATA_LOSS`.

use super::numbers;
use halyard::program::Program;
use halyard::{
    Buffer, Code, Device, ElementType, Error, Kernel, Launch, Model, Options, Result, Stream, Tensor, Value,
};
use std::fmt::Debug;

type Check = Box<dyn Fn(&Device, &Options) -> Result<()>>;

const KERNELS: &str = include_str!("kernels.wgsl");
const SUBGROUPS: &str = include_str!("subgroups.wgsl");
/// The workgroup size of those kernels.
const WIDTH: u32 = 64;
const GROUPS: u32 = 16;
/// Offsets and lengths, with ends inside a word, inside 16 bytes and on both.
const RANGES: [(usize, usize); 6] = [(0, 4), (1, 2), (3, 61), (4, 8192), (20, 4112), (256, 65536)];
const BUFFER_BYTES: usize = 1 << 17;

pub fn all() -> Vec<(&'static str, Check)> {
    let mut checks: Vec<(_, Check)> = vec![
        ("fills", Box::new(fills)),
        ("copies", Box::new(copies)),
        ("barriers between dispatches", Box::new(dispatch_barriers)),
        ("barriers in a workgroup", Box::new(workgroup_barriers)),
        ("atomics", Box::new(atomics)),
        ("subgroups", Box::new(subgroups)),
    ];
    for number in numbers::ALL {
        checks.push((number.name, Box::new(move |device, options| arithmetic(device, options, number))));
    }
    checks.push(("a model", Box::new(model)));
    checks
}

/// Whether the device only lacks something, and says so.
pub fn is_refusal(error: &Error) -> bool {
    matches!(error.code(), Code::Unavailable | Code::Unimplemented) && !error.message().contains("is lost")
}

fn compare<T: PartialEq + Debug>(what: &str, found: &[T], expected: &[T]) -> Result<()> {
    let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected) else { return Ok(()) };
    fail!(DataLoss, "{what}: element {at} is {:?}, and should be {:?}", found[at], expected[at])
}

fn upload<T: bytemuck::Pod>(device: &Device, values: &[T]) -> Result<Buffer> {
    let buffer = device.buffer(size_of_val(values))?;
    buffer.write(0, bytemuck::cast_slice(values)).map(|()| buffer)
}

fn download<T: bytemuck::Pod>(buffer: &Buffer) -> Result<Vec<T>> {
    let mut values = vec![T::zeroed(); buffer.len() / size_of::<T>()];
    buffer.read(0, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
}

fn kernel(device: &Device, options: &Options, code: &[u8], name: &str, buffers: [&Buffer; 2]) -> Result<Kernel> {
    let program = Program::load(code, None, options)?;
    let entry = program.find(name)?;
    let mut kernel = Kernel::new(device, program.into(), entry)?;
    (0..2).try_for_each(|position| kernel.set(position, Value::Buffer(buffers[position]))).map(|()| kernel)
}

/// Runs a kernel on the numbers from 0, and gives those and its results.
fn on_numbers(device: &Device, options: &Options, wgsl: &str, name: &str) -> Result<(Vec<u32>, Vec<u32>)> {
    let numbers: Vec<_> = (0..WIDTH * GROUPS).collect();
    let (input, output) = (upload(device, &numbers)?, upload(device, &vec![0u32; numbers.len()])?);
    kernel(device, options, wgsl.as_bytes(), name, [&input, &output])?.run(Launch::Groups([GROUPS, 1, 1]))?;
    Ok((numbers, download(&output)?))
}

fn fills(device: &Device, _: &Options) -> Result<()> {
    let (mut expected, mut stream) = (vec![0u8; BUFFER_BYTES], Stream::new(device));
    let buffer = upload(device, &expected)?;
    for ((offset, length), first) in RANGES.into_iter().zip((1u8..).step_by(4)) {
        let pattern = &[first, first + 1, first + 2, first + 3][..if (offset | length) % 4 == 0 { 4 } else { 1 }];
        stream.fill(&buffer.slice(offset, length)?, pattern)?;
        stream.synchronize(None)?;
        expected[offset..][..length].copy_from_slice(&pattern.repeat(length / pattern.len()));
        compare(&format!("{length} bytes at {offset}"), &download(&buffer)?, &expected)?;
    }
    Ok(())
}

fn copies(device: &Device, _: &Options) -> Result<()> {
    let bytes: Vec<_> = (0..BUFFER_BYTES).map(|index| (index % 251) as u8).collect();
    let (mut expected, mut stream) = (vec![0u8; BUFFER_BYTES], Stream::new(device));
    let (source, target) = (upload(device, &bytes)?, upload(device, &expected)?);
    for ((to, length), from) in RANGES.into_iter().zip([16, 7, 2, 5, 36, 512]) {
        stream.copy(&source.slice(from, length)?, &target.slice(to, length)?)?;
        stream.synchronize(None)?;
        expected[to..][..length].copy_from_slice(&bytes[from..][..length]);
        compare(&format!("{length} bytes from {from} to {to}"), &download(&target)?, &expected)?;
    }
    Ok(())
}

/// Each dispatch reads what other workgroups of the one before it wrote.
fn dispatch_barriers(device: &Device, options: &Options) -> Result<()> {
    let mut expected: Vec<_> = (0..WIDTH * GROUPS).collect();
    let (even, odd, mut stream) = (upload(device, &expected)?, upload(device, &expected)?, Stream::new(device));
    let step = |buffers| kernel(device, options, KERNELS.as_bytes(), "advance", buffers);
    let steps = [step([&even, &odd])?, step([&odd, &even])?];
    for step in steps.iter().cycle().take(100) {
        stream.launch(step, Launch::Groups([GROUPS, 1, 1]))?;
        expected =
            expected.iter().rev().zip(0..).map(|(value, index)| value.wrapping_mul(3).wrapping_add(index)).collect();
    }
    stream.synchronize(None)?;
    compare("100 dispatches", &download(&even)?, &expected)
}

fn workgroup_barriers(device: &Device, options: &Options) -> Result<()> {
    let (numbers, sums) = on_numbers(device, options, KERNELS, "reduce")?;
    let expected: Vec<u32> = numbers.chunks(WIDTH as usize).map(|group| group.iter().sum()).collect();
    compare("each workgroup's sum", &sums, &expected)
}

fn atomics(device: &Device, options: &Options) -> Result<()> {
    let (numbers, totals) = on_numbers(device, options, KERNELS, "accumulate")?;
    compare("the sum and the maximum", &totals, &[numbers.iter().sum(), WIDTH * GROUPS - 1])
}

fn subgroups(device: &Device, options: &Options) -> Result<()> {
    let (numbers, results) = on_numbers(device, options, SUBGROUPS, "exchange")?;
    compare(
        "the sum of the subgroups' sums, and the count of right exchanges",
        &results,
        &[numbers.iter().sum(), WIDTH * GROUPS],
    )
}

fn arithmetic(device: &Device, options: &Options, number: numbers::Number) -> Result<()> {
    let (operands, expected) = number.question_and_answer();
    let (input, output) = (upload(device, &operands)?, upload(device, &vec![0u8; expected.len()])?);
    kernel(device, options, &number.kernel()?, "main", [&input, &output])?.run(Launch::Groups([1, 1, 1]))?;
    compare("the bytes of `a * b + a`", &download(&output)?, &expected)
}

fn model(device: &Device, _: &Options) -> Result<()> {
    let mut model = Model::load(device, include_bytes!("../../../../examples/model/model.vmfb"), &Default::default())?;
    let samples = Tensor::new(device, ElementType::F32, &[1, 4], bytemuck::cast_slice(&[1f32, 2.0, 3.0, 4.0]))?;
    let scores: Vec<f32> = download(&model.call(None, &[samples.into()], None)?[0].tensor()?.buffer())?;
    // For those samples, the weights in examples/model/model.onnxtxt give these logits.
    let powers = [4f32, 0.0, 1.0].map(f32::exp);
    let expected = powers.map(|power| power / powers.iter().sum::<f32>());
    let is_near = scores.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4);
    ensure!(is_near, DataLoss, "the scores are {scores:?}, and should be {expected:?}");
    Ok(())
}
