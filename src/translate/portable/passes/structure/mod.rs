//! Control flow is written anew, in the few shapes that naga reads correctly.
//!
//! Every selection has two arms of its own and a merge block. A loop's header is empty. A switch has
//! one case, and serves only as something to break out of.

mod state;
mod switches;

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Shape, Step};
use naga::FastHashMap;
use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};
use state::{Block, End, Scope, Target, Writer};

const MAX_NESTING: usize = 256;

pub fn run(m: &mut Editor) -> Result<()> {
    let (mut body, mut result_type) = (Vec::new(), 0);
    m.rewrite(|m, instruction| {
        match instruction.op() {
            Op::Function => result_type = instruction.ty(),
            Op::FunctionParameter => {}
            Op::FunctionEnd => {
                let first = body.first().map_or(0, Fields::id);
                let mut writer = Writer { m, blocks: blocks(std::mem::take(&mut body)), result_type };
                writer.m.label(first);
                writer.sequence(first, Scope::default())?;
            }
            _ => {
                body.push(instruction.clone());
                return Ok(Step::Drop);
            }
        }
        Ok(Step::Keep)
    })
}

fn blocks(body: Vec<Instruction>) -> FastHashMap<Word, Block> {
    let (mut blocks, mut label, mut code, mut merge) = (FastHashMap::default(), 0, Vec::new(), None);
    for instruction in body {
        match instruction.op() {
            Op::Label => label = instruction.id(),
            Op::LoopMerge | Op::SelectionMerge => merge = Some(instruction),
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => {
                blocks.insert(label, Block { code: std::mem::take(&mut code), merge: merge.take(), exit: instruction });
            }
            _ => code.push(instruction),
        }
    }
    blocks
}

impl Writer<'_> {
    fn take(&mut self, label: Word) -> Result<Block> {
        self.blocks.remove(&label).map_or_else(|| refuse(&format!("unstructured control flow (at %{label})")), Ok)
    }

    fn sequence(&mut self, label: Word, scope: Scope) -> Result<End> {
        self.sequence_from(None, label, scope)
    }

    /// `first` is written before anything else, even though its label would end the sequence.
    fn sequence_from(&mut self, mut first: Option<Block>, mut label: Word, mut scope: Scope) -> Result<End> {
        scope.depth += 1;
        ensure!(scope.depth <= MAX_NESTING, ResourceExhausted, "control flow nests deeper than {MAX_NESTING} levels");
        loop {
            let block = match first.take() {
                Some(block) => block,
                None if label == scope.stop => return Ok(Some(label)),
                None if scope.is_jump(label) => return Ok(self.jump(label, scope)),
                None if scope.may_fall && scope.switch.is_some_and(|it| it.has_case(label)) => return Ok(Some(label)),
                None => self.take(label)?,
            };
            match self.block(label, block, scope)? {
                Some(next) => label = next,
                None => return Ok(None),
            }
        }
    }

    fn jump(&mut self, label: Word, scope: Scope) -> End {
        let target = match scope.switch {
            _ if label == scope.next_turn.old => scope.next_turn,
            Some(switch) if label == switch.end.old => switch.end,
            Some(switch) => switch.leave_loop(self.m),
            None => scope.loop_end,
        };
        self.m.branch(target.new);
        None
    }

    /// Writes a block, or the whole construct that it heads. Gives the label that comes next.
    fn block(&mut self, label: Word, mut block: Block, scope: Scope) -> Result<End> {
        if let Some(merge) = block.merge.take_if(|merge| merge.op() == Op::LoopMerge) {
            return self.repeat(label, block, [merge.word(0), merge.word(1)], scope);
        }
        self.m.code.append(&mut block.code);
        let (exit, merge) = (block.exit, block.merge.map(|merge| merge.word(0)));
        match exit.op() {
            Op::Branch => return Ok(Some(exit.word(0))),
            Op::BranchConditional => return self.conditional(exit.word(0), [exit.word(1), exit.word(2)], merge, scope),
            Op::Switch => {
                return merge
                    .map_or_else(|| refuse("a switch with no merge block"), |end| self.switch(&exit, end, scope));
            }
            // To WGSL's eye the end of a function may now be reachable.
            Op::Unreachable if self.m.op_of(self.result_type) == Op::TypeVoid => self.m.statement(Op::Return, &[]),
            Op::Unreachable => {
                let zero = self.m.null(self.result_type);
                self.m.statement(Op::ReturnValue, &[zero]);
            }
            _ => self.m.code.push(exit),
        }
        Ok(None)
    }

    fn conditional(&mut self, condition: Word, [yes, no]: [Word; 2], merge: Option<Word>, scope: Scope) -> Result<End> {
        if let Some((end, done)) = scope.latch.filter(|(end, _)| [yes, no].contains(end)) {
            let leaves = if yes == end { condition } else { self.m.not(condition) };
            self.m.store(done, leaves);
            return Ok(Some(if yes == end { no } else { yes }));
        }
        if yes == no && merge.is_none() {
            return Ok(Some(yes));
        }
        // What follows a conditional jump needs no nesting. Skipping to a loop body's end is not written
        // as a jump, though: after a `continue`, WGSL no longer takes the loop's barriers to be uniform.
        let jumps = |&(arm, _): &(Word, Word)| arm != scope.stop && scope.is_jump(arm);
        let merge = merge.or([(yes, no), (no, yes)].into_iter().find(jumps).map(|(_, other)| other));
        let inner = merge.map_or(scope, |merge| scope.until(merge));
        let condition = if yes == no { self.m.constant(Shape::BOOL, 1) } else { condition };
        let [first, second, after] = self.m.begin_if(condition);
        let mut ends = Vec::new();
        for (new, old) in [(first, yes), (second, if yes == no { inner.stop } else { no })] {
            self.m.label(new);
            if let Some(end) = self.sequence(old, inner)? {
                self.m.branch(after);
                ends.push(end);
            }
        }
        self.m.label(after);
        match ends[..] {
            [] => self.m.statement(Op::Unreachable, &[]),
            [one, other] if one != other => return refuse("a branch into two cases of a switch"),
            _ => {}
        }
        Ok(ends.pop())
    }

    fn repeat(&mut self, label: Word, header: Block, [end, next]: [Word; 2], outer: Scope) -> Result<End> {
        let [new_header, new_next, new_end] = self.m.begin_loop();
        let blank = Scope { depth: outer.depth, ..Scope::default() };
        let (next_turn, loop_end) = (Target { old: next, new: new_next }, Target { old: end, new: new_end });
        if self.sequence_from(Some(header), label, Scope { stop: next, next_turn, loop_end, ..blank })?.is_some() {
            self.m.branch(new_next);
        }
        self.m.label(new_next);
        let (start, done) = (self.m.code.len(), self.m.fresh());
        if self.sequence(next, Scope { stop: label, latch: Some((end, done)), ..blank })?.is_none() {
            return refuse("a continue construct that does not return to its loop");
        }
        if self.m.code[start..].iter().any(|it| it.op() == Op::Store && it.word(0) == done) {
            // Some of naga's writers evaluate this condition again after the construct's stores,
            // so it must be a variable that holds the answer.
            let ty = self.m.ty(Shape::BOOL);
            self.m.declare_local(done, ty);
            let done = self.m.load(done);
            self.m.statement(Op::BranchConditional, &[done, new_end, new_header]);
        } else {
            self.m.branch(new_header);
        }
        self.m.label(new_end);
        Ok(Some(end))
    }
}
