//! Visiting and freeing naga's statements without recursion.

use crate::program::WgslModule;
use naga::{Barrier, Block, Function, Handle, Statement};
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

/// naga has `subgroupBarrier()` order no kind of memory, which Vulkan forbids. This gives it GLSL's meaning.
pub fn order_memory_at_subgroup_barriers(ir: &mut naga::Module) {
    let mut pending: Vec<&mut Statement> = functions_mut(ir).flat_map(|function| function.body.iter_mut()).collect();
    while let Some(statement) = pending.pop() {
        match statement {
            Statement::ControlBarrier(barrier) if barrier.contains(Barrier::SUB_GROUP) => {
                *barrier |= Barrier::WORK_GROUP | Barrier::STORAGE | Barrier::TEXTURE;
            }
            Statement::Block(block) => pending.extend(block.iter_mut()),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                pending.extend(first.iter_mut().chain(second.iter_mut()))
            }
            Statement::Switch { cases, .. } => pending.extend(cases.iter_mut().flat_map(|case| case.body.iter_mut())),
            _ => {}
        }
    }
}

fn functions_mut(ir: &mut naga::Module) -> impl Iterator<Item = &mut Function> {
    let helpers = ir.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(ir.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// A chain of `else if` is a deep tree, and a program is freed on the host's stack.
impl Drop for WgslModule {
    fn drop(&mut self) {
        let functions = functions_mut(&mut self.ir);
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
