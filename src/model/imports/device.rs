//! The imports that find the device, and make executables for it.

use super::arguments::Arguments;
use super::context::{Context, Row, number, object};
use crate::base::{Result, text};
use crate::driver::device::HalDevice;
use crate::model::objects::executable::Source;
use crate::model::objects::value::{Object, Value};
use crate::model::vm::Results;
use crate::program::Format;
use crate::program::format::cure_for_target;
use std::borrow::Cow;
use std::sync::Arc;

/// The device runs the kernels that IREE compiles for either of these.
const DEVICE_IDS: [&str; 2] = ["vulkan", "webgpu"];

pub const IMPORTS: &[Row] = &[
    ("hal.devices.count", &["v_i"], |_, _| number(1u32)),
    ("hal.devices.get", &["i_r"], |_, arguments| object((arguments.word() == 0).then_some(Object::Device))),
    ("hal.device.allocator", &["r_r"], |_, _| object(Object::Allocator)),
    ("hal.device.query.i64", &["rrr_iI"], query),
    ("hal.allocator.select", &["iiICrID_rI"], select),
    ("hal.descriptor_set_layout.create", &["riCiiiD_r"], |_, _| object(Object::SetLayout)),
    ("hal.pipeline_layout.create", &["riCrD_r"], |_, _| object(Object::PipelineLayout)),
    ("hal.executable.create", &["rrrrCrD_r", "rrrr_r"], |context, arguments| create(context, arguments.skip(1))),
    ("hal.executable.create2", &["rrrr_r"], |context, arguments| create(context, arguments.skip(1))),
    ("hal.executable.create", &["rIrrr_r"], |context, arguments| create(context, arguments.skip(2))),
    ("hal.executable.lookup.function", &["rr_I"], lookup),
];

fn query(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (category, key) = (context.text(arguments.skip(1).bytes()?)?, context.text(arguments.bytes()?)?);
    let answer = match &*category {
        "hal.device.id" => Some(DEVICE_IDS.iter().any(|id| text::matches(id.as_bytes(), key.as_bytes())).into()),
        _ => HalDevice::of(context.device)?.gpu().query(&category, &key),
    };
    if matches!(&*category, "hal.device.id" | "hal.executable.format") {
        context.refused_target = (answer == Some(0)).then_some(key);
    }
    Ok([answer.is_some().into(), answer.unwrap_or(0).cast_unsigned()].map(Value::Number).into())
}

/// Chooses among pairs of a device and a queue affinity.
fn select(_: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let affinities = arguments.skip(3).tuples(|pair| Ok(pair.skip(1).bits()))?;
    let first = affinities.first().ok_or_else(|| error!(InvalidArgument, "there are no devices to select from"))?;
    Ok([Object::Device.into(), Value::Number(*first)].into())
}

fn create(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let name = context.text(arguments.bytes()?)?;
    let format = Format::from_name(&name).ok_or_else(|| cure_for_target(&name))?;
    let bytes = arguments.bytes()?.read_all(context.segments)?;
    let constants =
        arguments.optional_bytes()?.map(|it| it.read_all(context.segments)).transpose()?.unwrap_or_default();
    let (words, rest) = constants.as_chunks();
    ensure!(
        rest.is_empty(),
        InvalidArgument,
        "an executable's constants have {} bytes, not whole words",
        constants.len()
    );
    let (executable, constants) = (Arc::default(), words.iter().copied().map(u32::from_le_bytes).collect());
    let copied = if matches!(bytes, Cow::Owned(_)) { bytes.len() } else { 0 };
    let _charge = context.heap.charge(copied + 4 * words.len())?;
    context.uncompiled.push(Source { executable: Arc::clone(&executable), format, bytes, constants, _charge });
    context.refused_target = None;
    object(Object::Executable(executable))
}

/// What a dispatch takes for an entry point is its ordinal.
fn lookup(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    context.compile_executables()?;
    let (executable, name) = (arguments.executable()?, context.text(arguments.bytes()?)?);
    number(executable.compiled()?.find(&name)? as u64)
}
