//! Visiting and freeing naga's statements.

use crate::program::WgslModule;
use naga::{Block, Function, Handle, Span, Statement};
use std::collections::BTreeSet;

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            vec![first, second]
        }
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            vec![first, second]
        }
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Every statement of a function, in no particular order.
pub fn statements(function: &Function) -> impl Iterator<Item = &Statement> {
    statements_in(&function.body)
}

pub fn statements_in(block: &Block) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<&Statement> = block.iter().collect();
    std::iter::from_fn(move || {
        pending.pop().inspect(|statement| pending.extend(blocks(statement).into_iter().flatten()))
    })
}

/// Visits each statement in order, before those inside it. Must run on the large stack.
pub fn visit_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        blocks_mut(statement).into_iter().for_each(|inner| visit_mut(inner, visit));
    }
}

/// Has `replace` add what stands for each statement to its block, after those inside it. Must run on the large stack.
pub fn replace_statements(block: &mut Block, replace: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        blocks_mut(&mut statement).into_iter().for_each(|inner| replace_statements(inner, replace));
        replace(statement, span, block);
    }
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

pub fn functions(ir: &naga::Module) -> impl Iterator<Item = &Function> {
    ir.functions.iter().map(|(_, function)| function).chain(ir.entry_points.iter().map(|entry| &entry.function))
}

pub fn functions_mut(ir: &mut naga::Module) -> impl Iterator<Item = &mut Function> {
    let helpers = ir.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(ir.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// A chain of `else if` is a deep tree, and a program is freed on the host's stack.
impl Drop for WgslModule {
    fn drop(&mut self) {
        let functions = functions_mut(&mut self.ir);
        let mut pending: Vec<Block> = functions.map(|function| std::mem::take(&mut function.body)).collect();
        while let Some(mut block) = pending.pop() {
            pending.extend(block.iter_mut().flat_map(blocks_mut).map(std::mem::take));
        }
    }
}
