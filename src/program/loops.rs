//! The constants that a kernel's loops count up to. Steps and starting values are not looked at.

use super::spirv::SpirvView;
use super::{EntryPoint, Module, Program};
use naga::{BinaryOperator, Expression, Handle, Statement};
use rspirv::spirv::Op;

/// How many sums deep a bound is looked for.
const DEPTH: u32 = 4;

impl Program {
    /// The largest constant that ends one of a kernel's loops, or 0.
    pub(crate) fn largest_loop_bound(&self, entry: &EntryPoint) -> u64 {
        match self.modules.get(entry.module) {
            Some(Module::Wgsl(module)) => {
                let kernels = module.ir.entry_points.iter().filter(|it| it.name == entry.symbol).map(|it| &it.function);
                let functions = kernels.chain(module.ir.functions.iter().map(|(_, function)| function));
                functions.map(|function| in_wgsl(&module.ir, function)).max().unwrap_or(0)
            }
            Some(Module::Spirv(_)) => self.spirv(entry.module).map_or(0, |code| in_spirv(code, &entry.symbol)),
            None => 0,
        }
    }
}

fn in_spirv(code: SpirvView, symbol: &str) -> u64 {
    let (mut exits, mut largest) = (naga::FastHashSet::default(), 0);
    for position in code.closure(code.kernel(symbol).map(|kernel| kernel.function)) {
        let it = code.at(position);
        if it.op == Op::LoopMerge {
            exits.insert(it.word(1));
        } else if it.op == Op::BranchConditional && (exits.contains(&it.word(2)) || exits.contains(&it.word(3))) {
            largest = largest.max(spirv_bound(code, it.word(1), DEPTH));
        }
    }
    largest
}

fn spirv_bound(code: SpirvView, id: u32, depth: u32) -> u64 {
    let Some(value) = code.definition(id).filter(|_| depth > 0) else { return 0 };
    let is_comparison = (Op::UGreaterThan as u32..=Op::SLessThanEqual as u32).contains(&(value.op as u32));
    match value.op {
        Op::Constant | Op::SpecConstant => value.word(3).cast_signed().try_into().unwrap_or(0),
        op if op == Op::IAdd || is_comparison => value.ids.iter().map(|&id| spirv_bound(code, id, depth - 1)).sum(),
        _ => 0,
    }
}

fn in_wgsl(ir: &naga::Module, function: &naga::Function) -> u64 {
    let (mut blocks, mut largest) = (vec![&function.body], 0);
    let breaks = |block: &naga::Block| matches!(block[..], [Statement::Break]);
    while let Some(block) = blocks.pop() {
        for statement in block {
            let exit = match statement {
                Statement::Loop { body, continuing, break_if } => {
                    blocks.extend([body, continuing]);
                    *break_if
                }
                Statement::If { condition, accept, reject } => {
                    blocks.extend([accept, reject]);
                    (breaks(accept) || breaks(reject)).then_some(*condition)
                }
                Statement::Block(inner) => {
                    blocks.push(inner);
                    None
                }
                _ => None,
            };
            largest = largest.max(exit.map_or(0, |condition| wgsl_bound(ir, function, condition, DEPTH)));
        }
    }
    largest
}

fn wgsl_bound(ir: &naga::Module, function: &naga::Function, value: Handle<Expression>, depth: u32) -> u64 {
    use BinaryOperator::*;
    match function.expressions[value] {
        Expression::Binary { op: Add | Less | LessEqual | Greater | GreaterEqual, left, right } if depth > 0 => {
            [left, right].iter().map(|&side| wgsl_bound(ir, function, side, depth - 1)).sum()
        }
        Expression::Constant(constant) => positive_integer(&ir.global_expressions[ir.constants[constant].init]),
        ref other => positive_integer(other),
    }
}

fn positive_integer(expression: &Expression) -> u64 {
    match *expression {
        Expression::Literal(naga::Literal::U32(value)) => value.cast_signed().try_into().unwrap_or(0),
        Expression::Literal(naga::Literal::I32(value)) => value.try_into().unwrap_or(0),
        _ => 0,
    }
}
