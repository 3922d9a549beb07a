//! The range of each integer in a function, and which of its loops must end.
//!
//! A variable has a range only if it never changes, or is a loop's counter. Such a loop starts by testing the
//! counter, and moves it towards the limit once in every turn.

use crate::program::wgsl::edit::Value;
use crate::program::wgsl::{operands, walk};
use naga::valid::FunctionInfo;
use naga::{BinaryOperator as Op, Binding, Block, BuiltIn, Expression, Function, Handle, Literal, LocalVariable};
use naga::{MathFunction, Module, Scalar, Statement, Type, TypeInner, UniqueArena};

#[derive(Clone, Copy)]
pub struct Range {
    pub least: i128,
    pub most: i128,
}

impl Range {
    fn of_type(ty: &TypeInner) -> Option<Self> {
        match *ty {
            TypeInner::Scalar(Scalar::U32) => Some(Self { least: 0, most: u32::MAX.into() }),
            TypeInner::Scalar(Scalar::I32) => Some(Self { least: i32::MIN.into(), most: i32::MAX.into() }),
            _ => None,
        }
    }

    fn of_literal(expression: &Expression) -> Option<Self> {
        match *expression {
            Expression::Literal(Literal::U32(value)) => Some(Self::around([value.into()])),
            Expression::Literal(Literal::I32(value)) => Some(Self::around([value.into()])),
            _ => None,
        }
    }

    fn around<const N: usize>(values: [i128; N]) -> Self {
        Self { least: values.into_iter().min().unwrap_or(0), most: values.into_iter().max().unwrap_or(0) }
    }

    /// For an operation whose extremes are at the corners.
    fn combine(self, other: Self, op: fn(i128, i128) -> i128) -> Self {
        let (a, b) = (self, other);
        Self::around([op(a.least, b.least), op(a.least, b.most), op(a.most, b.least), op(a.most, b.most)])
    }

    fn is_within(self, other: Self) -> bool {
        self.least >= other.least && self.most <= other.most
    }
}

pub struct Findings {
    /// For each expression, if it is a 32-bit integer.
    pub ranges: Vec<Option<Range>>,
    /// For each loop, in the order that they start.
    pub ending: Vec<bool>,
}

#[derive(Clone, Default)]
struct Local {
    /// How many statements store to it, or none if its address goes anywhere else.
    stores: Option<usize>,
    /// The stores that have been passed, and what it may hold after them.
    passed: usize,
    stored: Option<Range>,
    /// What it is known to hold here.
    now: Option<Range>,
}

struct Analysis<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    types: &'a UniqueArena<Type>,
    /// Only for the entry point: any function can be passed a structure of built-in values that it made itself.
    workgroup_size: Option<[u32; 3]>,
    locals: Vec<Local>,
    found: Findings,
}

pub fn of_constants(ir: &Module) -> Vec<Option<Range>> {
    ir.constants.iter().map(|(_, constant)| Range::of_literal(&ir.global_expressions[constant.init])).collect()
}

pub fn analyze(
    function: &Function,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
    constants: &[Option<Range>],
    workgroup_size: Option<[u32; 3]>,
) -> Findings {
    let found = Findings { ranges: Vec::new(), ending: Vec::new() };
    let mut analysis = Analysis { function, info, types, workgroup_size, locals: Vec::new(), found };
    for (handle, expression) in function.expressions.iter() {
        let known = match *expression {
            Expression::Constant(constant) => constants[constant.index()],
            Expression::ZeroValue(_) => Some(Range::around([0])),
            Expression::FunctionArgument(_) => analysis.built_in(handle, 0),
            _ => Range::of_literal(expression),
        };
        analysis.found.ranges.push(analysis.fit(handle, known));
    }
    analysis.find_locals();
    analysis.block(&function.body);
    analysis.found
}

/// A block's statements, with those of the plain blocks in it.
fn straight(block: &Block) -> Vec<&Statement> {
    block.iter().flat_map(|it| if let Statement::Block(inner) = it { straight(inner) } else { vec![it] }).collect()
}

impl Analysis<'_> {
    fn range(&self, value: Value) -> Option<Range> {
        self.found.ranges[value.index()]
    }

    /// A value that may have wrapped round can be anything that its type can.
    fn fit(&self, value: Value, range: Option<Range>) -> Option<Range> {
        let whole = Range::of_type(self.info[value].ty.inner_with(self.types))?;
        Some(range.filter(|range| range.is_within(whole)).unwrap_or(whole))
    }

    fn as_local(&self, pointer: Value) -> Option<Handle<LocalVariable>> {
        if let Expression::LocalVariable(local) = self.function.expressions[pointer] { Some(local) } else { None }
    }

    fn loaded_local(&self, value: Value) -> Option<Handle<LocalVariable>> {
        if let Expression::Load { pointer } = self.function.expressions[value] { self.as_local(pointer) } else { None }
    }

    fn find_locals(&mut self) {
        let start = |local: &LocalVariable| local.init.map_or(Some(Range::around([0])), |init| self.range(init));
        let locals = self.function.local_variables.iter();
        let mut locals: Vec<_> =
            locals.map(|(_, it)| Local { stores: Some(0), stored: start(it), ..Local::default() }).collect();
        let mut escaping = Vec::new();
        for (_, expression) in self.function.expressions.iter().filter(|(_, it)| !matches!(it, Expression::Load { .. }))
        {
            escaping.extend(operands::read(expression));
        }
        for statement in walk::statements(self.function) {
            match *statement {
                Statement::Store { pointer, .. } => {
                    self.as_local(pointer)
                        .inspect(|it| locals[it.index()].stores.iter_mut().for_each(|count| *count += 1));
                }
                Statement::Call { ref arguments, .. } => escaping.extend(arguments),
                _ => {}
            }
        }
        escaping
            .into_iter()
            .filter_map(|pointer| self.as_local(pointer))
            .for_each(|it| locals[it.index()].stores = None);
        locals.iter_mut().filter(|local| local.stores == Some(0)).for_each(|local| local.now = local.stored);
        self.locals = locals;
    }

    /// A component of the invocation's place in its workgroup, from an argument or from a member of one.
    fn built_in(&self, value: Value, axis: u32) -> Option<Range> {
        let argument = |value| match self.function.expressions[value] {
            Expression::FunctionArgument(position) => Some(&self.function.arguments[position as usize]),
            _ => None,
        };
        let binding = match self.function.expressions[value] {
            Expression::AccessIndex { base, index } => match &self.types[argument(base)?.ty].inner {
                TypeInner::Struct { members, .. } => &members[index as usize].binding,
                _ => return None,
            },
            _ => &argument(value)?.binding,
        };
        let count: i128 = match binding {
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)) => self.workgroup_size?[axis as usize].into(),
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)) => {
                self.workgroup_size?.map(i128::from).iter().product()
            }
            _ => return None,
        };
        Some(Range::around([0, count - 1]))
    }

    fn evaluate(&self, value: Value) -> Option<Range> {
        match self.function.expressions[value] {
            Expression::Load { pointer } => self.locals[self.as_local(pointer)?.index()].now,
            Expression::AccessIndex { base, index } => self.built_in(value, 0).or_else(|| self.built_in(base, index)),
            Expression::As { expr, .. } | Expression::Bitcast { expr, .. } => self.range(expr),
            Expression::Math { fun: MathFunction::Min, arg, arg1, .. } => {
                Some(self.range(arg)?.combine(self.range(arg1?)?, Ord::min))
            }
            Expression::Math { fun: MathFunction::Max, arg, arg1, .. } => {
                Some(self.range(arg)?.combine(self.range(arg1?)?, Ord::max))
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (self.range(left)?, self.range(right)?);
                let is_count = b.least >= 0 && b.most < 32;
                Some(match op {
                    Op::Add => a.combine(b, |a, b| a + b),
                    Op::Subtract => a.combine(b, |a, b| a - b),
                    Op::Multiply => a.combine(b, |a, b| a * b),
                    Op::Divide if b.least > 0 => a.combine(b, |a, b| a / b),
                    Op::Modulo if a.least >= 0 && b.least > 0 => Range::around([0, a.most.min(b.most - 1)]),
                    Op::And => {
                        Range::around([0, [a, b].into_iter().filter(|it| it.least >= 0).map(|it| it.most).min()?])
                    }
                    Op::ShiftLeft if is_count => a.combine(b, |a, b| a << b),
                    Op::ShiftRight if is_count => a.combine(b, |a, b| a >> b),
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Emit(ref values) => {
                values.clone().for_each(|it| self.found.ranges[it.index()] = self.fit(it, self.evaluate(it)));
            }
            Statement::Store { pointer, value } => {
                let (Some(local), value) = (self.as_local(pointer), self.range(value)) else { return };
                let local = &mut self.locals[local.index()];
                local.stored = local.stored.zip(value).map(|(a, b)| Range::around([a.least, a.most, b.least, b.most]));
                (local.passed, local.now) = (local.passed + 1, None);
            }
            Statement::Loop { ref body, ref continuing, .. } => {
                let (number, statements) = (self.found.ending.len(), straight(body));
                self.found.ending.push(false);
                let (before, rest) =
                    statements.split_at(statements.iter().take_while(|it| matches!(it, Statement::Emit(_))).count());
                before.iter().for_each(|statement| self.statement(statement));
                if let Some((counter, range)) = self.counter(before, rest, continuing) {
                    self.found.ending[number] = true;
                    self.locals[counter.index()].now = Some(range);
                }
                rest.iter().for_each(|statement| self.statement(statement));
                self.block(continuing);
            }
            _ => walk::blocks(statement).into_iter().for_each(|inner| self.block(inner)),
        }
    }

    /// A loop's counter, and its range once the test has been passed. `before` evaluates the test, which starts `body`.
    fn counter(
        &self,
        before: &[&Statement],
        body: &[&Statement],
        continuing: &Block,
    ) -> Option<(Handle<LocalVariable>, Range)> {
        let Statement::If { condition, accept, reject } = body.first()? else { return None };
        let Expression::Binary { op: test, left, right } = self.function.expressions[*condition] else { return None };
        let test = match (&straight(accept)[..], &straight(reject)[..], test) {
            ([], [Statement::Break], test) => test,
            ([Statement::Break], [], Op::GreaterEqual) => Op::Less,
            _ => return None,
        };
        let is_emitted = |value: Value, statements: &[&Statement]| {
            statements
                .iter()
                .any(|it| matches!(it, Statement::Emit(it) if it.index_range().contains(&(value.index() as u32))))
        };
        // What was loaded before the loop is not the counter's value in this turn.
        let (counter, limit) = (self.loaded_local(left).filter(|_| is_emitted(left, before))?, self.range(right)?);
        let can_skip = || {
            body.iter()
                .flat_map(|it| walk::blocks(it))
                .flat_map(walk::statements_in)
                .chain(body.iter().copied())
                .any(|it| matches!(it, Statement::Continue))
        };
        let every_turn = if continuing.is_empty() && !can_skip() { body.to_vec() } else { straight(continuing) };
        let next = every_turn.iter().find_map(|statement| match **statement {
            Statement::Store { pointer, value } if self.as_local(pointer) == Some(counter) => Some(value),
            _ => None,
        })?;
        let Expression::Binary { op: step, left: old, right: size } = self.function.expressions[next] else {
            return None;
        };
        let local = &self.locals[counter.index()];
        let is_only_change = local.stores == Some(local.passed + 1);
        let is_from_this_turn =
            self.loaded_local(old) == Some(counter) && (old == left || is_emitted(old, &every_turn));
        if !is_only_change || !is_from_this_turn {
            return None;
        }
        let (size, start) = (self.fit(size, self.evaluate(size).or(self.range(size)))?, local.stored?);
        let inside = match test {
            Op::Less | Op::LessEqual => Range { least: start.least, most: limit.most - i128::from(test == Op::Less) },
            Op::Greater | Op::GreaterEqual => {
                Range { least: limit.least + i128::from(test == Op::Greater), most: start.most }
            }
            _ => return None,
        };
        let whole = Range::of_type(self.info[left].ty.inner_with(self.types))?;
        let moves_on = match (test, step) {
            (Op::Less | Op::LessEqual, Op::Add) => size.least > 0 && inside.most + size.most <= whole.most,
            (Op::Greater | Op::GreaterEqual, Op::Subtract) => size.least > 0 && inside.least - size.most >= whole.least,
            (Op::Greater | Op::GreaterEqual, Op::Divide) => size.least > 1 && inside.least > 0,
            (Op::Greater | Op::GreaterEqual, Op::ShiftRight) => size.least > 0 && size.most < 32 && inside.least > 0,
            _ => false,
        };
        moves_on.then_some((counter, Range { most: inside.most.max(inside.least), ..inside }))
    }
}
