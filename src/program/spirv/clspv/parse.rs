//! Finding the reflection in a module's words, before validation: SPIRV-Tools refuses instructions
//! that are newer than itself, and does not say where a fault is.

use super::Origin;
use crate::base::Result;
use crate::program::limits::Budget;
use crate::program::spirv::words::{self, HEADER_WORDS};
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::Op;

const SET: &str = "NonSemantic.ClspvReflection.";
const EXTENSION: &str = "SPV_KHR_non_semantic_info";

/// Each instruction from number 1: its name, the operands that it must have, and those that it may.
/// An operand is a number (`n`), a string (`s`), a Kernel (`k`), an ArgumentInfo (`a`) or any id (`i`).
/// `*` is any count of numbers.
const GRAMMAR: [(&str, &str, &str); 42] = [
    ("Kernel", "is", "nns"),
    ("ArgumentInfo", "s", "snnn"),
    ("ArgumentStorageBuffer", "knnn", "a"),
    ("ArgumentUniform", "knnn", "a"),
    ("ArgumentPodStorageBuffer", "knnnnn", "a"),
    ("ArgumentPodUniform", "knnnnn", "a"),
    ("ArgumentPodPushConstant", "knnn", "a"),
    ("ArgumentSampledImage", "knnn", "a"),
    ("ArgumentStorageImage", "knnn", "a"),
    ("ArgumentSampler", "knnn", "a"),
    ("ArgumentWorkgroup", "knnn", "a"),
    ("SpecConstantWorkgroupSize", "nnn", ""),
    ("SpecConstantGlobalOffset", "nnn", ""),
    ("SpecConstantWorkDim", "n", ""),
    ("PushConstantGlobalOffset", "nn", ""),
    ("PushConstantEnqueuedLocalSize", "nn", ""),
    ("PushConstantGlobalSize", "nn", ""),
    ("PushConstantRegionOffset", "nn", ""),
    ("PushConstantNumWorkgroups", "nn", ""),
    ("PushConstantRegionGroupOffset", "nn", ""),
    ("ConstantDataStorageBuffer", "nns", ""),
    ("ConstantDataUniform", "nns", ""),
    ("LiteralSampler", "nnn", ""),
    ("PropertyRequiredWorkgroupSize", "knnn", ""),
    ("SpecConstantSubgroupMaxSize", "n", ""),
    ("ArgumentPointerPushConstant", "knnn", "a"),
    ("ArgumentPointerUniform", "knnnnn", "a"),
    ("ProgramScopeVariablesStorageBuffer", "nns", ""),
    ("ProgramScopeVariablePointerRelocation", "nnn", ""),
    ("ImageArgumentInfoChannelOrderPushConstant", "knnn", ""),
    ("ImageArgumentInfoChannelDataTypePushConstant", "knnn", ""),
    ("ImageArgumentInfoChannelOrderUniform", "knnnnn", ""),
    ("ImageArgumentInfoChannelDataTypeUniform", "knnnnn", ""),
    ("ArgumentStorageTexelBuffer", "knnn", "a"),
    ("ArgumentUniformTexelBuffer", "knnn", "a"),
    ("ConstantDataPointerPushConstant", "nns", ""),
    ("ProgramScopeVariablePointerPushConstant", "nns", ""),
    ("PrintfInfo", "ns", "*"),
    ("PrintfBufferStorageBuffer", "nnn", ""),
    ("PrintfBufferPointerPushConstant", "nnn", ""),
    ("NormalizedSamplerMaskPushConstant", "knnn", ""),
    ("WorkgroupVariableSize", "in", ""),
];

/// An instruction, with its operands looked up and sorted by kind.
pub struct Line {
    pub origin: Origin,
    pub result: u32,
    pub numbers: Vec<u32>,
    pub strings: Vec<String>,
    /// A Kernel, a function or a variable; 0 if it has none.
    pub subject: u32,
    /// An ArgumentInfo; 0 if it has none.
    pub info: u32,
}

pub struct Found<'a> {
    module: &'a [u32],
    imports: FastHashSet<u32>,
    numbers: FastHashMap<u32, u32>,
    strings: FastHashMap<u32, &'a [u32]>,
    /// Each `OpExtInst` of the set, after the index of its first word.
    instructions: Vec<(usize, &'a [u32])>,
    has_other_imports: bool,
}

impl<'a> Found<'a> {
    pub fn new(module: &'a [u32]) -> Option<Self> {
        let (mut imports, mut has_other_imports) = (FastHashSet::default(), false);
        for instruction in words::instructions(module).take_while(|it| words::opcode(it) != Some(Op::MemoryModel)) {
            if let (Some(Op::ExtInstImport), [_, id, name @ ..]) = (words::opcode(instruction), instruction) {
                let name = words::string(name);
                imports.extend(name.starts_with(SET).then_some(*id));
                has_other_imports |= name.starts_with("NonSemantic.") && !name.starts_with(SET);
            }
        }
        if imports.is_empty() {
            return None;
        }
        let (numbers, strings, instructions) = Default::default();
        let mut found = Self { module, imports, numbers, strings, instructions, has_other_imports };
        let (mut word, mut integers) = (HEADER_WORDS, FastHashSet::default());
        for instruction in words::instructions(module) {
            match (words::opcode(instruction), instruction) {
                (Some(Op::TypeInt), &[_, id, 32, _]) => integers.extend([id]),
                (Some(Op::Constant), &[_, ty, id, value]) if integers.contains(&ty) => {
                    found.numbers.extend([(id, value)])
                }
                (Some(Op::ConstantNull), &[_, ty, id]) if integers.contains(&ty) => found.numbers.extend([(id, 0)]),
                (Some(Op::String), [_, id, text @ ..]) => found.strings.extend([(*id, text)]),
                _ if found.is_reflection(instruction) => found.instructions.push((word, instruction)),
                _ => {}
            }
            word += instruction.len();
        }
        Some(found)
    }

    fn is_reflection(&self, instruction: &[u32]) -> bool {
        words::opcode(instruction) == Some(Op::ExtInst)
            && instruction.len() > 4
            && self.imports.contains(&instruction[3])
    }

    /// The instructions that are known, each with the operands that its grammar gives it.
    pub fn lines(&self, budget: &Budget) -> Result<Vec<Line>> {
        let kinds: FastHashMap<_, _> = self.instructions.iter().map(|(_, words)| (words[2], words[4])).collect();
        let mut lines = Vec::new();
        for &(word, instruction) in &self.instructions {
            let (number, operands) = (instruction[4], &instruction[5..]);
            let Some(&(name, required, optional)) = GRAMMAR.get((number as usize).wrapping_sub(1)) else {
                log!(Warning, "skipped clspv's reflection instruction {number} at word {word}, which is not known");
                continue;
            };
            let origin = Origin { name, word };
            if operands.len() < required.len() {
                return Err(origin.fault(format_args!(
                    "it has {} operands, and needs {}",
                    operands.len(),
                    required.len()
                )));
            }
            let mut line =
                Line { origin, result: instruction[2], numbers: Vec::new(), strings: Vec::new(), subject: 0, info: 0 };
            // Revisions add operands at the end, so any more than these are left unread.
            let repeated = std::iter::repeat_n('n', if optional == "*" { operands.len() } else { 0 });
            let letters = required.chars().chain(optional.chars()).chain(repeated);
            for (index, (letter, &id)) in letters.zip(operands).enumerate() {
                let wrong = |what| {
                    origin.fault(format_args!("operand {index}, %{id} at word {}, is not {what}", word + 5 + index))
                };
                match letter {
                    'n' | '*' => {
                        line.numbers.push(*self.numbers.get(&id).ok_or_else(|| wrong("a 32-bit integer constant"))?)
                    }
                    's' => {
                        let text = self.strings.get(&id).ok_or_else(|| wrong("a string"))?;
                        budget.spend(text.len() / 8)?;
                        line.strings.push(words::string(text));
                    }
                    'k' if kinds.get(&id) != Some(&1) => return Err(wrong("a Kernel")),
                    'a' if kinds.get(&id) != Some(&2) => return Err(wrong("an ArgumentInfo")),
                    'a' => line.info = id,
                    _ => line.subject = id,
                }
            }
            lines.push(line);
        }
        Ok(lines)
    }

    /// The module without the reflection, and without the strings and extension that only it needs.
    pub fn stripped(&self) -> Vec<u32> {
        let operands = self.instructions.iter().flat_map(|(_, words)| &words[5..]);
        let mut gone: FastHashSet<u32> = operands.copied().filter(|id| self.strings.contains_key(id)).collect();
        let others = || words::instructions(self.module).filter(|instruction| !self.is_reflection(instruction));
        for instruction in others() {
            let mentioned = match words::opcode(instruction) {
                Some(Op::Line) => instruction.get(1..2),
                Some(Op::Source) => instruction.get(3..4),
                Some(Op::ExtInst) => instruction.get(5..),
                _ => None,
            };
            for id in mentioned.unwrap_or_default() {
                gone.remove(id);
            }
        }
        gone.extend(self.instructions.iter().map(|(_, words)| words[2]).chain(self.imports.iter().copied()));
        let is_kept = |instruction: &&[u32]| match (words::opcode(instruction), *instruction) {
            (Some(Op::Extension), [_, name @ ..]) => self.has_other_imports || words::string(name) != EXTENSION,
            (Some(Op::String | Op::ExtInstImport | Op::Name), [_, id, ..]) => !gone.contains(id),
            _ => true,
        };
        self.module[..HEADER_WORDS].iter().chain(others().filter(is_kept).flatten()).copied().collect()
    }
}
