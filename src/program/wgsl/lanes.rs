//! The lanes that WGSL names with constants, which show the subgroup size that it assumes.

use super::edit::Value;
use super::operands;
use naga::{Block, Expression, Function, GatherMode, Statement};

/// What an expression is computed from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Constants,
    Overrides,
    Anything,
}

struct Search<'a> {
    ir: &'a naga::Module,
    function: &'a Function,
    callees: &'a [Option<u64>],
    sources: Vec<Source>,
    /// For each variable that is never assigned to, its initial value. A `let` of a constant is read from such a one.
    fixed: Vec<Option<Value>>,
    highest: Option<u64>,
}

/// The highest lane that a function names, itself or in a call. `callees` has that of each earlier function.
///
/// One is left out if overrides alone decide whether it is reached, since they may stand for the subgroup's size.
pub fn highest(ir: &naga::Module, function: &Function, callees: &[Option<u64>]) -> Option<u64> {
    let mut search =
        Search { ir, function, callees, sources: Vec::new(), fixed: fixed_locals(function), highest: None };
    for (_, expression) in function.expressions.iter() {
        let operands = operands::read(expression).into_iter().map(|operand| search.sources[operand.index()]);
        search.sources.push(match expression {
            Expression::Override(_) => Source::Overrides,
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => Source::Constants,
            _ => operands.max().unwrap_or(Source::Anything),
        });
    }
    search.block(&function.body);
    search.highest
}

/// For each local variable that is only ever loaded whole, the expression that it starts as.
pub fn fixed_locals(function: &Function) -> Vec<Option<Value>> {
    let mut fixed: Vec<_> = function.local_variables.iter().map(|(_, local)| local.init).collect();
    let in_expressions = function.expressions.iter().filter(|(_, it)| !matches!(it, Expression::Load { .. }));
    let in_statements = super::walk::statements(function).flat_map(|statement| match *statement {
        Statement::Store { pointer, .. } => vec![pointer],
        Statement::Call { ref arguments, .. } => arguments.clone(),
        _ => vec![],
    });
    for pointer in in_expressions.flat_map(|(_, expression)| operands::read(expression)).chain(in_statements) {
        if let Expression::LocalVariable(local) = function.expressions[pointer] {
            fixed[local.index()] = None;
        }
    }
    fixed
}

impl Search<'_> {
    fn constant(&self, value: Value) -> Option<u64> {
        match self.function.expressions[value] {
            Expression::As { expr, .. } => self.constant(expr),
            Expression::Load { pointer } => match self.function.expressions[pointer] {
                Expression::LocalVariable(local) => self.constant(self.fixed[local.index()]?),
                _ => None,
            },
            ref other => literal_bits(self.ir, other),
        }
    }

    fn block(&mut self, block: &Block) {
        use GatherMode::{Broadcast, Shuffle, ShuffleDown, ShuffleXor};
        for statement in block {
            let named = match *statement {
                Statement::SubgroupGather {
                    mode: Broadcast(it) | Shuffle(it) | ShuffleDown(it) | ShuffleXor(it),
                    ..
                } => self.constant(it).filter(|&lane| lane < 128),
                Statement::Call { function, .. } => self.callees[function.index()],
                Statement::If { condition: choice, .. } | Statement::Switch { selector: choice, .. }
                    if self.sources[choice.index()] == Source::Overrides =>
                {
                    let mut last = super::walk::blocks(statement).into_iter().filter_map(|block| block.last());
                    if last.any(|it| matches!(it, Statement::Return { .. } | Statement::Break | Statement::Continue)) {
                        return;
                    }
                    None
                }
                _ => {
                    super::walk::blocks(statement).into_iter().for_each(|inner| self.block(inner));
                    None
                }
            };
            self.highest = self.highest.max(named);
        }
    }
}

/// The bits of a scalar expression that is a plain value.
pub fn literal_bits(ir: &naga::Module, expression: &Expression) -> Option<u64> {
    use naga::Literal;
    Some(match *expression {
        Expression::Constant(constant) => literal_bits(ir, &ir.global_expressions[ir.constants[constant].init])?,
        Expression::ZeroValue(_) => 0,
        Expression::Literal(Literal::Bool(value)) => value.into(),
        Expression::Literal(Literal::U16(value)) => value.into(),
        Expression::Literal(Literal::I16(value)) => (value as u16).into(),
        Expression::Literal(Literal::U32(value)) => value.into(),
        Expression::Literal(Literal::I32(value)) => (value as u32).into(),
        Expression::Literal(Literal::F16(value)) => value.to_bits().into(),
        Expression::Literal(Literal::F32(value)) => value.to_bits().into(),
        Expression::Literal(Literal::F64(value)) => value.to_bits(),
        _ => return None,
    })
}
