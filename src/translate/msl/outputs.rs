//! Gives a fragment function more inputs and outputs. It becomes a plain function, which a new entry point calls.

use naga::{
    Arena, Binding, Expression, Function, FunctionResult, Handle, Module, Span, Statement, StructMember, Type,
    TypeInner, UniqueArena,
};

pub const NOWHERE: Span = Span::UNDEFINED;
/// Room for any output, and a multiple of any output's alignment.
const OUTPUT_BYTES: u32 = 16;

pub struct Output {
    pub ty: Handle<Type>,
    pub binding: Option<Binding>,
    pub value: Handle<Expression>,
}

/// `before` adds to the new entry point, ahead of the call. `after` is given what that returned, and changes the outputs;
/// the expressions that it adds must be ones that need emitting.
pub fn wrap<T>(
    ir: &mut Module,
    before: impl FnOnce(&mut Function) -> T,
    after: impl FnOnce(T, &mut Vec<Output>, &mut Arena<Expression>, &mut UniqueArena<Type>),
) {
    let mut inner = std::mem::take(&mut ir.entry_points[0].function);
    let mut outer = Function { arguments: inner.arguments.clone(), ..Function::default() };
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let returned = inner.result.as_mut().map(|result| (result.ty, result.binding.take()));
    let function = ir.functions.append(inner, NOWHERE);
    let argument = |index| outer.expressions.append(Expression::FunctionArgument(index), NOWHERE);
    let arguments = (0..outer.arguments.len() as u32).map(argument).collect();
    let prepared = before(&mut outer);

    let expressions = &mut outer.expressions;
    let result = returned.as_ref().map(|_| expressions.append(Expression::CallResult(function), NOWHERE));
    let (first_emitted, mut outputs) = (expressions.len(), Vec::new());
    if let Some(((ty, binding), base)) = returned.zip(result) {
        if let TypeInner::Struct { members, .. } = &ir.types[ty].inner {
            outputs.extend(members.iter().zip(0..).map(|(member, index)| {
                let value = expressions.append(Expression::AccessIndex { base, index }, NOWHERE);
                Output { ty: member.ty, binding: member.binding.clone(), value }
            }));
        } else {
            outputs.push(Output { ty, binding, value: base });
        }
    }
    after(prepared, &mut outputs, expressions, &mut ir.types);

    let (span, components) = (outputs.len() as u32 * OUTPUT_BYTES, outputs.iter().map(|output| output.value).collect());
    let member =
        |(Output { ty, binding, .. }, index)| StructMember { name: None, ty, binding, offset: index * OUTPUT_BYTES };
    let members = outputs.into_iter().zip(0u32..).map(member).collect();
    let ty = ir.types.insert(Type { name: None, inner: TypeInner::Struct { members, span } }, NOWHERE);
    let value = Some(expressions.append(Expression::Compose { ty, components }, NOWHERE));
    let emit = Statement::Emit(expressions.range_from(first_emitted));
    for statement in [Statement::Call { function, arguments, result }, emit, Statement::Return { value }] {
        outer.body.push(statement, NOWHERE);
    }
    outer.result = Some(FunctionResult { ty, binding: None });
    ir.entry_points[0].function = outer;
}
