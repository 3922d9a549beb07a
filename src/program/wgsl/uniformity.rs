//! Finds barriers that only some of a workgroup's invocations may reach. The standard rejects them, and naga does not.
//!
//! This is simpler than the standard's analysis: a variable varies everywhere if it varies anywhere.

use super::edit::Value;
use super::operands;
use naga::{AddressSpace, Barrier, Binding, Block, BuiltIn, Expression, Function, Module, Span, Statement, TypeInner};

/// What a value depends on: [`VARIES`], and a bit for each of its function's first arguments.
type Causes = u64;
/// Something that differs between invocations.
const VARIES: Causes = 1;
/// Each round follows values once more round every loop. A longer chain than this goes unnoticed.
const ROUNDS: usize = 4;

fn of_argument(position: usize) -> Causes {
    2u64.checked_shl(position as u32).unwrap_or(0)
}

#[derive(Clone, Default)]
struct Summary {
    result: Causes,
    /// One of its barriers, and what decides whether they are reached.
    barrier: Option<Span>,
    reaching: Causes,
    /// A barrier that is reached by a choice that varies.
    divergent: Option<Span>,
}

/// What decides whether statements leave their function, and their loop or switch.
#[derive(Clone, Copy, Default)]
struct Exits {
    returns: Causes,
    breaks: Causes,
    continues: Causes,
}

struct Analysis<'a> {
    ir: &'a Module,
    callees: &'a [Summary],
    function: &'a Function,
    values: Vec<Causes>,
    locals: Vec<Causes>,
    /// What decides whether each loop goes round again, in the order that they are met.
    loops: Vec<Causes>,
    loops_met: usize,
    summary: Summary,
}

/// At most one for each kernel. Must run on the large stack.
pub fn divergent_barriers(ir: &Module) -> Vec<Span> {
    let mut callees = Vec::new();
    for (_, function) in ir.functions.iter() {
        callees.push(summarize(ir, &callees, function, false));
    }
    ir.entry_points.iter().filter_map(|entry| summarize(ir, &callees, &entry.function, true).divergent).collect()
}

fn summarize(ir: &Module, callees: &[Summary], function: &Function, is_entry_point: bool) -> Summary {
    let (locals, summary) = (vec![0; function.local_variables.len()], Summary::default());
    let values = function.expressions.iter().map(|(_, expression)| match *expression {
        Expression::FunctionArgument(position) if is_entry_point => {
            function.arguments[position as usize].binding.as_ref().map_or(0, of_built_in)
        }
        Expression::FunctionArgument(position) => of_argument(position as usize),
        Expression::AtomicResult { .. }
        | Expression::SubgroupBallotResult
        | Expression::SubgroupOperationResult { .. } => VARIES,
        _ => 0,
    });
    let values = values.collect();
    let mut analysis = Analysis { ir, callees, function, values, locals, loops: Vec::new(), loops_met: 0, summary };
    for _ in 0..ROUNDS {
        analysis.loops_met = 0;
        analysis.block(&function.body, 0, &mut Exits::default());
    }
    analysis.summary
}

fn of_built_in(binding: &Binding) -> Causes {
    use BuiltIn::{NumSubgroups, NumWorkGroups, SubgroupSize, WorkGroupId};
    if matches!(binding, Binding::BuiltIn(NumSubgroups | NumWorkGroups | SubgroupSize | WorkGroupId)) {
        0
    } else {
        VARIES
    }
}

impl Analysis<'_> {
    fn root(&self, mut pointer: Value) -> &Expression {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[pointer]
        {
            pointer = base;
        }
        &self.function.expressions[pointer]
    }

    fn evaluate(&self, expression: &Expression) -> Causes {
        let own = match *expression {
            Expression::Load { pointer } => match *self.root(pointer) {
                Expression::LocalVariable(local) => self.locals[local.index()],
                Expression::GlobalVariable(global) => match self.ir.global_variables[global].space {
                    AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE) => VARIES,
                    AddressSpace::WorkGroup | AddressSpace::Private => VARIES,
                    _ => 0,
                },
                _ => 0,
            },
            // One of a kernel's built-in values, in a structure.
            Expression::AccessIndex { base, index } => self.of_member(base, index),
            _ => 0,
        };
        operands::read(expression).into_iter().fold(own, |all, operand| all | self.values[operand.index()])
    }

    fn of_member(&self, base: Value, index: u32) -> Causes {
        let Expression::FunctionArgument(position) = self.function.expressions[base] else { return 0 };
        match &self.ir.types[self.function.arguments[position as usize].ty].inner {
            TypeInner::Struct { members, .. } => members[index as usize].binding.as_ref().map_or(0, of_built_in),
            _ => 0,
        }
    }

    fn meet_barrier(&mut self, span: Span, control: Causes) {
        self.summary.barrier.get_or_insert(span);
        self.summary.reaching |= control;
        self.summary.divergent = self.summary.divergent.or((control & VARIES != 0).then_some(span));
    }

    /// `entered` is what decides whether the block is entered.
    fn block(&mut self, block: &Block, entered: Causes, exits: &mut Exits) {
        for (statement, &span) in block.span_iter() {
            let control = entered | exits.returns | exits.breaks | exits.continues;
            match *statement {
                Statement::Emit(ref range) => {
                    range
                        .clone()
                        .for_each(|it| self.values[it.index()] = self.evaluate(&self.function.expressions[it]));
                }
                Statement::Store { pointer, value } => {
                    if let Expression::LocalVariable(local) = *self.root(pointer) {
                        self.locals[local.index()] |=
                            control | self.values[pointer.index()] | self.values[value.index()];
                    }
                }
                Statement::Break => return exits.breaks |= control,
                Statement::Continue => return exits.continues |= control,
                Statement::Return { value } => {
                    exits.returns |= control;
                    self.summary.result |= control | value.map_or(0, |value| self.values[value.index()]);
                    return;
                }
                Statement::ControlBarrier(Barrier::SUB_GROUP) => {}
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => {
                    self.meet_barrier(span, control)
                }
                Statement::Block(ref inner) => self.block(inner, control, exits),
                Statement::If { condition, ref accept, ref reject } => {
                    self.branches([accept, reject], control | self.values[condition.index()], exits);
                }
                Statement::Switch { selector, ref cases } => {
                    let outer = exits.breaks;
                    self.branches(cases.iter().map(|case| &case.body), control | self.values[selector.index()], exits);
                    exits.breaks = outer;
                }
                Statement::Loop { ref body, ref continuing, break_if } => {
                    let (index, mut inner) = (self.loops_met, Exits::default());
                    self.loops_met += 1;
                    self.loops.resize(self.loops.len().max(index + 1), 0);
                    self.block(body, control | self.loops[index], &mut inner);
                    self.block(continuing, control | self.loops[index], &mut inner);
                    let last_test = break_if.map_or(0, |condition| self.values[condition.index()]);
                    self.loops[index] |= inner.returns | inner.breaks | inner.continues | last_test;
                    exits.returns |= inner.returns;
                }
                Statement::Call { function, ref arguments, result } => {
                    let callee = &self.callees[function.index()];
                    let in_caller = |causes: Causes| {
                        let used = arguments.iter().enumerate().filter(|(at, _)| causes & of_argument(*at) != 0);
                        used.fold(causes & VARIES, |all, (_, argument)| all | self.values[argument.index()])
                    };
                    let (returned, reaching) = (in_caller(callee.result), in_caller(callee.reaching));
                    result.into_iter().for_each(|result| self.values[result.index()] = returned);
                    callee
                        .divergent
                        .or(callee.barrier)
                        .into_iter()
                        .for_each(|it| self.meet_barrier(it, control | reaching));
                }
                _ => {}
            }
        }
    }

    fn branches<'b>(&mut self, blocks: impl IntoIterator<Item = &'b Block>, control: Causes, exits: &mut Exits) {
        for block in blocks {
            let mut own = Exits::default();
            self.block(block, control, &mut own);
            exits.returns |= own.returns;
            exits.breaks |= own.breaks;
            exits.continues |= own.continues;
        }
    }
}
