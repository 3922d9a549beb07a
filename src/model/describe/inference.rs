//! Finds a function's types, and the parameters that it needs, in its code.
//!
//! A model from ONNX has no declaration, but its code asserts each argument's type and creates each result
//! with one. Constants are followed through the code, without running it, to the calls that do so.

use super::demands::Demands;
use super::types::TensorType;
use crate::hal::shape::MAX_RANK;
use crate::model::bytecode::Module;
use crate::model::bytecode::instruction::*;
use crate::model::parameters::spans;
use crate::model::tensor::ElementType;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

/// Calls deeper than this are taken to give anything.
const DEPTH: usize = 16;
/// The work allowed, in registers copied and instructions visited. When it runs out, what is left is unknown.
const LEAST_BUDGET: usize = 1 << 22;
const BUDGET_PER_INSTRUCTION: usize = 128;

/// What a value is on every path to a place in the code.
#[derive(Clone, Default, PartialEq)]
pub enum Fact {
    #[default]
    Unknown,
    Number(u64),
    Null,
    Segment(usize),
    /// The exported function's argument at this position.
    Argument(usize),
    Tensor(Rc<TensorType>),
}

#[derive(Clone)]
struct Frame {
    words: Vec<Option<u32>>,
    references: Vec<Fact>,
}

pub struct Inference<'a> {
    module: &'a Module,
    segments: &'a [&'a [u8]],
    budget: usize,
    /// By argument, for the function in hand.
    pub asserted: HashMap<usize, TensorType>,
    /// By scope and key: how many bytes are reached, if that is known.
    pub parameters: BTreeMap<(Rc<str>, String), Option<usize>>,
    /// The segments that are given as executables, each with the segment that names its format.
    pub executables: BTreeSet<[usize; 2]>,
    pub demands: Demands,
    /// The segments of each table of parameters that has been read.
    tables_read: HashSet<[Option<usize>; 4]>,
}

impl Fact {
    fn common(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Tensor(ours), Self::Tensor(theirs)) => Self::Tensor(ours.common(theirs).into()),
            _ => Self::Unknown,
        }
    }

    fn number(&self) -> Option<u64> {
        if let Self::Number(bits) = self { Some(*bits) } else { None }
    }

    fn segment(&self) -> Option<usize> {
        if let Self::Segment(index) = self { Some(*index) } else { None }
    }
}

impl Frame {
    fn get(&self, register: Register) -> Fact {
        let Register::Number(NumberRegister { wide, .. }) = register else {
            return self.references[register.index()].clone();
        };
        let words = &self.words[register.index()..];
        let halves = words[0].zip(if wide { words[1] } else { Some(0) });
        halves.map_or(Fact::Unknown, |(low, high)| Fact::Number(u64::from(low) | u64::from(high) << 32))
    }

    fn set(&mut self, register: Register, fact: Fact) {
        let Register::Number(NumberRegister { wide, .. }) = register else {
            return self.references[register.index()] = fact;
        };
        for (half, word) in self.words[register.index()..][..1 + usize::from(wide)].iter_mut().enumerate() {
            *word = fact.number().map(|bits| (bits >> (32 * half)) as u32);
        }
    }

    /// Keeps only what `other` agrees with, and says whether that lost anything.
    fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (ours, theirs) in self.words.iter_mut().zip(&other.words) {
            has_changed |= ours.take_if(|ours| Some(*ours) != *theirs).is_some();
        }
        for (ours, theirs) in self.references.iter_mut().zip(&other.references) {
            let common = ours.common(theirs);
            has_changed |= std::mem::replace(ours, common) != *ours;
        }
        has_changed
    }
}

impl<'a> Inference<'a> {
    pub fn new(module: &'a Module, segments: &'a [&'a [u8]]) -> Self {
        let instructions: usize = module.functions.iter().map(|function| function.code.len()).sum();
        Self {
            module,
            segments,
            budget: LEAST_BUDGET + BUDGET_PER_INSTRUCTION * instructions,
            asserted: HashMap::new(),
            parameters: BTreeMap::new(),
            executables: BTreeSet::new(),
            demands: Demands::default(),
            tables_read: HashSet::new(),
        }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(work);
        (self.budget > 0).then_some(())
    }

    /// An exported function's results. `asserted` then has its arguments' types.
    pub fn export(&mut self, function: usize) -> Vec<Fact> {
        self.asserted.clear();
        let arguments = (0..self.module.functions[function].arguments.len()).map(Fact::Argument).collect();
        self.function(function, arguments, 0).unwrap_or_else(|| {
            // What was found in a loop's first turn need not hold for the rest.
            self.asserted.clear();
            Vec::new()
        })
    }

    /// None if the budget runs out.
    fn function(&mut self, index: usize, arguments: Vec<Fact>, depth: usize) -> Option<Vec<Fact>> {
        let Function { arguments: registers, code, word_count, reference_count } = &self.module.functions[index];
        let frame_size = word_count + reference_count;
        let mut entry = Frame { words: vec![None; *word_count], references: vec![Fact::Unknown; *reference_count] };
        registers.iter().zip(arguments).for_each(|(&register, fact)| entry.set(register, fact));
        let (mut blocks, mut pending) = (HashMap::from([(0, entry)]), BTreeSet::from([0]));
        let mut returned: Option<Vec<Fact>> = None;
        while let Some(start) = pending.pop_first() {
            self.spend(frame_size)?;
            let mut frame = blocks[&start].clone();
            for instruction in &code[start..] {
                match instruction {
                    Instruction::Branch { edges, .. } => {
                        for Edge { target, copies } in edges {
                            self.spend(1 + frame_size + copies.len())?;
                            let mut after = frame.clone();
                            copies.iter().for_each(|&(from, to)| after.set(to, after.get(from)));
                            if blocks.get_mut(target).is_none_or(|known| known.merge(&after)) {
                                blocks.entry(*target).or_insert(after);
                                pending.insert(*target);
                            }
                        }
                    }
                    Instruction::Return(registers) => {
                        self.spend(registers.len())?;
                        let facts = registers.iter().map(|&register| frame.get(register));
                        returned = Some(match returned {
                            Some(earlier) => facts.zip(earlier).map(|(fact, earlier)| fact.common(&earlier)).collect(),
                            None => facts.collect(),
                        });
                    }
                    Instruction::Fail { .. } => {}
                    other => {
                        self.step(other, &mut frame, depth)?;
                        continue;
                    }
                }
                break;
            }
        }
        Some(returned.unwrap_or_default())
    }

    fn step(&mut self, instruction: &Instruction, frame: &mut Frame, depth: usize) -> Option<()> {
        self.spend(1)?;
        match *instruction {
            Instruction::Constant { bits, result } => frame.set(result.into(), Fact::Number(bits)),
            Instruction::Compute { apply, operands, result } => {
                let bits = match operands.map(|operand| frame.get(operand.into()).number()) {
                    [Some(a), Some(b), Some(c)] => apply([a, b, c]),
                    _ => None,
                };
                frame.set(result.into(), bits.map_or(Fact::Unknown, Fact::Number));
            }
            Instruction::Segment { index, result } => frame.set(result.into(), Fact::Segment(index)),
            Instruction::Clear(ref registers) => {
                self.spend(registers.len())?;
                registers.iter().for_each(|&register| frame.set(register.into(), Fact::Null));
            }
            Instruction::Cast { source, result, .. } => frame.set(result.into(), frame.get(source.into())),
            Instruction::Call(ref call) => {
                self.spend(call.arguments.len() + call.results.len())?;
                let arguments: Vec<_> = call.arguments.iter().map(|&register| frame.get(register)).collect();
                let mut results = match call.callee {
                    Callee::Import(import) => {
                        let numbers: Vec<_> = arguments.iter().map(Fact::number).collect();
                        self.demands.note(&self.module.imports[import].name, &numbers, &call.tuple_counts);
                        self.import(import, &arguments).into_iter().collect()
                    }
                    Callee::Function(function) if depth < DEPTH => self.function(function, arguments, depth + 1)?,
                    Callee::Function(_) => Vec::new(),
                }
                .into_iter();
                call.results.iter().for_each(|&register| frame.set(register, results.next().unwrap_or_default()));
            }
            ref other => other.result().into_iter().for_each(|register| frame.set(register, Fact::Unknown)),
        }
        Some(())
    }

    /// Notes what a call tells, and gives its result if that is known.
    fn import(&mut self, import: usize, arguments: &[Fact]) -> Option<Fact> {
        let tensor = |element: &Fact, dims: &[Fact]| TensorType {
            element: element.number().map(|code| ElementType::from_code(code as u32)),
            shape: (dims.len() <= MAX_RANK)
                .then(|| dims.iter().map(|dim| dim.number().map(|it| it as usize)).collect()),
        };
        match (&*self.module.imports[import].name, arguments) {
            ("hal.buffer_view.create", [_, _, _, element, _, dims @ ..]) => {
                return Some(Fact::Tensor(tensor(element, dims).into()));
            }
            ("hal.buffer_view.assert", [Fact::Argument(position), _, element, _, dims @ ..]) => {
                let found = tensor(element, dims);
                self.asserted.entry(*position).and_modify(|known| *known = known.common(&found)).or_insert(found);
            }
            ("hal.executable.create" | "hal.executable.create2", _) => {
                let mut segments = arguments.iter().filter_map(Fact::segment);
                let (format, executable) = (segments.next()?, segments.next()?);
                self.executables.insert([executable, format]);
            }
            ("io_parameters.load" | "io_parameters.gather", [_, _, _, _, scope, .., table, text, spans])
            | ("io_parameters.scatter", [_, _, _, _, _, scope, table, text, spans]) => {
                self.note_parameters([scope, table, text, spans]);
            }
            _ => {}
        }
        None
    }

    fn note_parameters(&mut self, facts: [&Fact; 4]) -> Option<()> {
        let indices = facts.map(Fact::segment);
        self.tables_read.insert(indices).then_some(())?;
        let [scope, table, text, spans] = indices.map(|index| index.map(|index| self.segments[index]));
        let scope = if *facts[0] == Fact::Null { &[][..] } else { scope? };
        let keys = spans::keys(table?, text?).ok()?;
        self.spend(keys.iter().map(|key| 1 + (scope.len() + key.len()) / 8).sum())?;
        let spans = spans.and_then(|spans| spans::read(table?, text?, spans).ok()).unwrap_or_default();
        let scope: Rc<str> = String::from_utf8_lossy(scope).into();
        for (index, key) in keys.into_iter().enumerate() {
            let end = spans.get(index).map(|span| span.parameter_offset.saturating_add(span.length));
            let known = self.parameters.entry((scope.clone(), key)).or_insert(end);
            *known = known.zip(end).map(|(known, end)| known.max(end));
        }
        Some(())
    }
}
