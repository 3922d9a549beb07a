//! Atomics on unsigned integers only, since in WGSL a location has one type.
//!
//! Signed minimum and maximum, and adding floats, become loops round a compare-exchange.

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Step};
use naga::FastHashSet;
use rspirv::dr::Instruction;
use rspirv::spirv::{GlslStd450Op as Glsl, MemorySemantics, Op, Word};

pub fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) || op == Op::AtomicFAddEXT
}

pub fn run(m: &mut Editor) -> Result<()> {
    let mut components = FastHashSet::default();
    m.rewrite(|m, instruction| {
        let (op, pointer) = (instruction.op(), instruction.word(0));
        if op == Op::AccessChain && selects_component(m, instruction) {
            components.insert(instruction.id());
        }
        if !is_atomic(op) {
            return Ok(Step::Keep);
        }
        check_relaxed(m, instruction)?;
        let cell = m.shape(m.pointee(pointer));
        if cell.kind != Kind::Unsigned || components.contains(&pointer) {
            return refuse(&format!("Op{op:?} on a float or a vector's component in workgroup memory"));
        }
        let (shape, value) = (m.shape(instruction.ty()), instruction.word(3));
        let old = match op {
            Op::AtomicLoad => m.atomic(op, pointer, &[]),
            Op::AtomicIIncrement | Op::AtomicIDecrement => {
                let step = m.constant(cell, if op == Op::AtomicIIncrement { 1 } else { u64::MAX });
                m.atomic(Op::AtomicIAdd, pointer, &[step])
            }
            Op::AtomicSMin => update(m, pointer, |m, old| m.math(Glsl::SMin, cell, &[old, value])),
            Op::AtomicSMax => update(m, pointer, |m, old| m.math(Glsl::SMax, cell, &[old, value])),
            Op::AtomicFAddEXT => update(m, pointer, |m, old| {
                let old = m.convert(Op::Bitcast, old, shape);
                let sum = m.binary(Op::FAdd, old, value);
                m.convert(Op::Bitcast, sum, cell)
            }),
            Op::AtomicCompareExchange => until(m, |m| {
                let expected = instruction.word(5);
                let (old, exchanged) = exchange(m, pointer, expected, instruction.word(4));
                let differs = m.compare(Op::INotEqual, old, expected);
                (old, m.binary(Op::LogicalOr, exchanged, differs))
            }),
            _ => {
                let value = m.convert(Op::Bitcast, value, cell);
                m.atomic(op, pointer, &[value])
            }
        };
        Ok(if op == Op::AtomicStore { Step::Drop } else { Step::Value(m.convert(Op::Bitcast, old, shape)) })
    })
}

/// clspv marks OpenCL's relaxed atomics as both at once, so `ordering` decides on those. One alone was asked for.
fn check_relaxed(m: &Editor, atomic: &Instruction) -> Result<()> {
    let ordering = MemorySemantics::from_bits_retain(m.number(atomic.word(2)).unwrap_or(0) as u32);
    let is_one_way = ordering.intersects(MemorySemantics::ACQUIRE | MemorySemantics::RELEASE);
    if is_one_way { refuse(&format!("Op{:?} that acquires or releases", atomic.op())) } else { Ok(()) }
}

/// What MSL calls an atomic of 32 bits, and the values that it takes. A compare-exchange's are the new and the expected.
pub fn in_metal(m: &mut Editor, atomic: &Instruction) -> Result<(&'static str, Vec<Word>)> {
    check_relaxed(m, atomic)?;
    let name = match atomic.op() {
        _ if m.shape(m.pointee(atomic.word(0))).bits.max(m.shape(atomic.ty()).bits) == 64 => {
            return refuse("a 64-bit atomic");
        }
        Op::AtomicIIncrement => return Ok(("fetch_add", vec![m.word(1)])),
        Op::AtomicIDecrement => return Ok(("fetch_sub", vec![m.word(1)])),
        Op::AtomicCompareExchange => return Ok(("compare_exchange_weak", atomic.words_from(4))),
        Op::AtomicLoad => "load",
        Op::AtomicStore => "store",
        Op::AtomicExchange => "exchange",
        Op::AtomicIAdd | Op::AtomicFAddEXT => "fetch_add",
        Op::AtomicISub => "fetch_sub",
        Op::AtomicSMin | Op::AtomicUMin => "fetch_min",
        Op::AtomicSMax | Op::AtomicUMax => "fetch_max",
        Op::AtomicAnd => "fetch_and",
        Op::AtomicOr => "fetch_or",
        Op::AtomicXor => "fetch_xor",
        op => return refuse(&format!("Op{op:?}")),
    };
    Ok((name, atomic.words_from(3)))
}

/// MSL that repeats a weak compare-exchange until it has a reason to fail. `exchange` uses a `ty` called `old`.
pub fn until_exchanged(ty: &str, expected: &str, exchange: &str, old: &str) -> String {
    format!(
        "{ty} old = {ty}({expected});\n    while (!{exchange} && uint({old}) == uint({expected})) {{}}\n    return {old};"
    )
}

fn selects_component(m: &Editor, chain: &Instruction) -> bool {
    let indices = chain.words_from(1);
    let before_last = &indices[..indices.len().saturating_sub(1)];
    let step = |ty, &index: &Word| m.part_type(ty, m.number(index).unwrap_or(0) as u32);
    m.op_of(before_last.iter().fold(m.pointee(chain.word(0)), step)) == Op::TypeVector
}

/// Gives the old value, and whether it was replaced. naga's compare-exchange may fail for no reason,
/// and its SPIR-V reader hides that, so `polish` turns `old == old` into the real answer.
fn exchange(m: &mut Editor, pointer: Word, expected: Word, value: Word) -> (Word, Word) {
    let old = m.atomic(Op::AtomicCompareExchange, pointer, &[value, expected]);
    let (exchanged, matched) = (m.compare(Op::IEqual, old, old), m.compare(Op::IEqual, old, expected));
    (old, m.binary(Op::LogicalAnd, exchanged, matched))
}

fn update(m: &mut Editor, pointer: Word, change: impl FnOnce(&mut Editor, Word) -> Word) -> Word {
    until(m, |m| {
        let old = m.atomic(Op::AtomicLoad, pointer, &[]);
        let new = change(m, old);
        let (_, exchanged) = exchange(m, pointer, old, new);
        (old, exchanged)
    })
}

/// Repeats `attempt`, which gives a value and whether it is the last.
fn until(m: &mut Editor, attempt: impl FnOnce(&mut Editor) -> (Word, Word)) -> Word {
    let [header, next, end] = m.begin_loop();
    let (value, done) = attempt(m);
    let result = m.local(m.type_of(value));
    m.store(result, value);
    m.statement(Op::BranchConditional, &[done, end, next]);
    m.label(next);
    m.branch(header);
    m.label(end);
    m.load(result)
}
