//! A switch becomes a row of `if`s inside a switch with one case.
//!
//! naga takes a branch out of the enclosing loop for one out of the switch, loses a default that
//! shares a case's block, reads only 32-bit cases, and has no WGSL for falling through.

use super::refuse;
use super::state::{End, Scope, Switch, Target, Writer};
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Shape, literal};
use naga::{FastHashMap, FastHashSet, FastIndexMap};
use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};
use std::cell::OnceCell;

impl Writer<'_> {
    pub(super) fn switch(&mut self, exit: &Instruction, end: Word, outer: Scope) -> Result<End> {
        let (selector, default) = (exit.word(0), exit.word(1));
        let mut cases = FastIndexMap::<Word, Vec<u64>>::default();
        for [value, target] in exit.operands[2..].as_chunks().0 {
            cases.entry(target.unwrap_id_ref()).or_default().push(literal(value));
        }
        cases.entry(default).or_default();
        let switch = Switch { end: Target { old: end, new: self.m.fresh() }, cases, leaving: OnceCell::new() };
        let scope = Scope { stop: 0, switch: Some(&switch), may_fall: true, ..outer };

        let mut bodies = FastHashMap::default();
        for &label in switch.cases.keys() {
            let start = self.m.code.len();
            let first = if scope.is_jump(label) { None } else { Some(self.take(label)?) };
            let falls_into = self.sequence_from(first, label, scope)?;
            bodies.insert(label, (self.m.code.split_off(start), falls_into));
        }

        let m = &mut *self.m;
        let (no, only_case, zero) = (m.constant(Shape::BOOL, 0), m.fresh(), m.word(0));
        switch.leaving.get().into_iter().for_each(|&leaving| m.store(leaving, no));
        m.selection_merge(switch.end.new);
        m.statement(Op::Switch, &[zero, only_case]);
        m.label(only_case);
        let fallen_into: FastHashSet<_> = bodies.values().filter_map(|&(_, next)| next).collect();
        for &head in switch.cases.keys().filter(|&label| !fallen_into.contains(label)) {
            let (mut next, mut taken) = (Some(head), None);
            while let Some(label) = next {
                let Some((body, falls_into)) = bodies.remove(&label) else {
                    return refuse("two cases that fall into one");
                };
                let own = if label == default {
                    let others = switch.cases.iter().filter(|&(&other, _)| other != label).flat_map(|(_, it)| it);
                    let other = is_any(m, selector, others);
                    m.not(other)
                } else {
                    is_any(m, selector, &switch.cases[&label])
                };
                let condition = taken.map_or(own, |earlier| m.binary(Op::LogicalOr, earlier, own));
                guard(m, condition, |m| {
                    m.code.extend(body);
                    falls_into.is_some()
                });
                (next, taken) = (falls_into, Some(condition));
            }
        }
        if !bodies.is_empty() {
            return refuse("cases that fall into each other");
        }
        m.branch(switch.end.new);
        m.label(switch.end.new);
        if let Some(&leaving) = switch.leaving.get() {
            let leaving = m.load(leaving);
            guard(m, leaving, |m| {
                let target = outer.switch.map_or(outer.loop_end, |switch| switch.leave_loop(m));
                m.branch(target.new);
                false
            });
        }
        Ok(Some(end))
    }
}

fn is_any<'a>(m: &mut Editor, selector: Word, values: impl IntoIterator<Item = &'a u64>) -> Word {
    let tests: Vec<_> = values.into_iter().map(|&value| m.compare_with(Op::IEqual, selector, value)).collect();
    let any = tests.into_iter().reduce(|any, test| m.binary(Op::LogicalOr, any, test));
    any.unwrap_or_else(|| m.constant(Shape::BOOL, 0))
}

/// An `if` with one arm. `body` says whether it left its last block open.
fn guard(m: &mut Editor, condition: Word, body: impl FnOnce(&mut Editor) -> bool) {
    let [yes, no, after] = m.begin_if(condition);
    m.label(yes);
    if body(m) {
        m.branch(after);
    }
    m.label(no);
    m.branch(after);
    m.label(after);
}
