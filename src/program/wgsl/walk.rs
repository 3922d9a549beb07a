//! Visiting and freeing naga's statements without recursion.

use crate::program::WgslModule;
use naga::{Block, Function, Handle, Statement};
use std::collections::BTreeSet;

/// Every statement of a function, in no particular order.
pub fn statements(function: &Function) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<&Statement> = function.body.iter().collect();
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        match statement {
            Statement::Block(block) => pending.extend(block),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => pending.extend(first.iter().chain(second)),
            Statement::Switch { cases, .. } => pending.extend(cases.iter().flat_map(|case| &case.body)),
            _ => {}
        }
        Some(statement)
    })
}

pub fn calls(function: &Function) -> impl Iterator<Item = Handle<Function>> {
    statements(function).filter_map(|statement| match statement {
        Statement::Call { function, .. } => Some(*function),
        _ => None,
    })
}

/// The functions that `root` calls, directly or not.
pub fn call_tree(ir: &naga::Module, root: &Function) -> BTreeSet<Handle<Function>> {
    let (mut pending, mut reached): (Vec<_>, _) = (calls(root).collect(), BTreeSet::new());
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            pending.extend(calls(&ir.functions[function]));
        }
    }
    reached
}

/// A chain of `else if` is a deep tree, and a program is freed on the host's stack.
impl Drop for WgslModule {
    fn drop(&mut self) {
        let helpers = self.ir.functions.iter_mut().map(|(_, function)| function);
        let functions = helpers.chain(self.ir.entry_points.iter_mut().map(|entry| &mut entry.function));
        let mut pending: Vec<Block> = functions.map(|function| std::mem::take(&mut function.body)).collect();
        while let Some(block) = pending.pop() {
            for (statement, _) in block.span_into_iter() {
                match statement {
                    Statement::Block(block) => pending.push(block),
                    Statement::If { accept: first, reject: second, .. }
                    | Statement::Loop { body: first, continuing: second, .. } => pending.extend([first, second]),
                    Statement::Switch { cases, .. } => pending.extend(cases.into_iter().map(|case| case.body)),
                    _ => {}
                }
            }
        }
    }
}
