//! What is known while control flow is written anew.

use crate::translate::portable::editor::{Editor, Shape};
use naga::{FastHashMap, FastIndexMap};
use rspirv::dr::Instruction;
use rspirv::spirv::Word;
use std::cell::OnceCell;

pub struct Block {
    pub code: Vec<Instruction>,
    pub merge: Option<Instruction>,
    pub exit: Instruction,
}

/// A label of the original code, and the new one that stands for it.
#[derive(Clone, Copy, Default)]
pub struct Target {
    pub old: Word,
    pub new: Word,
}

/// Where the code being written can go. A label of 0 is nowhere.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// Reaching this label ends the sequence.
    pub stop: Word,
    pub next_turn: Target,
    pub loop_end: Target,
    /// The innermost switch, if it is inside the innermost loop.
    pub switch: Option<&'a Switch>,
    /// Whether the start of another case ends the sequence too.
    pub may_fall: bool,
    /// In a continue construct: the loop's merge block, and the variable that says whether to go there.
    pub latch: Option<(Word, Word)>,
    pub depth: usize,
}

/// The label at which a sequence stopped, leaving its last block open. None if it jumped away.
pub type End = Option<Word>;

pub struct Writer<'a> {
    pub m: &'a mut Editor,
    /// Those that are not written yet.
    pub blocks: FastHashMap<Word, Block>,
    pub result_type: Word,
}

impl Scope<'_> {
    pub fn is_jump(&self, label: Word) -> bool {
        label == self.next_turn.old || label == self.loop_end.old || self.switch.is_some_and(|it| it.end.old == label)
    }

    pub fn until(self, stop: Word) -> Self {
        Self { stop, may_fall: false, ..self }
    }
}

pub struct Switch {
    pub end: Target,
    /// The selector's values for each target.
    pub cases: FastIndexMap<Word, Vec<u64>>,
    /// The variable that asks for the enclosing loop to be left.
    pub leaving: OnceCell<Word>,
}

impl Switch {
    pub fn has_case(&self, label: Word) -> bool {
        self.cases.contains_key(&label)
    }

    /// Gives the place to branch to.
    pub fn leave_loop(&self, m: &mut Editor) -> Target {
        let yes = m.constant(Shape::BOOL, 1);
        let leaving = *self.leaving.get_or_init(|| m.local(m.type_of(yes)));
        m.store(leaving, yes);
        self.end
    }
}
