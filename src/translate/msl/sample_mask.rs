//! A fixed sample mask. Metal's pipelines have none, so the fragment function outputs it.

use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, Function, FunctionResult, Handle, Literal, Module, Scalar, Span,
    Statement, StructMember, Type, TypeInner,
};

const MASK: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::SampleMask));
const NOWHERE: Span = Span::UNDEFINED;
/// Room for any output, and a multiple of any output's alignment.
const OUTPUT_BYTES: u32 = 16;

/// The entry point becomes a plain function. A new one calls it, and passes on its outputs with the
/// mask added, or combined with the one among them.
pub fn apply(ir: &mut Module, mask: u32) {
    let mut inner = std::mem::take(&mut ir.entry_points[0].function);
    let mut outer = Function { arguments: inner.arguments.clone(), ..Function::default() };
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let returned = inner.result.as_mut().map(|result| (result.ty, result.binding.take()));
    let function = ir.functions.append(inner, NOWHERE);

    let expressions = &mut outer.expressions;
    let count = outer.arguments.len() as u32;
    let arguments = (0..count).map(|index| expressions.append(Expression::FunctionArgument(index), NOWHERE)).collect();
    let result = returned.as_ref().map(|_| expressions.append(Expression::CallResult(function), NOWHERE));
    let mask = expressions.append(Expression::Literal(Literal::U32(mask)), NOWHERE);
    let first_emitted = expressions.len();

    let (mut members, mut components): (Vec<StructMember>, Vec<Handle<Expression>>) = Default::default();
    if let Some(((ty, binding), base)) = returned.zip(result) {
        if let TypeInner::Struct { members: own, .. } = &ir.types[ty].inner {
            members.clone_from(own);
            let member = |index| expressions.append(Expression::AccessIndex { base, index }, NOWHERE);
            components.extend((0..own.len() as u32).map(member));
        } else {
            members.push(StructMember { name: None, ty, binding, offset: 0 });
            components.push(base);
        }
    }
    if let Some(index) = members.iter().position(|member| member.binding == MASK) {
        let both = Expression::Binary { op: BinaryOperator::And, left: components[index], right: mask };
        components[index] = expressions.append(both, NOWHERE);
    } else {
        let ty = ir.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, NOWHERE);
        members.push(StructMember { name: None, ty, binding: MASK, offset: 0 });
        components.push(mask);
    }
    let mut span = 0;
    for member in &mut members {
        (member.offset, span) = (span, span + OUTPUT_BYTES);
    }
    let ty = ir.types.insert(Type { name: None, inner: TypeInner::Struct { members, span } }, NOWHERE);
    let value = Some(expressions.append(Expression::Compose { ty, components }, NOWHERE));

    let emit = Statement::Emit(expressions.range_from(first_emitted));
    outer.body = vec![Statement::Call { function, arguments, result }, emit, Statement::Return { value }].into();
    outer.result = Some(FunctionResult { ty, binding: None });
    ir.entry_points[0].function = outer;
}
