//! The `io_parameters` imports, which move parameters to and from buffers.

use super::arguments::Arguments;
use super::context::{Context, Row, nothing, object};
use super::queue::queued;
use crate::base::{Context as _, Result};
use crate::model::bytecode::instruction::Type;
use crate::model::objects::value::{Element, List, Object};
use crate::model::parameters::spans::{self, Span};
use crate::model::parameters::{Parameter, name};
use crate::model::tensor;
use crate::model::vm::Results;
use std::sync::Arc;

pub const IMPORTS: &[Row] = &[
    ("io_parameters.load", &["rIrrrIiirrr_r"], |context, arguments| queued(arguments, |it| load(context, it))),
    ("io_parameters.gather", &["rIrrrrrrr_v"], |context, arguments| queued(arguments, |it| gather(context, it))),
    ("io_parameters.scatter", &["rIrrrrrrr_v"], |context, arguments| queued(arguments, |it| scatter(context, it))),
];

fn scope(context: &Context, arguments: &mut Arguments) -> Result<String> {
    arguments.optional_bytes()?.map_or(Ok(String::new()), |scope| context.text(scope))
}

fn spans(context: &Context, arguments: &mut Arguments) -> Result<Vec<Span>> {
    let mut next = || arguments.bytes()?.read_all(context.segments);
    spans::read(&next()?, &next()?, &next()?)
}

/// All are found before any is copied, so a missing one is reported at once.
fn find_all(context: &Context, scope: &str, spans: Vec<Span>) -> Result<Vec<(Span, Parameter)>> {
    let find = |span: Span| {
        let parameter = context.parameters.find(scope, &span.key)?;
        let (length, needed) = (parameter.len(), span.parameter_offset.saturating_add(span.length));
        ensure!(
            needed <= length,
            OutOfRange,
            "{} has {length} bytes, and the model needs {needed}",
            name(scope, &span.key)
        );
        Ok((span, parameter))
    };
    spans.into_iter().map(find).collect()
}

/// Gives a list with a new buffer for each span.
fn load(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (scope, memory_type, usage) = (scope(context, arguments)?, arguments.skip(1).word(), arguments.word());
    let load_one = |(Span { key, parameter_offset, buffer_offset, length }, parameter): (Span, Parameter)| {
        let buffer = tensor::allocate(context.device, memory_type, usage, buffer_offset.saturating_add(length));
        let buffer = buffer.context(|| format!("for {}", name(&scope, &key)))?;
        let upload = |start, piece: &[u8]| context.upload(piece, &buffer, buffer_offset + start);
        parameter.for_each_piece(parameter_offset, length, upload)?;
        Ok(Element::Reference(Some(Object::Buffer(buffer))))
    };
    let buffers =
        find_all(context, &scope, spans(context, arguments)?)?.into_iter().map(load_one).collect::<Result<_>>()?;
    object(Object::List(Arc::new(List::from_elements(context.heap, Type::Object("hal.buffer".into()), buffers)?)))
}

fn gather(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (scope, target) = (scope(context, arguments)?, arguments.buffer()?);
    for (span, parameter) in find_all(context, &scope, spans(context, arguments)?)? {
        let write = |start, piece: &[u8]| context.write(piece, target, span.buffer_offset.saturating_add(start));
        parameter.for_each_piece(span.parameter_offset, span.length, write)?;
    }
    nothing(Ok(()))
}

fn scatter(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    let (source, scope) = (arguments.buffer()?, scope(context, arguments)?);
    for (span, _) in find_all(context, &scope, spans(context, arguments)?)? {
        let bytes = context.read(source, span.buffer_offset, span.length)?;
        context.parameters.write(&scope, &span.key, span.parameter_offset, &bytes)?;
    }
    nothing(Ok(()))
}
