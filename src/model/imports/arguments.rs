//! Reads an import's arguments in order. Their kinds were verified at load; objects' types are checked here.

use crate::base::{Ref, Result};
use crate::hal::{self, buffer_view::BufferView};
use crate::model::objects::bytes::{Bytes, File};
use crate::model::objects::commands::CommandBuffer;
use crate::model::objects::executable::Executable;
use crate::model::objects::fence::Fence;
use crate::model::objects::value::{Object, Value, wrong_type};
use std::slice::Iter;
use std::sync::Arc;

pub struct Arguments<'a> {
    values: Iter<'a, Value>,
    tuple_counts: Iter<'a, usize>,
}

/// Defines a method that reads an object of one type, and perhaps one that takes null too.
macro_rules! objects {
    ($($method:ident $(or $optional:ident)?: $variant:ident($type:ty) $name:literal,)*) => {$(
        pub fn $method(&mut self) -> Result<&'a $type> {
            match self.object() {
                Some(Object::$variant(object)) => Ok(object),
                other => Err(wrong_type(other, $name)),
            }
        }

        $(pub fn $optional(&mut self) -> Result<Option<&'a $type>> {
            match self.object() {
                Some(Object::$variant(object)) => Ok(Some(object)),
                None => Ok(None),
                other => Err(wrong_type(other, $name)),
            }
        })?
    )*};
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Value], tuple_counts: &'a [usize]) -> Self {
        Self { values: values.iter(), tuple_counts: tuple_counts.iter() }
    }

    /// Passes over arguments that mean nothing to a model with one device and one queue.
    pub fn skip(&mut self, count: usize) -> &mut Self {
        self.values.by_ref().take(count).for_each(drop);
        self
    }

    /// An integer of either width, or a float's bits. Past the last argument, 0: older signatures end sooner.
    pub fn bits(&mut self) -> u64 {
        self.values.next().map_or(0, Value::bits)
    }

    pub fn word(&mut self) -> u32 {
        self.bits() as u32
    }

    /// An offset or a length. As a length, -1 is the HAL's whole buffer.
    pub fn size(&mut self) -> usize {
        self.bits() as usize
    }

    fn object(&mut self) -> Option<&'a Object> {
        self.values.next().and_then(Value::object)
    }

    objects! {
        bytes or optional_bytes: Bytes(Bytes) "vm.buffer",
        buffer or optional_buffer: Buffer(Ref<hal::Buffer>) "hal.buffer",
        view: View(Ref<BufferView>) "hal.buffer_view",
        command_buffer: CommandBuffer(Arc<CommandBuffer>) "hal.command_buffer",
        executable: Executable(Arc<Executable>) "hal.executable",
        fence or optional_fence: Fence(Arc<Fence>) "hal.fence",
        file: File(Arc<File>) "hal.file",
    }

    /// A variadic argument.
    pub fn tuples<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.tuple_counts.next().copied().unwrap_or(0);
        (0..count).map(|_| read(self)).collect()
    }
}
