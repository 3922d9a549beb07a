//! Reductions and scans over a subgroup. WGSL and MSL scan only sums and products, and have no clusters.
//!
//! For the rest, every invocation fetches each lane's value in turn, and combines those that concern it.

use super::ballots::has_lane;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, GroupOperation, Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    use Op::*;
    m.rewrite(|m, instruction| {
        let op = match instruction.op() {
            GroupNonUniformLogicalAnd => GroupNonUniformBitwiseAnd,
            GroupNonUniformLogicalOr => GroupNonUniformBitwiseOr,
            GroupNonUniformLogicalXor => GroupNonUniformBitwiseXor,
            op if (GroupNonUniformIAdd as u32..=GroupNonUniformBitwiseXor as u32).contains(&(op as u32)) => op,
            _ => return Ok(Step::Keep),
        };
        let (shape, value) = (m.shape(instruction.ty()), instruction.word(2));
        let value = if shape.kind == Kind::Bool { m.count(value, shape.words()) } else { value };
        let has_scans =
            matches!(op, GroupNonUniformIAdd | GroupNonUniformFAdd | GroupNonUniformIMul | GroupNonUniformFMul);
        let result = match GroupOperation::from_u32(instruction.word(1)).unwrap_or(GroupOperation::Reduce) {
            GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan if has_scans => return Ok(Step::Keep),
            GroupOperation::Reduce => {
                m.emit(op, m.type_of(value), [&instruction.operands[..2], &[Operand::IdRef(value)]].concat())
            }
            GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan | GroupOperation::ClusteredReduce => {
                lane_by_lane(m, instruction, op, value)
            }
            other => return super::allowed::refuse(&format!("Op{op:?} with {other:?}")),
        };
        Ok(Step::Value(if shape.kind == Kind::Bool { m.compare_with(INotEqual, result, 0) } else { result }))
    })
}

/// The bits of the value that changes nothing.
fn identity(op: Op, shape: Shape) -> u64 {
    let float = |value: f64| match shape.bits {
        16 => half::f16::from_f64(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    match op {
        Op::GroupNonUniformIMul => 1,
        Op::GroupNonUniformFMul => float(1.0),
        Op::GroupNonUniformFMin => float(f64::INFINITY),
        Op::GroupNonUniformFMax => float(f64::NEG_INFINITY),
        Op::GroupNonUniformUMin | Op::GroupNonUniformBitwiseAnd => shape.mask(),
        Op::GroupNonUniformSMin => shape.mask() / 2,
        Op::GroupNonUniformSMax => shape.mask() / 2 + 1,
        _ => 0,
    }
}

fn combine(m: &mut Editor, op: Op, a: Word, b: Word) -> Word {
    let function = match op {
        Op::GroupNonUniformIAdd => return m.binary(Op::IAdd, a, b),
        Op::GroupNonUniformFAdd => return m.binary(Op::FAdd, a, b),
        Op::GroupNonUniformIMul => return m.binary(Op::IMul, a, b),
        Op::GroupNonUniformFMul => return m.binary(Op::FMul, a, b),
        Op::GroupNonUniformBitwiseAnd => return m.binary(Op::BitwiseAnd, a, b),
        Op::GroupNonUniformBitwiseOr => return m.binary(Op::BitwiseOr, a, b),
        Op::GroupNonUniformBitwiseXor => return m.binary(Op::BitwiseXor, a, b),
        Op::GroupNonUniformSMin => Glsl::SMin,
        Op::GroupNonUniformUMin => Glsl::UMin,
        Op::GroupNonUniformFMin => Glsl::FMin,
        Op::GroupNonUniformSMax => Glsl::SMax,
        Op::GroupNonUniformUMax => Glsl::UMax,
        _ => Glsl::FMax,
    };
    m.math(function, m.shape_of(a), &[a, b])
}

fn lane_by_lane(m: &mut Editor, instruction: &Instruction, op: Op, value: Word) -> Word {
    let (scope, shape, ty) = (instruction.operands[0].clone(), m.shape_of(value), m.type_of(value));
    let (own, yes) = (m.built_in(BuiltIn::SubgroupLocalInvocationId, 1), m.constant(Shape::BOOL, 1));
    let ballot_type = m.ty(Shape::WORD.lanes(4));
    let active = m.emit(Op::GroupNonUniformBallot, ballot_type, vec![scope.clone(), Operand::IdRef(yes)]);
    let (zero, kind) = (m.word(0), GroupOperation::from_u32(instruction.word(1)));
    let (first, count) = if kind == Some(GroupOperation::ClusteredReduce) {
        let size = m.number(instruction.word(3)).unwrap_or(1);
        (m.with(Op::BitwiseAnd, own, size.wrapping_neg()), m.word(size as u32))
    } else {
        (zero, m.built_in(BuiltIn::SubgroupSize, 1))
    };
    let (counter, total, start) = (m.local(m.type_of(zero)), m.local(ty), m.constant(shape, identity(op, shape)));
    m.store(counter, zero);
    m.store(total, start);

    let [header, next, end] = m.begin_loop();
    let (turn, so_far) = (m.load(counter), m.load(total));
    let lane = m.binary(Op::IAdd, first, turn);
    let fetched = m.emit(Op::GroupNonUniformShuffle, ty, vec![scope, Operand::IdRef(value), Operand::IdRef(lane)]);
    let mut counts = has_lane(m, active, lane);
    if kind != Some(GroupOperation::ClusteredReduce) {
        let is_inclusive = kind == Some(GroupOperation::InclusiveScan);
        let is_earlier = m.compare(if is_inclusive { Op::ULessThanEqual } else { Op::ULessThan }, lane, own);
        counts = m.binary(Op::LogicalAnd, counts, is_earlier);
    }
    let (combined, counts) = (combine(m, op, so_far, fetched), m.splat(counts, shape.lanes));
    let (updated, turn) = (m.select(counts, combined, so_far), m.with(Op::IAdd, turn, 1));
    m.store(total, updated);
    m.store(counter, turn);
    let is_done = m.compare(Op::UGreaterThanEqual, turn, count);
    m.statement(Op::BranchConditional, &[is_done, end, next]);
    m.label(next);
    m.branch(header);
    m.label(end);
    m.load(total)
}
