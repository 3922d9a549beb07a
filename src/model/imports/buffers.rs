//! The imports for buffers, buffer views and files.

use super::arguments::Arguments;
use super::context::{Context, Row, nothing, number, object};
use crate::base::views::check_range;
use crate::base::{Result, log};
use crate::hal::buffer::range_within;
use crate::hal::buffer_view::BufferView;
use crate::hal::elements;
use crate::hal::enums::*;
use crate::hal::shape::{MAX_RANK, Shape};
use crate::model::bytecode::operands::little_endian;
use crate::model::limits;
use crate::model::objects::bytes::{Bytes, File};
use crate::model::objects::value::Object;
use crate::model::tensor::{self, ElementType};
use crate::model::vm::Results;
use std::sync::Arc;

pub const IMPORTS: &[Row] = &[
    ("hal.allocator.allocate", &["rIiiI_r"], |context, arguments| allocate(context, arguments.skip(2))),
    ("hal.allocator.import", &["riIiirII_r"], import),
    ("hal.ex.file.from_memory", &["rIirIIi_r"], file_from_memory),
    // A buffer's memory is freed with its last reference, so the program is never told that it owns the last.
    ("hal.buffer.allocation.preserve", &["r_v"], |_, arguments| nothing(arguments.buffer().map(drop))),
    ("hal.buffer.allocation.discard", &["r_i"], |_, arguments| arguments.buffer().and(number(false))),
    ("hal.buffer.allocation.is_terminal", &["r_i"], |_, arguments| arguments.buffer().and(number(false))),
    ("hal.buffer.assert", &["rrrIii_v"], assert_buffer),
    ("hal.buffer.length", &["r_I"], |_, arguments| number(arguments.buffer()?.byte_length as u64)),
    ("hal.buffer.load", &["rIi_i"], load),
    ("hal.buffer.store", &["irIi_v"], store),
    ("hal.buffer.subspan", &["rII_r"], |_, arguments| {
        object(Object::Buffer(arguments.buffer()?.subspan(arguments.size(), arguments.size())?))
    }),
    ("hal.buffer_view.create", &["rIIiiCID_r"], create_view),
    ("hal.buffer_view.assert", &["rriiCID_v"], assert_view),
    ("hal.buffer_view.buffer", &["r_r"], |_, arguments| object(Object::Buffer(arguments.view()?.buffer.clone()))),
    ("hal.buffer_view.dim", &["ri_I"], dimension),
    ("hal.buffer_view.rank", &["r_i"], |_, arguments| number(arguments.view()?.shape().dims.len() as u64)),
    ("hal.buffer_view.element_type", &["r_i"], |_, arguments| number(arguments.view()?.element_type)),
    ("hal.buffer_view.encoding_type", &["r_i"], |_, arguments| number(arguments.view()?.encoding)),
    ("hal.buffer_view.trace", &["rCrD_v"], trace),
];

/// From a memory type, a usage and a size.
pub fn allocate(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    object(Object::Buffer(tensor::allocate(context.device, arguments.word(), arguments.word(), arguments.size())?))
}

/// Gives a copy on the device, which serves wherever neither side will change.
fn import(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let is_try = arguments.skip(1).word() != 0;
    let (memory_type, usage, source) = (arguments.skip(1).word(), arguments.word(), arguments.bytes()?);
    let (offset, length) = range_within(0, source.len(context.segments), arguments.size(), arguments.size())?;
    if matches!(source, Bytes::Mutable(_)) && usage & BUFFER_USAGE_SHARING_IMMUTABLE == 0 {
        ensure!(is_try, Unavailable, "the device cannot share one of the program's own byte buffers");
        return object(None);
    }
    let buffer = tensor::allocate(context.device, memory_type, usage, length)?;
    context.upload(&source.read(context.segments, offset, length)?, &buffer, 0)?;
    object(Object::Buffer(buffer))
}

fn file_from_memory(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (access, bytes) = (arguments.skip(2).word(), arguments.bytes()?.clone());
    ensure!(access & !u32::from(MEMORY_ACCESS_READ) == 0, PermissionDenied, "a file in memory can only be read");
    let (offset, length) = (arguments.size(), arguments.size());
    check_range("the byte buffer", offset, length, bytes.len(context.segments))?;
    object(Object::File(Arc::new(File { bytes, offset, length })))
}

/// The memory type and usage are not compared: the device can do anything with any of its buffers.
fn assert_buffer(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (buffer, label, needed) = (arguments.buffer()?, arguments.bytes()?, arguments.skip(1).size());
    if buffer.byte_length < needed {
        let name = context.name_of(buffer, &context.text(label)?);
        fail!(InvalidArgument, "{name} has {} bytes, and the model needs {needed}", buffer.byte_length);
    }
    nothing(Ok(()))
}

fn word_part(arguments: &mut Arguments) -> Result<usize> {
    let length = arguments.size();
    ensure!(length <= 4, InvalidArgument, "a load or store has up to 4 bytes, not {length}");
    Ok(length)
}

fn load(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    number(little_endian(&context.read(arguments.buffer()?, arguments.size(), word_part(arguments)?)?))
}

fn store(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (value, buffer, offset) = (arguments.word(), arguments.buffer()?, arguments.size());
    nothing(context.write(&value.to_le_bytes()[..word_part(arguments)?], buffer, offset))
}

fn dimensions(arguments: &mut Arguments) -> Result<Vec<usize>> {
    let dims = arguments.tuples(|dim| Ok(dim.size()))?;
    limits::check("a tensor's rank", dims.len(), MAX_RANK)?;
    if let Some(negative) = dims.iter().map(|dim| dim.cast_signed()).find(|&dim| dim < 0) {
        fail!(
            InvalidArgument,
            "the program has worked out a dimension of {negative}; its arguments may not fit together"
        );
    }
    Ok(dims)
}

fn create_view(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let buffer = arguments.buffer()?.subspan(arguments.size(), arguments.size())?;
    let (element_type, encoding, dims) = (arguments.word(), arguments.word(), dimensions(arguments)?);
    let shape = Shape { dims: &dims, element_type, encoding };
    object(Object::View(BufferView::create(&buffer, shape, context.device.host_allocator()?)?))
}

fn assert_view(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (view, label, element) = (arguments.view()?, arguments.bytes()?, ElementType::from_code(arguments.word()));
    let (encoding, dims) = (arguments.word(), dimensions(arguments)?);
    let name = || context.text(label).map(|label| context.name_of(&view.buffer, &label));
    let (given_element, given_dims) = (tensor::element_of(view), view.shape().dims);
    if !element.accepts(given_element) || given_dims != dims {
        let (given, wanted) = (tensor::describe(given_element, given_dims), tensor::describe(element, &dims));
        fail!(InvalidArgument, "{} is {given}, and the model wants {wanted}", name()?);
    }
    let is_laid_out = view.encoding == encoding || view.encoding == ENCODING_TYPE_OPAQUE;
    ensure!(is_laid_out, InvalidArgument, "{} has encoding {}, and the model wants {encoding}", name()?, view.encoding);
    nothing(Ok(()))
}

fn dimension(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (view, axis) = (arguments.view()?, arguments.size());
    let dims = view.shape().dims;
    let Some(&dim) = dims.get(axis) else {
        let name = context.name_of(&view.buffer, "a tensor");
        fail!(InvalidArgument, "{name} has rank {}, and the model asks for its axis {axis}", dims.len())
    };
    number(dim as u64)
}

/// What a model asks to have traced goes to the log.
fn trace(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    const SHOWN: usize = 1024;
    let (label, views) = (context.text(arguments.bytes()?)?, arguments.tuples(Arguments::view)?);
    for view in views.iter().filter(|_| log::is_on(log::Level::Info)) {
        let (element, dims) = (tensor::element_of(view), view.shape().dims);
        let bytes = context.read(&view.buffer, 0, tensor::byte_length(view)?.min(SHOWN * element.bits() / 8))?;
        let values = bytes.chunks_exact(element.bits().div_ceil(8).max(1));
        let values: Vec<_> = values.map(|value| elements::format_one(value, element.code())).collect();
        log!(Info, "{label}: {} {}", tensor::describe(element, dims), values.join(" "));
    }
    nothing(Ok(()))
}
