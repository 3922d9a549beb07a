//! Copies a program's state for another instance. What can never change is shared: kernels, constant
//! weights, and the command buffers that refer to nothing else.

use super::imports::context::Context;
use super::objects::bytes::{Bytes, File};
use super::objects::commands::{Command, CommandBuffer, Operand};
use super::objects::value::{Element, List, Object};
use super::tensor;
use super::vm::Globals;
use crate::base::{Counted, Ref, Result};
use crate::hal::enums::BUFFER_USAGE_SHARING_IMMUTABLE;
use crate::hal::{self, buffer_view::BufferView};
use std::collections::HashMap;
use std::sync::Arc;

/// Each object and each allocation is copied once, however many refer to it.
struct Duplicator<'a, 'b> {
    context: &'a mut Context<'b>,
    objects: HashMap<(&'static str, usize), Object>,
    allocations: HashMap<usize, Ref<hal::Buffer>>,
}

/// The copies of buffers are queued on the context's timeline.
pub fn globals(context: &mut Context, globals: &Globals) -> Result<Globals> {
    let mut duplicator = Duplicator { context, objects: HashMap::new(), allocations: HashMap::new() };
    let references = globals.references.iter().map(|object| duplicator.reference(object)).collect::<Result<_>>()?;
    Ok(Globals { scalars: globals.scalars.clone(), references })
}

fn is_constant(buffer: &hal::Buffer) -> bool {
    buffer.allowed_usage & BUFFER_USAGE_SHARING_IMMUTABLE != 0
}

impl Duplicator<'_, '_> {
    fn reference(&mut self, object: &Option<Object>) -> Result<Option<Object>> {
        let Some(object) = object else { return Ok(None) };
        if !self.objects.contains_key(&object.identity()) {
            let copy = self.object(object)?;
            self.objects.insert(object.identity(), copy);
        }
        Ok(self.objects.get(&object.identity()).cloned())
    }

    fn object(&mut self, object: &Object) -> Result<Object> {
        let (heap, segments) = (self.context.heap, self.context.segments);
        Ok(match object {
            Object::Bytes(bytes @ Bytes::Mutable(_)) => {
                Object::Bytes(Bytes::copy_of(heap, &bytes.read_all(segments)?)?)
            }
            Object::File(file) => match self.reference(&Some(Object::Bytes(file.bytes.clone())))? {
                Some(Object::Bytes(bytes)) => Object::File(Arc::new(File { bytes, ..**file })),
                _ => object.clone(),
            },
            Object::List(list) => {
                let copy = |element| match element {
                    Element::Reference(object) => self.reference(&object).map(Element::Reference),
                    number => Ok(number),
                };
                let elements = list.to_vec().into_iter().map(copy).collect::<Result<_>>()?;
                Object::List(Arc::new(List::from_elements(heap, list.element_type.clone(), elements)?))
            }
            Object::Buffer(buffer) => Object::Buffer(self.buffer(buffer)?),
            Object::View(view) => {
                let (buffer, allocator) = (self.buffer(&view.buffer)?, self.context.device.host_allocator()?);
                Object::View(BufferView::create(&buffer, view.shape(), allocator)?)
            }
            Object::CommandBuffer(commands) => Object::CommandBuffer(self.command_buffer(commands)?),
            _ => object.clone(),
        })
    }

    fn buffer(&mut self, buffer: &hal::Buffer) -> Result<Ref<hal::Buffer>> {
        if is_constant(buffer) {
            return Ok(buffer.retain());
        }
        let whole = buffer.allocated();
        let (address, length) = (whole.as_ptr().addr(), whole.byte_length);
        if !self.allocations.contains_key(&address) {
            let copy = tensor::allocate(self.context.device, whole.memory_type, whole.allowed_usage, length)?;
            let (source, target) = (Operand::direct(whole, 0, length), Operand::direct(&copy, 0, length));
            self.context.submit(Command::Copy { source, target })?;
            self.allocations.insert(address, copy);
        }
        self.allocations[&address].subspan(buffer.byte_offset, buffer.byte_length)
    }

    fn command_buffer(&mut self, original: &Arc<CommandBuffer>) -> Result<Arc<CommandBuffer>> {
        let Some(mut commands) = original.commands() else {
            fail!(Unimplemented, "the model's state holds a command buffer that is one-shot or unfinished")
        };
        let operands = commands.iter_mut().flat_map(Command::operands_mut);
        let mut state = operands.filter_map(|operand| operand.buffer.as_mut()).filter(|it| !is_constant(it)).peekable();
        if state.peek().is_none() {
            return Ok(original.clone());
        }
        for buffer in state {
            *buffer = self.buffer(buffer)?;
        }
        let copy = CommandBuffer::begin(self.context.device, self.context.heap, true, original.slot_count)?;
        commands.into_iter().try_for_each(|command| copy.record(command, self.context.layout))?;
        copy.finish().map(|()| Arc::new(copy))
    }
}
