//! Evaluates constant expressions, and writes each as literals.
//!
//! naga cannot evaluate many built-in functions, and misplaces the components of a vector such as
//! `vec4(vec2i(), 7, 8)`. It also takes a `let` for a constant, and so refuses `let zero = 0; x / zero`, or writes WGSL
//! that others refuse. Such a `let` is given its value from a variable instead.

use super::scope::Scope;
use super::{Names, Remarks, literals};
use crate::program::wgsl::constant::{self, Evaluated, Failure, Kind, Numbers, Shape, Value, construct, operators};
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

struct Folder<'a> {
    scope: Scope,
    names: &'a mut Names,
    remarks: &'a mut Remarks,
    is_specialized: bool,
    /// Whether the expression in hand may be left until the code runs.
    may_wait: bool,
    /// The variables that hold `let`s' values, which go at the start of the function in hand.
    variables: Vec<StatementNode>,
    /// The values of those `let`s, and whether the expression in hand may use them.
    lets: HashMap<Ident, Value>,
    sees_lets: bool,
}

pub fn fold(unit: &mut TranslationUnit, names: &mut Names, is_specialized: bool, remarks: &mut Remarks) -> Scope {
    let (order, scope, variables, lets) = (names.in_order(), Scope::default(), Vec::new(), HashMap::new());
    let mut folder =
        Folder { scope, names, remarks, is_specialized, may_wait: false, variables, lets, sees_lets: false };
    order.into_iter().for_each(|index| folder.global(&mut unit.global_declarations[index]));
    folder.scope
}

impl Visitor for Folder<'_> {
    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        self.may_wait = declaration.is_function();
        walk_global(self, declaration);
        match declaration.node_mut() {
            GlobalDeclaration::Struct(declared) => _ = self.scope.declare_struct(declared, self.names),
            GlobalDeclaration::Function(it) => drop(it.body.statements.splice(..0, self.variables.drain(..))),
            GlobalDeclaration::Declaration(it) if self.is_copied_to_uses(it) => **declaration = GlobalDeclaration::Void,
            _ => {}
        }
    }

    fn statement(&mut self, statement: &mut StatementNode) {
        walk_statement(self, statement);
        if matches!(statement.node(), Statement::Declaration(it) if self.is_copied_to_uses(it)) {
            **statement = Statement::Void;
        }
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        walk_attributes(self, &mut declaration.attributes);
        declaration.ty.iter_mut().for_each(|ty| self.reference(ty));
        let Some(initializer) = &mut declaration.initializer else { return };
        let could_wait = self.may_wait;
        self.may_wait &= !declaration.kind.is_const();
        let value = self.fold(initializer);
        self.may_wait = could_wait;
        let value =
            value.or_else(|| self.lets.get(as_name(initializer)?).cloned().filter(|_| declaration.kind.is_let()));
        let value = match &declaration.ty {
            Some(ty) => value.zip(self.scope.resolve(ty, self.names)).and_then(|(it, ty)| it.convert(&ty).ok()),
            None => value,
        };
        match (declaration.kind, value) {
            (DeclarationKind::Const, Some(value)) => {
                drop(self.scope.constants.insert(declaration.ident.clone(), value))
            }
            (DeclarationKind::Let, Some(Value::Numbers(numbers))) => {
                let hidden = self.hide(initializer, &numbers, &declaration.ident.to_string());
                self.lets.extend(hidden.map(|numbers| (declaration.ident.clone(), Value::Numbers(numbers))));
            }
            (DeclarationKind::Let, Some(Value::Zeros(_))) => self.hide_aggregate(initializer, &declaration.ty),
            (DeclarationKind::Let, Some(Value::Array(_) | Value::Struct(..))) if !initializer.is_function_call() => {
                self.hide_aggregate(initializer, &declaration.ty)
            }
            _ => {}
        }
    }

    fn expression(&mut self, expression: &mut ExpressionNode) {
        self.fold(expression);
    }
}

impl Folder<'_> {
    /// naga could not evaluate the declaration of a `modf`'s or `frexp`'s result.
    fn is_copied_to_uses(&self, declaration: &Declaration) -> bool {
        matches!(self.scope.constants.get(&declaration.ident), Some(Value::Split(_)))
    }

    /// Replaces a constant expression by a variable that holds its value, and gives that value.
    fn hide(&mut self, expression: &mut ExpressionNode, value: &Numbers, stem: &str) -> Option<Numbers> {
        let (value, span) = (value.convert(value.kind.concrete()).ok()?, expression.span());
        let name = self.names.invent(stem);
        self.variables.push(build::declaration(DeclarationKind::Var(None), &name, literals::write(&value, span)));
        *expression = build::name(&name, span);
        Some(value)
    }

    /// Replaces a constant array or structure `c` by `array(c)[i]`, where `i` is a variable that holds zero.
    fn hide_aggregate(&mut self, expression: &mut ExpressionNode, ty: &Option<TypeExpression>) {
        let (span, index) = (expression.span(), self.names.invent("zero"));
        self.variables.push(build::declaration(DeclarationKind::Var(None), &index, build::integer(0, span)));
        let template = |ty: &TypeExpression| {
            let element = ExpressionNode::new(ty.clone().into(), span);
            [element, build::integer(1, span)].map(|expression| TemplateArg { expression }).into()
        };
        let array = TypeExpression { template_args: ty.as_ref().map(template), ..build::predeclared("array", None) };
        build::wrap(expression, array);
        *expression = build::index(build::take(expression), build::name(&index, span));
    }

    /// Gives the expression's value, if it is a constant.
    fn fold(&mut self, expression: &mut ExpressionNode) -> Option<Value> {
        let span = expression.span();
        let value = match self.evaluate(expression.node_mut(), span) {
            Ok(value) => value,
            Err(Failure::Unknown) => return None,
            Err(Failure::Invalid(reason)) => {
                self.remarks.error.get_or_insert((span.start, reason));
                return None;
            }
        };
        match &value {
            Value::Numbers(_) if expression.is_literal() || expression.is_type_or_identifier() => {}
            Value::Numbers(numbers) => *expression = literals::write(numbers, span),
            Value::Split(split) => {
                let argument = literals::write(&split.argument.convert(split.argument.kind.concrete()).ok()?, span);
                *expression = build::call(build::predeclared(split.function, None), vec![argument], span);
            }
            // naga is right about arrays and structures whose parts are literals.
            _ => {}
        }
        Some(value)
    }

    fn evaluate(&mut self, expression: &mut Expression, span: Span) -> Evaluated {
        let known = |value: Option<Value>| value.ok_or(Failure::Unknown);
        match expression {
            Expression::Literal(literal) => literals::read(*literal).map(Value::Numbers),
            Expression::Parenthesized(inner) => known(self.fold(&mut inner.expression)),
            Expression::TypeOrIdentifier(reference) => {
                self.reference(reference);
                let of_let = self.lets.get(&reference.ident).filter(|_| self.sees_lets);
                if of_let.is_some() {
                    self.remarks.warnings.push((span.start, "the standard needs a `const` here, not a `let`".into()));
                }
                known(of_let.or(self.scope.constants.get(&reference.ident)).cloned())
            }
            Expression::NamedComponent(NamedComponentExpression { base, component }) => {
                known(self.fold(base))?.member(&component.name(), swizzle(&component.name()))
            }
            Expression::Indexing(IndexingExpression { base, index }) => {
                let (base, index) = (self.fold(base), self.fold(index));
                known(base)?.element(known(index)?.as_size().ok_or(Failure::Unknown)?)
            }
            Expression::Unary(UnaryExpression { operator, operand }) => {
                operators::unary(*operator, known(self.fold(operand))?.numbers()?).map(Value::Numbers)
            }
            Expression::Binary(binary) => self.binary(binary),
            Expression::FunctionCall(call) => self.call(call, span),
        }
    }

    fn binary(&mut self, BinaryExpression { operator, left, right }: &mut BinaryExpression) -> Evaluated {
        let (left, was_valid) = (self.fold(left), self.remarks.error.is_none());
        let (right, left) = (self.fold(right), left.ok_or(Failure::Unknown)?);
        let deciding = match operator {
            BinaryOperator::ShortCircuitAnd => Some(Numbers::scalar(Kind::Bool, false.into())?),
            BinaryOperator::ShortCircuitOr => Some(Numbers::scalar(Kind::Bool, true.into())?),
            _ => None,
        };
        // The right side is then never evaluated. If it is valid it stays, for the variables that it mentions.
        if deciding.as_ref() == Some(left.numbers()?)
            && (self.remarks.error.take_if(|_| was_valid).is_some() || self.is_specialized)
        {
            return Ok(left);
        }
        operators::binary(*operator, left.numbers()?, right.ok_or(Failure::Unknown)?.numbers()?).map(Value::Numbers)
    }

    fn call(&mut self, FunctionCall { ty, arguments }: &mut FunctionCall, span: Span) -> Evaluated {
        self.reference(ty);
        let name = self.names.predeclared(ty).unwrap_or_default();
        let mut values = Vec::new();
        for (position, argument) in arguments.iter_mut().enumerate() {
            // A broadcast's lane must be a constant, and programs rely on a `let` having been taken for one.
            let saw_lets = self.sees_lets;
            self.sees_lets |= position == 1 && name.ends_with("Broadcast");
            values.push(self.fold(argument));
            self.sees_lets = saw_lets;
        }
        let values: Vec<_> = values.into_iter().collect::<Option<_>>().ok_or(Failure::Unknown)?;
        let template = match ty.template_args.as_deref() {
            Some([only]) => as_reference(&only.expression),
            _ => None,
        };
        let result = match (self.scope.resolve(ty, self.names), Shape::from_name(&name), &ty.template_args) {
            _ if name == "atomic" || name == "ptr" => return Err(Failure::Unknown),
            (Some(ty), ..) => return construct::of_type(&ty, &values),
            (_, Some((shape, None)), None) => return construct::numbers(None, shape, &values),
            (.., None) if name == "array" => return construct::inferred_array(&values),
            (.., None) => constant::call(&name, None, &values),
            _ => {
                let template = template.and_then(|it| self.scope.resolve(it, self.names)).ok_or(Failure::Unknown)?;
                constant::call(&name, Some(&template), &values)
            }
        };
        match (result, &values[..]) {
            // naga leaves some functions until the code runs, which is how programs come by an infinity.
            (Err(Failure::Invalid(reason)), [Value::Numbers(first), ..])
                if self.may_wait && (first.kind != Kind::F16 || name == "bitcast") =>
            {
                self.remarks.warnings.push((span.start, reason));
                if name == "bitcast" || name == "unpack2x16float" {
                    self.hide(&mut arguments[0], &first.convert(Kind::U32).unwrap_or(first.clone()), "bits");
                }
                Err(Failure::Unknown)
            }
            (result, _) => result,
        }
    }
}
