//! Every buffer is declared anew, in a layout that naga and WGSL can state.
//!
//! A storage buffer that is one tight array of scalars or vectors stays so. Any other buffer, and the
//! push constants, become 32-bit words, and each access works out its own byte offset. That covers
//! 8-bit and 16-bit integers, any stride, row-major matrices, and variables that share a binding.

mod layout;
mod words;

pub use layout::TypedOffset;
pub use words::part_count;

use super::allowed::refuse;
use crate::base::Result;
use crate::program::{EntryPoint, Slot, limits};
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step, ids};
use naga::{FastHashMap, FastHashSet};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, MemoryAccess, Op, StorageClass, Word};
use std::collections::BTreeMap;

/// The largest uniform block that is declared word by word.
const MAX_MEMBER_BYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A runtime-sized array of the original elements.
    Elements,
    /// A runtime-sized array of words.
    Words,
    /// A structure of this many words, since naga allows no array in push constants.
    Members(u32),
    /// An array of this many vectors of four words, since a uniform array's stride is 16 bytes.
    Rows(u32),
}

#[derive(Clone, Copy)]
struct Buffer {
    variable: Word,
    class: StorageClass,
    form: Form,
    writes: bool,
    /// Other invocations' writes must be seen, which in WGSL only atomics promise.
    coherent: bool,
}

pub fn run(m: &mut Editor, entry: &EntryPoint) -> Result<()> {
    let mut chains = FastHashMap::default();
    let (mut coherent, mut atomic) = (FastHashSet::default(), FastHashSet::default());
    for instruction in &m.code {
        let root = chains.get(&instruction.word(0)).map_or(instruction.word(0), |chain: &Vec<Word>| chain[0]);
        match instruction.op() {
            Op::AccessChain => drop(chains.insert(instruction.id(), instruction.words_from(0))),
            Op::Load | Op::Store if instruction.operands.iter().any(is_coherent) => drop(coherent.insert(root)),
            op if super::atomics::is_atomic(op) => drop(atomic.insert(root)),
            _ => {}
        }
    }
    let mut buffers = FastHashMap::default();
    for (slot, variables) in variables_by_slot(m) {
        let declared = |&variable: &Word| coherent.contains(&variable) || is_declared_coherent(m, variable);
        let index = entry.bindings.binary_search_by_key(&slot, |binding| Some(binding.slot));
        let writes = index.is_ok_and(|index| entry.bindings[index].writes);
        let is_coherent = writes && variables.iter().any(declared);
        let buffer = declare(m, &variables, writes, is_coherent, atomic.contains(&variables[0]))?;
        buffers.extend(variables.into_iter().map(|variable| (variable, buffer)));
    }
    m.rewrite(|m, instruction| {
        let pointer = instruction.word(0);
        let chain = chains.get(&pointer).map_or(std::slice::from_ref(&pointer), Vec::as_slice);
        let is_buffer = |id: &Word| buffers.contains_key(chains.get(id).map_or(id, |chain| &chain[0]));
        match instruction.op() {
            Op::AccessChain if is_buffer(&pointer) => return Ok(Step::Drop),
            Op::FunctionCall if instruction.words_from(1).iter().any(is_buffer) => {
                return refuse("a pointer to a buffer as an argument (variablePointers)");
            }
            Op::Load => instruction.operands.truncate(1),
            Op::Store => instruction.operands.truncate(2),
            op if op == Op::ArrayLength || super::atomics::is_atomic(op) => {}
            _ => return Ok(Step::Keep),
        }
        buffers.get(&chain[0]).map_or(Ok(Step::Keep), |buffer| buffer.access(m, instruction, chain))
    })
}

pub fn is_coherent(operand: &Operand) -> bool {
    let plain = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
    matches!(operand, Operand::MemoryAccess(access) if !plain.contains(*access))
}

pub fn is_declared_coherent(m: &Editor, variable: Word) -> bool {
    let block = m.pointee(variable);
    let mut targets = (0..m.part_count(block)).map(|member| (block, Some(member))).chain([(variable, None)]);
    targets.any(|(id, member)| {
        [Decoration::Coherent, Decoration::Volatile].iter().any(|&it| m.decoration(id, member, it).is_some())
    })
}

/// The push constants have no slot.
fn variables_by_slot(m: &Editor) -> BTreeMap<Option<Slot>, Vec<Word>> {
    use StorageClass::{PushConstant, StorageBuffer, Uniform};
    let mut slots = BTreeMap::<_, Vec<_>>::new();
    for id in m.globals.iter().filter(|global| global.op() == Op::Variable).map(Fields::id) {
        if matches!(m.class_of(id), Some(PushConstant | StorageBuffer | Uniform)) {
            slots.entry(slot_of(m, id)).or_default().push(id);
        }
    }
    slots
}

pub fn slot_of(m: &Editor, variable: Word) -> Option<Slot> {
    let number = |decoration| m.decoration(variable, None, decoration);
    Some(Slot { set: number(Decoration::DescriptorSet)?, binding: number(Decoration::Binding)? })
}

/// The element of a block that is one array, with no gaps, of something that every back end can store.
fn tight_element(m: &Editor, block: Word) -> Option<Shape> {
    let array = m.part_type(block, 0);
    let shape = m.shape(m.part_type(array, 0));
    let is_one_array = m.part_count(block) == 1
        && m.op_of(array) == Op::TypeRuntimeArray
        && m.decoration(block, Some(0), Decoration::Offset) == Some(0);
    let is_tight = m.decoration(array, None, Decoration::ArrayStride) == Some(shape.lanes * shape.bits / 8);
    (is_one_array && is_tight && shape.lanes.is_power_of_two() && !shape.is_narrow()).then_some(shape)
}

fn declare(m: &mut Editor, variables: &[Word], writes: bool, coherent: bool, atomic: bool) -> Result<Buffer> {
    let (old, block) = (variables[0], m.pointee(variables[0]));
    if variables.iter().any(|&variable| m.op_of(m.pointee(variable)) != Op::TypeStruct) {
        return refuse("an array of buffers");
    }
    let is_old_storage = m.decoration(block, None, Decoration::BufferBlock).is_some();
    let class = m.class_of(old).filter(|_| !is_old_storage).unwrap_or(StorageClass::StorageBuffer);
    let element = tight_element(m, block).filter(|shape| {
        variables.len() == 1 && if atomic { shape.kind == Kind::Unsigned && shape.lanes == 1 } else { !coherent }
    });
    let bytes =
        variables.iter().map(|&variable| TypedOffset::new(m.pointee(variable)).extent(m)).max().unwrap_or(0).max(4);
    // Offsets are worked out in 32 bits.
    let limit = if class == StorageClass::Uniform { limits::WGSL_UNIFORM_BYTES as u64 } else { u32::MAX.into() };
    if bytes > limit {
        return refuse(&format!("a block of at least {bytes} bytes, over the limit of {limit},"));
    }
    let form = match class {
        StorageClass::StorageBuffer if element.is_some() => Form::Elements,
        StorageClass::StorageBuffer => Form::Words,
        StorageClass::Uniform if bytes > MAX_MEMBER_BYTES => Form::Rows(bytes.div_ceil(16) as u32),
        _ if bytes > 4096 => return refuse(&format!("{bytes} bytes of push constants, over the limit of 4096,")),
        _ => Form::Members(bytes.div_ceil(4) as u32),
    };
    let members = match form {
        Form::Elements | Form::Words => {
            let element = m.ty(element.unwrap_or(Shape::WORD));
            vec![m.intern(Op::TypeRuntimeArray, None, ids(&[element]))]
        }
        Form::Members(count) => vec![m.ty(Shape::WORD); count as usize],
        Form::Rows(count) => {
            let array = [m.ty(Shape::WORD.lanes(4)), m.word(count)];
            vec![m.intern(Op::TypeArray, None, ids(&array))]
        }
    };
    let block = m.intern(Op::TypeStruct, None, ids(&members));
    let (pointer, variable) = (m.pointer_type(class, block), m.fresh());
    m.declare(Instruction::new(Op::Variable, Some(pointer), Some(variable), vec![class.into()]));
    for kind in [Decoration::DescriptorSet, Decoration::Binding] {
        m.decorations.extend(m.decoration(old, None, kind).map(|number| ((variable, None, kind), number)));
    }
    m.decorations.extend((!writes).then_some(((variable, None, Decoration::NonWritable), 0)));
    m.names.extend(m.names.get(&old).cloned().map(|name| (variable, name)));
    Ok(Buffer { variable, class, form, writes, coherent })
}

impl Buffer {
    fn chain(&self, m: &mut Editor, pointee: Word, indices: &[Word]) -> Word {
        let ty = m.pointer_type(self.class, pointee);
        m.emit(Op::AccessChain, ty, ids(&[&[self.variable], indices].concat()))
    }

    fn access(&self, m: &mut Editor, instruction: &mut Instruction, chain: &[Word]) -> Result<Step> {
        // WGSL has no atomic that is read-only, and nothing changes such a buffer anyway.
        let is_load = instruction.op() == Op::Load || (instruction.op() == Op::AtomicLoad && !self.writes);
        let pointer = match (instruction.op(), self.form) {
            (Op::ArrayLength, Form::Elements) => self.variable,
            (Op::ArrayLength, _) => return self.length(m, m.pointee(chain[0]), instruction.word(1)).map(Step::Value),
            (op, Form::Elements) => {
                let pointer = self.chain(m, m.pointee(instruction.word(0)), &chain[1..]);
                if is_load && op == Op::AtomicLoad {
                    return Ok(Step::Value(m.load(pointer)));
                }
                pointer
            }
            (op, _) => {
                let place =
                    chain[1..].iter().fold(TypedOffset::new(m.pointee(chain[0])), |place, &at| place.step(m, at));
                if is_load {
                    return self.load(m, place).map(Step::Value);
                }
                if op == Op::Store {
                    return self.store(m, place, instruction.word(1)).map(|()| Step::Drop);
                }
                if m.shape(place.ty).bits != 32 {
                    return refuse(&format!("a {}-bit atomic in a structure", m.shape(place.ty).bits));
                }
                let (index, _) = place.locate(m);
                self.word_pointer(m, index)
            }
        };
        instruction.operands[0] = Operand::IdRef(pointer);
        Ok(Step::Keep)
    }

    fn length(&self, m: &mut Editor, block: Word, member: u32) -> Result<Word> {
        let offset = m.decoration(block, Some(member), Decoration::Offset).unwrap_or(0);
        let stride = m.decoration(m.part_type(block, member), None, Decoration::ArrayStride).unwrap_or(0);
        if stride == 0 || !(offset | stride).is_multiple_of(4) {
            return refuse(&format!("OpArrayLength of elements that are {stride} bytes apart"));
        }
        let ty = m.ty(Shape::WORD);
        let words = m.emit(Op::ArrayLength, ty, vec![Operand::IdRef(self.variable), Operand::LiteralBit32(0)]);
        let rest = m.with(Op::ISub, words, (offset / 4).into());
        Ok(m.with(Op::UDiv, rest, (stride / 4).into()))
    }
}
