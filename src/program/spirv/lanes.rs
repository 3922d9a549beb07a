//! What SPIR-V instructions show of the subgroup size that they assume.

use super::outline::{Instruction, SpirvView};
use crate::program::subgroups::Evidence;
use rspirv::spirv::{BuiltIn, Decoration, GroupOperation, Op};

pub fn is_subgroup_operation(op: Op) -> bool {
    (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
        || op == Op::GroupNonUniformRotateKHR
}

/// Follows a function's instructions, to tell which of them specialisation constants alone decide on reaching. Those
/// constants may stand for the subgroup's size, so the lanes named there need not exist.
#[derive(Default)]
pub struct Guard {
    /// The merge block of the latest selection.
    merge: u32,
    /// The merge block of the guarded selection that is open.
    until: Option<u32>,
    /// A guarded selection can leave the function.
    has_left: bool,
}

impl Guard {
    pub fn covers(&mut self, code: SpirvView, instruction: Instruction) -> bool {
        match instruction.op {
            Op::SelectionMerge | Op::LoopMerge => self.merge = instruction.word(1),
            Op::BranchConditional | Op::Switch if self.until.is_none() => {
                let choice = code.definition(instruction.word(1)).map(|choice| choice.op);
                let is_fixed = matches!(
                    choice,
                    Some(Op::SpecConstant | Op::SpecConstantOp | Op::SpecConstantTrue | Op::SpecConstantFalse)
                );
                self.until = is_fixed.then_some(self.merge);
            }
            Op::Return | Op::ReturnValue => self.has_left |= self.until.is_some(),
            Op::Label => self.until = self.until.filter(|&merge| merge != instruction.result),
            _ => {}
        }
        self.has_left || self.until.is_some()
    }
}

pub fn observe(code: SpirvView, instruction: Instruction, evidence: &mut Evidence) {
    match instruction.op {
        op if is_subgroup_operation(op) => observe_operation(code, instruction, evidence),
        Op::CooperativeMatrixMulAddKHR
        | Op::SubgroupAllKHR
        | Op::SubgroupAnyKHR
        | Op::SubgroupAllEqualKHR
        | Op::SubgroupBallotKHR
        | Op::SubgroupFirstInvocationKHR
        | Op::SubgroupReadInvocationKHR => evidence.used = true,
        Op::Load => {
            evidence.adapts |=
                matches!(built_in(code, instruction.word(3)), Some(BuiltIn::SubgroupSize | BuiltIn::NumSubgroups));
        }
        Op::IEqual if constant(code, instruction.word(4)) == Some(0) => {
            let remainder = code.definition(instruction.word(3));
            let remainder = remainder.filter(|it| matches!(it.op, Op::UMod | Op::SRem | Op::SMod | Op::BitwiseAnd));
            evidence.elections |= remainder.and_then(|remainder| divisor(code, remainder)).unwrap_or(0);
        }
        _ => evidence.divisors |= divisor(code, instruction).unwrap_or(0),
    }
}

fn observe_operation(code: SpirvView, instruction: Instruction, evidence: &mut Evidence) {
    evidence.used = true;
    let arithmetic = Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32;
    let lane = match instruction.op {
        Op::GroupNonUniformShuffle | Op::GroupNonUniformBroadcast => {
            evidence.spans_subgroup = true;
            constant(code, instruction.word(5))
        }
        // Shuffling up is left out: the lane's own index is enough to guard it.
        Op::GroupNonUniformShuffleXor | Op::GroupNonUniformShuffleDown => constant(code, instruction.word(5)),
        Op::GroupNonUniformRotateKHR => constant(code, instruction.word(6)).and_then(|cluster| cluster.checked_sub(1)),
        op if arithmetic.contains(&(op as u32)) && instruction.word(4) == GroupOperation::ClusteredReduce as u32 => {
            constant(code, instruction.word(6)).and_then(|cluster| cluster.checked_sub(1))
        }
        _ => {
            evidence.spans_subgroup = true;
            None
        }
    };
    evidence.name_lane(lane.unwrap_or(0));
}

fn constant(code: SpirvView, id: u32) -> Option<u64> {
    code.definition(id).filter(|definition| definition.op == Op::Constant).map(|constant| constant.word(3).into())
}

fn built_in(code: SpirvView, variable: u32) -> Option<BuiltIn> {
    BuiltIn::from_u32(code.decoration(variable, Decoration::BuiltIn)?)
}

/// The possible subgroup size that this instruction divides the local index by.
fn divisor(code: SpirvView, instruction: Instruction) -> Option<u32> {
    let operand = || constant(code, instruction.word(4));
    let divisor = match instruction.op {
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => operand()?,
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => 1u64.checked_shl(operand()? as u32)?,
        Op::BitwiseAnd => operand()? + 1,
        _ => return None,
    };
    is_local_index(code, instruction.word(3), 4).then(|| Evidence::as_width(divisor))
}

/// Whether `id` is the local x, perhaps converted, or with the other axes added to it.
fn is_local_index(code: SpirvView, id: u32, depth: u32) -> bool {
    let Some(value) = code.definition(id).filter(|_| depth > 0) else { return false };
    match value.op {
        Op::Load => {
            matches!(built_in(code, value.word(3)), Some(BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex))
        }
        Op::CompositeExtract => value.word(4) == 0 && is_local_index(code, value.word(3), 1),
        Op::UConvert | Op::SConvert | Op::Bitcast | Op::IAdd => {
            value.ids.iter().any(|&operand| is_local_index(code, operand, depth - 1))
        }
        _ => false,
    }
}
