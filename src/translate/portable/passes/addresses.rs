//! Device addresses, for MSL alone. A pointer becomes a 64-bit integer, and MSL's own casts reach what it points to.

use super::allowed::refuse;
use super::atomics;
use super::buffers::{self, TypedOffset};
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use naga::FastHashMap;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

const ADDRESS: Shape = Shape { kind: Kind::Unsigned, bits: 64, lanes: 1 };

#[derive(Default)]
struct Pointers {
    /// What each pointer type points to.
    targets: FastHashMap<Word, Word>,
    /// What an access chain has led to. A matrix's layout is that of the member that it is in.
    places: FastHashMap<Word, TypedOffset>,
}

pub fn run(m: &mut Editor) -> Result<()> {
    let mut pointers = Pointers::default();
    let is_address =
        |it: &&Instruction| it.op() == Op::TypePointer && it.word(0) == StorageClass::PhysicalStorageBuffer as u32;
    pointers.targets.extend(m.globals.iter().filter(is_address).map(|ty| (ty.id(), ty.word(1))));
    if pointers.targets.is_empty() {
        return Ok(());
    }
    // They go first, since a structure may hold a pointer that is declared after it.
    let (types, others): (Vec<_>, Vec<_>) =
        m.take_globals().into_iter().partition(|it| pointers.targets.contains_key(&it.id()));
    let integer = || vec![Operand::LiteralBit32(64), Operand::LiteralBit32(0)];
    types.iter().for_each(|ty| m.declare(Instruction::new(Op::TypeInt, None, ty.result_id, integer())));
    others.into_iter().filter(|it| it.op() != Op::TypeForwardPointer).for_each(|it| m.declare(it));
    m.rewrite(|m, instruction| pointers.lower(m, instruction))
}

impl Pointers {
    fn place(&self, m: &Editor, pointer: Word) -> Option<TypedOffset> {
        self.places
            .get(&pointer)
            .copied()
            .or_else(|| self.targets.get(&m.type_of(pointer)).map(|&ty| TypedOffset::new(ty)))
    }

    fn lower(&mut self, m: &mut Editor, instruction: &Instruction) -> Result<Step> {
        let (op, first, second) = (instruction.op(), instruction.word(0), instruction.word(1));
        if matches!(op, Op::ConvertUToPtr | Op::ConvertPtrToU) {
            return Ok(Step::Value(m.convert(Op::UConvert, first, m.shape(instruction.ty()))));
        } else if op == Op::CopyMemory && self.place(m, first).or(self.place(m, second)).is_some() {
            return refuse("OpCopyMemory through a device address");
        }
        let is_chain = matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain);
        let is_access = is_chain || matches!(op, Op::Load | Op::Store) || atomics::is_atomic(op);
        let Some(place) = self.place(m, first).filter(|_| is_access) else { return Ok(Step::Keep) };
        Ok(match op {
            _ if is_chain => Step::Value(self.follow(m, instruction, place)?),
            _ if instruction.operands.iter().any(buffers::is_coherent) => {
                return refuse("a coherent access through a device address");
            }
            Op::Load => Step::Value(load(m, first, place)?),
            Op::Store => store(m, first, place, second).map(|()| Step::Drop)?,
            _ => {
                let (name, operands) = atomics::in_metal(m, instruction)?;
                let shape = m.shape(place.ty);
                let held = if matches!(op, Op::AtomicSMin | Op::AtomicSMax) { "int" } else { "uint" };
                let held = if shape.kind == Kind::Float { "float" } else { held };
                let pointer = format!("reinterpret_cast<device metal::atomic_{held}*>($0)");
                let call =
                    |rest: &str| format!("metal::atomic_{name}_explicit({pointer}, {rest}metal::memory_order_relaxed)");
                let body = match operands.len() {
                    0 => format!("return {};", call("")),
                    1 if op == Op::AtomicStore => format!("{};", call(&format!("{held}($1), "))),
                    1 => format!("return {};", call(&format!("{held}($1), "))),
                    _ => atomics::until_exchanged(held, "$2", &call("&old, $1, metal::memory_order_relaxed, "), "old"),
                };
                let result = m.call_foreign(
                    &body,
                    0,
                    (op != Op::AtomicStore).then_some(shape),
                    &[&[first], &operands[..]].concat(),
                );
                if op == Op::AtomicStore { Step::Drop } else { Step::Value(result) }
            }
        })
    }

    fn follow(&mut self, m: &mut Editor, chain: &Instruction, mut place: TypedOffset) -> Result<Word> {
        let (mut address, mut indices) = (chain.word(0), chain.words_from(1).into_iter());
        let mut advance = |m: &mut Editor, index: Word, stride: u32| {
            let wide = m.convert(Op::SConvert, index, ADDRESS);
            let bytes = m.with(Op::IMul, wide, stride.into());
            address = m.op(Op::IAdd, ADDRESS, &[address, bytes]);
        };
        if chain.op() == Op::PtrAccessChain {
            let stride = m.decoration(m.type_of(chain.word(0)), None, Decoration::ArrayStride).unwrap_or(0);
            advance(m, indices.next().unwrap_or_default(), stride);
        }
        for index in indices {
            let member = m.number(index).filter(|_| m.op_of(place.ty) == Op::TypeStruct).map(|it| it as u32);
            if [Decoration::Coherent, Decoration::Volatile]
                .iter()
                .any(|&it| m.decoration(place.ty, member, it).is_some())
            {
                return refuse("coherent memory at a device address");
            } else if member.is_none() {
                advance(m, index, place.stride(m));
            }
            place = place.part(m, member.unwrap_or(0));
        }
        let (address, place) = settle(m, address, place);
        self.places.insert(chain.id(), place);
        Ok(address)
    }
}

/// Moves a place's offset into its address.
fn settle(m: &mut Editor, address: Word, place: TypedOffset) -> (Word, TypedOffset) {
    let (offset, place) = place.take_offset();
    let offset = m.constant(ADDRESS, offset.into());
    (m.op(Op::IAdd, ADDRESS, &[address, offset]), place)
}

/// A scalar as MSL reaches it, and the integer that carries it there.
fn cell(shape: Shape) -> (String, Shape) {
    let name = ["uchar", "ushort", "uint", "ulong"][(shape.bits / 8).clamp(1, 8).ilog2() as usize];
    (format!("*reinterpret_cast<device {name}*>($0)"), Shape::WORD.bits(shape.bits.max(32)))
}

fn load(m: &mut Editor, base: Word, place: TypedOffset) -> Result<Word> {
    let shape = m.shape(place.ty);
    if shape.lanes != 1 {
        let parts = (0..buffers::part_count(m, place)?).map(|index| load(m, base, place.part(m, index)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        return Ok(m.construct(place.ty, &parts));
    }
    let ((address, _), (cell, carrier)) = (settle(m, base, place), cell(shape));
    let carried = m.call_foreign(&format!("return {cell};"), 0, Some(carrier), &[address]);
    let bits = m.convert(Op::UConvert, carried, carrier.bits(shape.bits));
    Ok(m.convert(Op::Bitcast, bits, shape))
}

fn store(m: &mut Editor, base: Word, place: TypedOffset, value: Word) -> Result<()> {
    let shape = m.shape(place.ty);
    if shape.lanes != 1 {
        return (0..buffers::part_count(m, place)?).try_for_each(|index| {
            let part = m.extract(value, index);
            store(m, base, place.part(m, index), part)
        });
    }
    let ((address, _), (cell, carrier)) = (settle(m, base, place), cell(shape));
    let bits = m.convert(Op::Bitcast, value, carrier.bits(shape.bits));
    let carried = m.convert(Op::UConvert, bits, carrier);
    m.call_foreign(&format!("{cell} = $1;"), 0, None, &[address, carried]);
    Ok(())
}
