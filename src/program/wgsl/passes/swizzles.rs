//! naga cannot assign to a swizzle. `v.zx += e` becomes `{ var t = v.zx; t += e; v.z = t.x; v.x = t.y; }`.

use super::typing::Typer;
use crate::program::wgsl::constant::Type;
use crate::program::wgsl::syntax::*;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// The statements inside this one have been expanded already.
pub fn expand(statement: &mut StatementNode, typer: &mut Typer) {
    let span = statement.span();
    match statement.node_mut() {
        Statement::Increment(IncrementStatement { expression })
        | Statement::Decrement(DecrementStatement { expression }) => name_component(expression, typer),
        Statement::Assignment(assignment) => {
            name_component(&mut assignment.lhs, typer);
            if let Some(statements) = by_components(assignment, typer) {
                **statement = block(statements).into();
            }
        }
        Statement::For(it) if it.initializer.iter().chain(&it.update).any(|part| part.is_compound()) => {
            **statement = as_plain_loop(it, span).into();
        }
        _ => {}
    }
}

fn block(statements: Vec<StatementNode>) -> CompoundStatement {
    CompoundStatement { attributes: Vec::new(), statements }
}

/// The vector under one or more swizzles, and the components that they come to. None may come twice.
fn peel<'a>(expression: &'a Expression, typer: &Typer) -> Option<(&'a ExpressionNode, Vec<usize>)> {
    let NamedComponentExpression { base, component } = match expression {
        Expression::Parenthesized(inner) => return peel(&inner.expression, typer),
        Expression::NamedComponent(it) => it,
        _ => return None,
    };
    let picked = swizzle(&component.name())?;
    let has_repeats = (1..picked.len()).any(|at| picked[..at].contains(&picked[at]));
    match peel(base, typer) {
        _ if has_repeats => None,
        Some((vector, outer)) if outer.len() > 1 => {
            Some((vector, picked.into_iter().map(|index| outer.get(index).copied()).collect::<Option<_>>()?))
        }
        None if !matches!(typer.type_of(base), Some(Type::Struct(_))) => Some((base, picked)),
        _ => None,
    }
}

/// `v.zx.y` becomes `v.x`, and `v.zx[i]` becomes `v[array(2, 0)[i]]`.
fn name_component(target: &mut ExpressionNode, typer: &Typer) {
    if let Some((vector, picked)) = peel(target, typer)
        && let [only] = picked[..]
    {
        *target = build::member(vector.clone(), COMPONENTS[only]);
    } else if let Expression::Indexing(IndexingExpression { base, index }) = target.node()
        && let Some((vector, picked)) = peel(base, typer).filter(|(_, picked)| picked.len() > 1)
    {
        let (span, table) = (index.span(), build::predeclared(&format!("vec{}", picked.len()), Some("u32")));
        let table = build::call(table, picked.into_iter().map(|it| build::integer(it, span)).collect(), span);
        *target = build::index(vector.clone(), build::index(table, index.clone()));
    }
}

fn by_components(assignment: &mut AssignmentStatement, typer: &mut Typer) -> Option<Vec<StatementNode>> {
    let (vector, picked) = peel(&assignment.lhs, typer).filter(|(_, picked)| picked.len() > 1)?;
    let (mut vector, span, mut statements) = (vector.clone(), assignment.lhs.span(), Vec::new());
    // Any index in it is evaluated once.
    if as_name(&vector).is_none() {
        let is_pointer = matches!(vector.node(), Expression::Parenthesized(it)
            if matches!(it.expression.node(), Expression::Unary(it) if it.operator == UnaryOperator::AddressOf));
        let name = typer.names.invent("vector");
        let pointer = if is_pointer { vector } else { build::unary(UnaryOperator::AddressOf, vector) };
        statements.push(build::declaration(DeclarationKind::Let, &name, pointer));
        vector = build::name(&name, span);
    }
    let (copy, letters) = (typer.names.invent("swizzle"), picked.iter().map(|&index| COMPONENTS[index]));
    let old = build::member(vector.clone(), &letters.clone().collect::<String>());
    statements.push(build::declaration(DeclarationKind::Var(None), &copy, old));
    statements.push(build::assignment(build::name(&copy, span), assignment.operator, build::take(&mut assignment.rhs)));
    statements.extend(letters.zip(COMPONENTS).map(|(target, source)| {
        let value = build::member(build::name(&copy, span), source);
        build::assignment(build::member(vector.clone(), target), AssignmentOperator::Equal, value)
    }));
    Some(statements)
}

/// A `for` statement's header has no room for a block.
fn as_plain_loop(header: &mut ForStatement, span: Span) -> CompoundStatement {
    let node = |statement: Statement| Spanned::new(statement, span);
    let test = header.condition.take().map(|expression| {
        let if_clause = IfClause { expression, body: block(Vec::new()) };
        let else_clause = Some(ElseClause { body: block(vec![node(BreakStatement {}.into())]) });
        node(IfStatement { attributes: Vec::new(), if_clause, else_if_clauses: Vec::new(), else_clause }.into())
    });
    let body = block(test.into_iter().chain([node(std::mem::take(&mut header.body).into())]).collect());
    let continuing =
        Some(ContinuingStatement { body: block(header.update.take().into_iter().collect()), break_if: None });
    let plain = node(LoopStatement { attributes: Vec::new(), body, continuing }.into());
    block(header.initializer.take().into_iter().chain([plain]).collect())
}
