//! What a program's registers, globals and lists hold. Lists hold objects and are objects, so both are here.

use super::bytes::{Bytes, File};
use super::commands::CommandBuffer;
use super::executable::Executable;
use super::fence::Fence;
use super::heap::{Charge, Heap};
use crate::base::{Counted, Ref, Result};
use crate::hal::{self, buffer_view::BufferView};
use crate::model::bytecode::convention::Kind;
use crate::model::bytecode::instruction::Type;
use crate::model::limits;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone)]
pub enum Value {
    /// The bits of any scalar. A 32-bit one has zeros above it.
    Number(u64),
    Reference(Option<Object>),
}

#[derive(Clone)]
pub enum Object {
    Bytes(Bytes),
    List(Arc<List>),
    /// A model has one device and one allocator.
    Device,
    Allocator,
    Buffer(Ref<hal::Buffer>),
    View(Ref<BufferView>),
    CommandBuffer(Arc<CommandBuffer>),
    Executable(Arc<Executable>),
    Fence(Arc<Fence>),
    File(Arc<File>),
    /// The device takes layouts from the kernels' own code, so a program's hold nothing.
    SetLayout,
    PipelineLayout,
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Reference(Some(object))
    }
}

impl Value {
    /// Verified code asks this only of a number.
    pub fn bits(&self) -> u64 {
        if let Self::Number(bits) = self { *bits } else { 0 }
    }

    /// Verified code asks this only of a reference.
    pub fn object(&self) -> Option<&Object> {
        if let Self::Reference(object) = self { object.as_ref() } else { None }
    }
}

impl Object {
    /// IREE's name for its type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Bytes(_) => "vm.buffer",
            Self::List(_) => "vm.list",
            Self::Device => "hal.device",
            Self::Allocator => "hal.allocator",
            Self::Buffer(_) => "hal.buffer",
            Self::View(_) => "hal.buffer_view",
            Self::CommandBuffer(_) => "hal.command_buffer",
            Self::Executable(_) => "hal.executable",
            Self::Fence(_) => "hal.fence",
            Self::File(_) => "hal.file",
            Self::SetLayout => "hal.descriptor_set_layout",
            Self::PipelineLayout => "hal.pipeline_layout",
        }
    }

    pub fn is_a(&self, wanted: &Type) -> bool {
        match wanted {
            Type::Any => true,
            Type::Object(name) => **name == *self.type_name(),
            _ => false,
        }
    }

    /// Equal for two references to one object.
    pub fn identity(&self) -> (&'static str, usize) {
        let address = match self {
            Self::Bytes(bytes) => bytes.address(),
            Self::List(list) => Arc::as_ptr(list).addr(),
            Self::Buffer(buffer) => buffer.as_ptr().addr(),
            Self::View(view) => view.as_ptr().addr(),
            Self::CommandBuffer(commands) => Arc::as_ptr(commands).addr(),
            Self::Executable(executable) => Arc::as_ptr(executable).addr(),
            Self::Fence(fence) => Arc::as_ptr(fence).addr(),
            Self::File(file) => Arc::as_ptr(file).addr(),
            Self::Device | Self::Allocator | Self::SetLayout | Self::PipelineLayout => 0,
        };
        (self.type_name(), address)
    }
}

/// The error for a reference that is not of the type that its use needs.
pub fn wrong_type(found: Option<&Object>, wanted: &str) -> crate::Error {
    let found = found.map_or("null", Object::type_name);
    error!(InvalidArgument, "the program gives {found} where {wanted} is needed")
}

#[derive(Clone)]
pub enum Element {
    /// In a list of any type, where nothing has been set.
    Empty,
    Integer(i64),
    Float(f64),
    Reference(Option<Object>),
}

pub struct List {
    pub element_type: Type,
    elements: Mutex<(Vec<Element>, Charge)>,
    /// Greater than that of any list that holds it. This rules out cycles, and bounds the recursion of a drop.
    depth: AtomicUsize,
}

impl List {
    pub fn new(heap: &Heap, element_type: Type) -> Result<Self> {
        Ok(Self { element_type, elements: (Vec::new(), heap.charge(0)?).into(), depth: 0.into() })
    }

    pub fn from_elements(heap: &Heap, element_type: Type, elements: Vec<Element>) -> Result<Self> {
        let list = Self::new(heap, element_type)?;
        list.resize(elements.len())?;
        elements.into_iter().enumerate().try_for_each(|(index, element)| list.set(index, element)).map(|()| list)
    }

    pub fn len(&self) -> usize {
        self.elements.lock().0.len()
    }

    pub fn to_vec(&self) -> Vec<Element> {
        self.elements.lock().0.clone()
    }

    pub fn reserve(&self, capacity: usize) -> Result<()> {
        let (elements, charge) = &mut *self.elements.lock();
        let held = elements.capacity();
        if capacity > held {
            // Growing by a part keeps a run of appends linear.
            let capacity = capacity.max(held + held / 4);
            charge.grow((capacity - held) * size_of::<Element>())?;
            elements.reserve_exact(capacity - elements.len());
        }
        Ok(())
    }

    pub fn resize(&self, size: usize) -> Result<()> {
        self.reserve(size)?;
        let initial = match self.element_type {
            Type::Any => Element::Empty,
            Type::Integer(_) => Element::Integer(0),
            Type::F32 | Type::F64 => Element::Float(0.0),
            Type::Object(_) => Element::Reference(None),
        };
        self.elements.lock().0.resize(size, initial);
        Ok(())
    }

    fn get(&self, index: usize) -> Result<Element> {
        let elements = &self.elements.lock().0;
        elements.get(index).cloned().ok_or_else(|| past_the_end(index, elements.len()))
    }

    pub fn number(&self, index: usize, kind: Kind) -> Result<u64> {
        Ok(match (self.get(index)?, kind) {
            (Element::Integer(value), Kind::I32) => (value as u32).into(),
            (Element::Integer(value), Kind::I64) => value.cast_unsigned(),
            (Element::Float(value), Kind::F32) => (value as f32).to_bits().into(),
            (Element::Float(value), Kind::F64) => value.to_bits(),
            _ => fail!(FailedPrecondition, "element {index} of the list is not a number of type {kind:?}"),
        })
    }

    pub fn reference(&self, index: usize) -> Result<Option<Object>> {
        match self.get(index)? {
            Element::Reference(object) => Ok(object),
            Element::Empty => Ok(None),
            _ => fail!(FailedPrecondition, "element {index} of the list is a number, not a reference"),
        }
    }

    pub fn set(&self, index: usize, element: Element) -> Result<()> {
        let element = match (&self.element_type, element) {
            (Type::Integer(bits), Element::Integer(value)) => Element::Integer(value << (64 - bits) >> (64 - bits)),
            (Type::F32, Element::Float(value)) => Element::Float((value as f32).into()),
            (Type::Any, element) | (Type::F64, element @ Element::Float(_)) => element,
            (Type::Object(_), Element::Reference(object))
                if object.as_ref().is_none_or(|object| object.is_a(&self.element_type)) =>
            {
                Element::Reference(object)
            }
            (held, _) => fail!(InvalidArgument, "the value is not of the list's element type, {held:?}"),
        };
        if let Element::Reference(Some(Object::List(inner))) = &element {
            inner.deepen(self.depth.load(Ordering::Relaxed) + 1, self)?;
        }
        let elements = &mut self.elements.lock().0;
        let count = elements.len();
        *elements.get_mut(index).ok_or_else(|| past_the_end(index, count))? = element;
        Ok(())
    }

    /// Readies a list to be put in `outer`.
    fn deepen(&self, depth: usize, outer: &Self) -> Result<()> {
        ensure!(!std::ptr::eq(self, outer), InvalidArgument, "a list cannot hold itself");
        if self.depth.load(Ordering::Relaxed) >= depth {
            return Ok(());
        }
        limits::check("the depth of lists inside lists", depth, limits::LIST_DEPTH)?;
        for element in &self.elements.lock().0 {
            if let Element::Reference(Some(Object::List(inner))) = element {
                inner.deepen(depth + 1, outer)?;
            }
        }
        self.depth.store(depth, Ordering::Relaxed);
        Ok(())
    }
}

impl Element {
    pub fn new(value: Value, kind: Kind) -> Self {
        match (value, kind) {
            (Value::Reference(object), _) => Self::Reference(object),
            (Value::Number(bits), Kind::I32) => Self::Integer((bits as i32).into()),
            (Value::Number(bits), Kind::F32) => Self::Float(f32::from_bits(bits as u32).into()),
            (Value::Number(bits), Kind::F64) => Self::Float(f64::from_bits(bits)),
            (Value::Number(bits), _) => Self::Integer(bits.cast_signed()),
        }
    }
}

fn past_the_end(index: usize, count: usize) -> crate::Error {
    error!(OutOfRange, "index {index} is past the end of a list of {count}")
}
