//! Adding to naga's functions, whose expressions must come after their operands and be covered by an `Emit`.

pub use super::operands::Value;
use super::{operands, walk};
use naga::{Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Span, Statement};
use naga::{Type, TypeInner, UniqueArena};

pub fn insert_type(types: &mut UniqueArena<Type>, inner: TypeInner) -> Handle<Type> {
    types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// New expressions and statements for a function.
pub struct Emitter<'a> {
    pub expressions: &'a mut Arena<Expression>,
    locals: &'a mut Arena<LocalVariable>,
    span: Span,
    /// The statements so far, with those that evaluate the expressions.
    pub block: Block,
}

impl<'a> Emitter<'a> {
    pub fn new(function: &'a mut Function) -> Self {
        let Function { expressions, local_variables: locals, .. } = function;
        Self { expressions, locals, span: Span::UNDEFINED, block: Block::new() }
    }

    pub fn add(&mut self, expression: Expression) -> Value {
        let is_emitted = !expression.needs_pre_emit();
        let value = self.expressions.append(expression, self.span);
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, self.span);
    }

    pub fn number(&mut self, value: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(value)))
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn with_number(&mut self, left: Value, op: BinaryOperator, right: u32) -> Value {
        let right = self.number(right);
        self.binary(left, op, right)
    }

    pub fn math(&mut self, fun: naga::MathFunction, arg: Value, arg1: Option<Value>) -> Value {
        self.add(Expression::Math { fun, arg, arg1, arg2: None, arg3: None })
    }

    /// A member or an element, or a pointer to one.
    pub fn part(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    /// A pointer to a new variable.
    pub fn variable(&mut self, ty: Handle<Type>) -> Value {
        let local = self.locals.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
        self.add(Expression::LocalVariable(local))
    }

    /// The statements that `fill` adds, as a block of their own.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        fill(self);
        std::mem::replace(&mut self.block, outer)
    }

    pub fn break_if(&mut self, condition: Value) {
        let accept = Block::from_vec(vec![Statement::Break]);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    /// `for (var i = start; i < end; i += step) { body(i) }`. `counter` is the type `u32`.
    pub fn count(
        &mut self,
        counter: Handle<Type>,
        start: Value,
        [end, step]: [u32; 2],
        body: impl FnOnce(&mut Self, Value),
    ) {
        let (pointer, mut next) = (self.variable(counter), start);
        self.push(Statement::Store { pointer, value: start });
        let body = self.nested(|code| {
            let index = code.add(Expression::Load { pointer });
            let is_done = code.with_number(index, BinaryOperator::GreaterEqual, end);
            code.break_if(is_done);
            body(code, index);
            next = index;
        });
        let continuing = self.nested(|code| {
            let value = code.with_number(next, BinaryOperator::Add, step);
            code.push(Statement::Store { pointer, value });
        });
        self.push(Statement::Loop { body, continuing, break_if: None });
    }
}

/// Copies a function's expressions through `replace`, which is given each one's old handle, and the expression with
/// its operands' new ones. It may add other expressions first, and returns the one that takes the old one's place.
pub fn rebuild(function: &mut Function, mut replace: impl FnMut(Value, Expression, &mut Emitter) -> Value) {
    let mut old = function.expressions.take();
    let (mut code, mut prologue) = (Emitter::new(function), Block::new());
    // For each old expression, its new handle and the statements that evaluate it.
    let (mut values, mut emits) = (Vec::new(), Vec::new());
    for (handle, mut expression, span) in old.drain() {
        let is_argument_or_constant = expression.needs_pre_emit();
        operands::of_expression(&mut expression).into_iter().for_each(|operand| *operand = values[operand.index()]);
        code.span = span;
        values.push(replace(handle, expression, &mut code));
        if is_argument_or_constant {
            prologue.append(&mut code.block);
        }
        emits.push(std::mem::take(&mut code.block));
    }
    walk::replace_statements(&mut function.body, &mut |mut statement, span, block| match statement {
        Statement::Emit(range) => range.for_each(|handle| block.append(&mut emits[handle.index()])),
        _ => {
            operands::of_statement(&mut statement).into_iter().for_each(|operand| *operand = values[operand.index()]);
            block.push(statement, span);
        }
    });
    function.body.splice(..0, prologue);
    function.local_variables.iter_mut().flat_map(|(_, local)| &mut local.init).for_each(|it| *it = values[it.index()]);
    let names = std::mem::take(&mut function.named_expressions);
    function.named_expressions = names.into_iter().map(|(handle, name)| (values[handle.index()], name)).collect();
}
