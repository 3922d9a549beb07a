//! Arrays and structures that naga cannot take whole.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step, ids};
use naga::FastHashSet;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

/// naga gives atomic types to workgroup memory that atomics use, so it is loaded and stored part by part.
pub fn split_atomic_memory(m: &mut Editor) -> Result<()> {
    let chains = m.code.iter().filter(|it| it.op() == Op::AccessChain).map(|it| (it.id(), it.words_from(0)));
    let chains: naga::FastHashMap<_, _> = chains.collect();
    let chain_of = |pointer: Word| chains.get(&pointer).cloned().unwrap_or(vec![pointer]);
    let atomics = m.code.iter().filter(|it| super::atomics::is_atomic(it.op())).map(|it| chain_of(it.word(0))[0]);
    let atomic: FastHashSet<_> = atomics.filter(|&root| m.class_of(root) == Some(StorageClass::Workgroup)).collect();
    m.rewrite(|m, instruction| {
        let (op, pointer) = (instruction.op(), instruction.word(0));
        if !matches!(op, Op::Load | Op::Store)
            || !atomic.contains(&chain_of(pointer)[0])
            || !is_aggregate(m, m.pointee(pointer))
        {
            return Ok(Step::Keep);
        }
        let stored = (op == Op::Store).then(|| instruction.word(1));
        let loaded = copy(m, &mut chain_of(pointer), m.pointee(pointer), stored)?;
        Ok(if op == Op::Store { Step::Drop } else { Step::Value(loaded) })
    })
}

fn is_aggregate(m: &Editor, ty: Word) -> bool {
    matches!(m.op_of(ty), Op::TypeArray | Op::TypeStruct)
}

/// Stores a value at the end of an access chain, or without one loads what is there.
fn copy(m: &mut Editor, chain: &mut Vec<Word>, ty: Word, stored: Option<Word>) -> Result<Word> {
    m.check_size()?;
    if !is_aggregate(m, ty) {
        let pointer_type = m.pointer_type(StorageClass::Workgroup, ty);
        let pointer = m.emit(Op::AccessChain, pointer_type, ids(chain));
        return Ok(stored.inspect(|&value| m.store(pointer, value)).unwrap_or_else(|| m.load(pointer)));
    }
    let mut parts = Vec::new();
    for index in 0..super::buffers::part_count(m, super::buffers::TypedOffset::new(ty))? {
        let part_type = m.part_type(ty, index);
        let part = stored.map(|whole| match m.op_of(whole) {
            Op::ConstantNull => m.null(part_type),
            Op::ConstantComposite => m.operand_of(whole, index as usize),
            _ => m.extract(whole, index),
        });
        chain.push(m.word(index));
        parts.push(copy(m, chain, part_type, part)?);
        chain.pop();
    }
    Ok(stored.unwrap_or_else(|| m.construct(ty, &parts)))
}

/// naga panics on a structure without members, so each gets one. By now none is in a buffer.
pub fn fill_empty_structures(m: &mut Editor) -> Result<()> {
    let is_empty = |it: &&Instruction| it.op() == Op::TypeStruct && it.operands.is_empty();
    let empty: FastHashSet<_> = m.globals.iter().filter(is_empty).map(Fields::id).collect();
    if empty.is_empty() {
        return Ok(());
    }
    let globals = m.take_globals();
    let zero = m.word(0);
    for mut global in globals {
        if empty.contains(&global.id()) {
            global.operands.push(Operand::IdRef(m.type_of(zero)));
        } else if global.op() == Op::ConstantComposite && empty.contains(&global.ty()) {
            global.operands.push(Operand::IdRef(zero));
        }
        m.declare(global);
    }
    m.rewrite(|_, instruction| {
        if instruction.op() == Op::CompositeConstruct && empty.contains(&instruction.ty()) {
            instruction.operands.push(Operand::IdRef(zero));
        }
        Ok(Step::Keep)
    })
}
