//! An index of a module: what defines each id, what is said about it, and what refers to it.
//!
//! Nothing here assumes that the module is valid, since validation can be switched off.

use super::words::{self, HEADER_WORDS};
use crate::base::Result;
use naga::{FastHashMap, FastHashSet};
use rspirv::binary::{Consumer, ParseAction};
use rspirv::dr;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op};
use std::collections::HashMap;
use std::ops::Range;

/// Positions are indices of instructions.
#[derive(Debug, Default)]
pub struct Outline {
    records: Vec<Record>,
    references: Vec<u32>,
    definitions: FastHashMap<u32, usize>,
    /// The names, decorations, execution modes and forward declaration of each id.
    notes: FastHashMap<u32, Vec<usize>>,
    pub functions: FastHashMap<u32, Range<usize>>,
    /// The position of the first function.
    pub globals_end: usize,
    /// The capabilities, extensions and memory model.
    pub preamble: Vec<usize>,
    /// Entry points of all stages.
    pub entry_point_count: usize,
    pub kernels: HashMap<String, EntryFunction>,
    /// The constant that is the `WorkgroupSize` built-in, which overrules every execution mode.
    pub workgroup_size: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct EntryFunction {
    /// Of its `OpEntryPoint`.
    pub position: usize,
    pub function: u32,
}

#[derive(Debug)]
struct Record {
    op: Op,
    start: u32,
    result_type: u32,
    result: u32,
    references: Range<u32>,
}

/// A module with its outline.
#[derive(Clone, Copy)]
pub struct SpirvView<'a> {
    pub words: &'a [u32],
    pub outline: &'a Outline,
}

/// One instruction. An absent type, result or word reads as 0, which is never an id.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    pub result_type: u32,
    pub result: u32,
    /// The operands that are ids.
    pub ids: &'a [u32],
    pub words: &'a [u32],
}

impl<'a> Instruction<'a> {
    pub fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    pub fn words_from(&self, index: usize) -> &'a [u32] {
        self.words.get(index..).unwrap_or_default()
    }
}

/// Takes from rspirv, which knows the grammar, the ids in each instruction.
impl Consumer for Outline {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        let first = self.references.len() as u32;
        self.references.extend(instruction.operands.iter().filter_map(dr::Operand::id_ref_any));
        self.records.push(Record {
            op: instruction.class.opcode,
            start: 0,
            result_type: instruction.result_type.unwrap_or(0),
            result: instruction.result_id.unwrap_or(0),
            references: first..self.references.len() as u32,
        });
        ParseAction::Continue
    }
}

/// The same instructions, in forms that rspirv reads. It stops at text that is not UTF-8, and at an
/// `OpSpecConstantOp` whose operation takes a list.
fn readable(module: &[u32]) -> Vec<u32> {
    let mut copy = module[..HEADER_WORDS].to_vec();
    for instruction in words::instructions(module) {
        match (words::opcode(instruction), instruction) {
            (Some(Op::SpecConstantOp), [_, result_type, result, op, operands @ ..])
                if *op & 0xFFFF != Op::SpecConstantOp as u32 =>
            {
                copy.extend([(operands.len() as u32 + 3) << 16 | op & 0xFFFF, *result_type, *result]);
                copy.extend(operands);
            }
            (Some(Op::String), [_, result, ..]) => copy.extend([3 << 16 | Op::String as u32, *result, 0]),
            (Some(Op::SpecConstantOp | Op::Source | Op::SourceContinued | Op::ModuleProcessed), _) => {
                copy.push(1 << 16 | Op::Nop as u32);
            }
            _ => copy.extend(instruction),
        }
    }
    copy
}

impl Outline {
    pub fn new(module: &[u32]) -> Result<Self> {
        let mut outline = Self::default();
        rspirv::binary::parse_words(readable(module), &mut outline)
            .map_err(|cause| error!(InvalidArgument, "the SPIR-V cannot be parsed: {cause}"))?;
        outline.globals_end = outline.records.len();
        let (mut start, mut function) = (HEADER_WORDS, None);
        for (position, instruction) in words::instructions(module).enumerate() {
            let record = &mut outline.records[position];
            record.start = start as u32;
            record.op = words::opcode(instruction).unwrap_or(record.op);
            start += instruction.len();
            let (op, result) = (record.op, record.result);
            if result != 0 {
                let earlier = outline.definitions.insert(result, position);
                ensure!(earlier.is_none(), InvalidArgument, "the SPIR-V defines %{result} twice");
            }
            match op {
                Op::Function => {
                    outline.globals_end = outline.globals_end.min(position);
                    function = Some((result, position));
                }
                Op::FunctionEnd => outline.functions.extend(function.take().map(|(id, at)| (id, at..position + 1))),
                _ => outline.file(position, op, instruction),
            }
        }
        Ok(outline)
    }

    /// rspirv has checked that `instruction` has the operands that its grammar requires.
    fn file(&mut self, position: usize, op: Op, instruction: &[u32]) {
        match op {
            Op::Capability | Op::Extension | Op::MemoryModel => self.preamble.push(position),
            Op::EntryPoint => {
                self.entry_point_count += 1;
                if instruction[1] == ExecutionModel::GLCompute as u32 {
                    self.kernels
                        .insert(words::string(&instruction[3..]), EntryFunction { position, function: instruction[2] });
                }
            }
            Op::Name
            | Op::MemberName
            | Op::Decorate
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::ExecutionMode
            | Op::ExecutionModeId
            | Op::TypeForwardPointer => {
                self.notes.entry(instruction[1]).or_default().push(position);
                if op == Op::Decorate && instruction[2..] == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]
                {
                    self.workgroup_size = Some(instruction[1]);
                }
            }
            _ => {}
        }
    }
}

impl<'a> SpirvView<'a> {
    pub fn at(self, position: usize) -> Instruction<'a> {
        let Record { op, start, result_type, result, ref references } = self.outline.records[position];
        let words = &self.words[start as usize..];
        let ids = &self.outline.references[references.start as usize..references.end as usize];
        Instruction { op, result_type, result, ids, words: &words[..(words[0] >> 16) as usize] }
    }

    pub fn definition(self, id: u32) -> Option<Instruction<'a>> {
        self.outline.definitions.get(&id).map(|&position| self.at(position))
    }

    /// The definition of `id`, if it is a variable outside any function.
    pub fn global_variable(self, id: u32) -> Option<Instruction<'a>> {
        let position = self.outline.definitions.get(&id).filter(|&&position| position < self.outline.globals_end)?;
        Some(self.at(*position)).filter(|definition| definition.op == Op::Variable)
    }

    /// Whether `id` is a value inside a function.
    pub fn is_local(self, id: u32) -> bool {
        let position = self.outline.definitions.get(&id);
        position.is_some_and(|&position| position >= self.outline.globals_end && self.at(position).op != Op::Function)
    }

    /// The positions of all that is in functions.
    pub fn function_positions(self) -> Range<usize> {
        self.outline.globals_end..self.outline.records.len()
    }

    /// The definition of the type of the value `id`.
    pub fn type_of(self, id: u32) -> Option<Instruction<'a>> {
        self.definition(self.definition(id)?.result_type)
    }

    pub fn notes(self, id: u32) -> impl Iterator<Item = Instruction<'a>> {
        self.outline.notes.get(&id).into_iter().flatten().map(move |&position| self.at(position))
    }

    /// A decoration's first operand, or 0 if it has none.
    pub fn decoration(self, id: u32, decoration: Decoration) -> Option<u32> {
        self.notes(id)
            .find(|note| note.op == Op::Decorate && note.word(2) == decoration as u32)
            .map(|note| note.word(3))
    }

    /// As `decoration`, for a structure's member.
    pub fn member_decoration(self, structure: u32, member: u32, decoration: Decoration) -> Option<u32> {
        self.notes(structure)
            .find(|note| note.op == Op::MemberDecorate && note.word(2) == member && note.word(3) == decoration as u32)
            .map(|note| note.word(4))
    }

    pub fn name(self, id: u32) -> String {
        self.notes(id)
            .find(|note| note.op == Op::Name)
            .map(|note| words::string(note.words_from(2)))
            .unwrap_or_default()
    }

    pub fn kernel(self, symbol: &str) -> Result<EntryFunction> {
        let found = self.outline.kernels.get(symbol).copied();
        found.ok_or_else(|| error!(InvalidArgument, "the code has no compute entry point `{symbol}`"))
    }

    /// The positions, in order, of all that defines or annotates `roots` and what they refer to. The
    /// cost is that of the result, not of the module.
    pub fn closure(self, roots: impl IntoIterator<Item = u32>) -> Vec<usize> {
        let mut pending: Vec<u32> = roots.into_iter().collect();
        let (mut seen, mut positions) = (FastHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            let Some(&position) = self.outline.definitions.get(&id).filter(|_| seen.insert(id)) else { continue };
            let own = match self.outline.functions.get(&id) {
                Some(body) => body.clone(),
                None if position < self.outline.globals_end => position..position + 1,
                // A local value comes with its function.
                None => 0..0,
            };
            for position in own.chain(self.outline.notes.get(&id).into_iter().flatten().copied()) {
                let instruction = self.at(position);
                pending.extend(instruction.ids.iter().chain([&instruction.result_type, &instruction.result]));
                positions.push(position);
            }
        }
        positions.sort_unstable();
        positions
    }
}
