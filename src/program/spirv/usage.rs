//! What each function does with the module's variables, and what else it needs.
//!
//! A load or store marks its pointer, and marks flow back to the pointers that it was made from,
//! through calls too. A pointer that goes where it cannot be followed counts as read and written.
//! An image is followed as a pointer is.

use super::evaluate::scalar;
use super::lanes;
use super::outline::{Instruction, SpirvView};
use crate::program::features;
use crate::program::subgroups::Evidence;
use naga::FastHashMap;
use rspirv::spirv::{Op, StorageClass};
use std::collections::{BTreeMap, BTreeSet};

pub const READ: u8 = 1;
pub const WRITE: u8 = 2;
pub const MEASURE: u8 = 4;

/// One function, without those that it calls.
#[derive(Default)]
pub struct Summary {
    /// Each function that it calls, and whether specialisation constants guard every such call.
    pub calls: BTreeMap<u32, bool>,
    /// Each global variable that it mentions, with its marks.
    pub variables: Vec<(u32, u8)>,
    pub features: BTreeSet<String>,
    pub subgroups: Evidence,
}

/// A function and a pointer in it. A global variable is marked apart for each function.
type Pointer = (u32, u32);

#[derive(Default)]
struct Flow {
    marks: FastHashMap<Pointer, u8>,
    sources: FastHashMap<Pointer, Vec<Pointer>>,
}

pub fn summarize(code: SpirvView) -> FastHashMap<u32, Summary> {
    let mut flow = Flow::default();
    let mut summaries = FastHashMap::<u32, Summary>::default();
    for (&function, body) in &code.outline.functions {
        let summary = summaries.entry(function).or_default();
        let mut guard = lanes::Guard::default();
        for instruction in body.clone().map(|position| code.at(position)) {
            flow.observe(code, function, instruction);
            let (is_guarded, before) = (guard.covers(code, instruction), summary.subgroups);
            lanes::observe(code, instruction, &mut summary.subgroups);
            if is_guarded {
                summary.subgroups.lanes = before.lanes;
            }
            summary.features.extend(feature(code, instruction));
            if instruction.op == Op::FunctionCall {
                *summary.calls.entry(instruction.word(3)).or_insert(true) &= is_guarded;
            }
        }
    }
    flow.settle();
    for ((function, id), marks) in flow.marks {
        if code.global_variable(id).is_some() {
            summaries.entry(function).or_default().variables.push((id, marks));
        }
    }
    summaries
}

impl Flow {
    fn observe(&mut self, code: SpirvView, function: u32, instruction: Instruction) {
        for (index, &id) in instruction.ids.iter().enumerate() {
            if code.type_of(id).is_none_or(|ty| !matches!(ty.op, Op::TypePointer | Op::TypeImage))
                || is_annotation(code, instruction)
            {
                continue;
            }
            let mut feeds = |derived| {
                self.sources.entry(derived).or_default().push((function, id));
                0
            };
            let marks = match (instruction.op, index) {
                (
                    Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::CopyObject
                    | Op::Select
                    | Op::Phi
                    | Op::ImageTexelPointer,
                    _,
                ) => feeds((function, instruction.result)),
                (Op::Load, 0) if code.definition(instruction.result_type).is_some_and(|ty| ty.op == Op::TypeImage) => {
                    feeds((function, instruction.result))
                }
                (Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels, _) => 0,
                (Op::ImageRead, 0) => READ,
                (Op::ImageWrite, 0) => WRITE,
                (Op::FunctionCall, 1..) => parameter(code, instruction.word(3), index - 1).map_or(READ | WRITE, feeds),
                (Op::ArrayLength, _) => MEASURE,
                (Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff, _) => 0,
                (Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR, 0) | (Op::CopyMemory, 1) => READ,
                (Op::Store | Op::AtomicStore | Op::CooperativeMatrixStoreKHR | Op::CopyMemory, 0) => WRITE,
                _ => READ | WRITE,
            };
            *self.marks.entry((function, id)).or_default() |= marks;
        }
    }

    /// A pointer's marks can grow only three times, so this is linear.
    fn settle(&mut self) {
        let mut pending: Vec<_> = self.marks.iter().map(|(&pointer, &marks)| (pointer, marks)).collect();
        while let Some((pointer, marks)) = pending.pop() {
            for &source in self.sources.get(&pointer).into_iter().flatten() {
                let known = self.marks.entry(source).or_default();
                if marks & !*known != 0 {
                    *known |= marks;
                    pending.push((source, *known));
                }
            }
        }
    }
}

fn parameter(code: SpirvView, function: u32, index: usize) -> Option<Pointer> {
    let parameter = code.at(code.outline.functions.get(&function)?.clone().nth(1 + index)?);
    (parameter.op == Op::FunctionParameter).then_some((function, parameter.result))
}

/// Debug information mentions pointers without using them.
fn is_annotation(code: SpirvView, instruction: Instruction) -> bool {
    let set = code.definition(instruction.word(3)).filter(|_| instruction.op == Op::ExtInst);
    set.is_some_and(|set| set.word(2) == u32::from_le_bytes(*b"NonS"))
}

/// A feature that depends on an instruction's types, which no capability tells.
fn feature(code: SpirvView, instruction: Instruction) -> Option<String> {
    if instruction.op == Op::GroupNonUniformRotateKHR && instruction.word(6) != 0 {
        return Some("shaderSubgroupRotateClustered".into());
    } else if instruction.op == Op::ReadClockKHR {
        let is_device = code.definition(instruction.word(3))?.word(3) == rspirv::spirv::Scope::Device as u32;
        return Some(if is_device { "shaderDeviceClock" } else { "shaderSubgroupClock" }.into());
    } else if lanes::is_subgroup_operation(instruction.op) {
        let value = instruction.ids.get(1).and_then(|&id| code.definition(id))?;
        return features::of_subgroup_operand(scalar(code, value.result_type)?);
    }
    let operation = match instruction.op {
        Op::AtomicFAddEXT => "AtomicAdd",
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
        op if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => "Atomics",
        _ => return None,
    };
    let pointer = code.type_of(*instruction.ids.first()?)?;
    let class = StorageClass::from_u32(pointer.word(2))?;
    let feature = features::of_atomic(scalar(code, pointer.word(3))?, class == StorageClass::Workgroup, operation)?;
    Some(if class == StorageClass::Image { feature.replace("Buffer", "Image") } else { feature })
}
