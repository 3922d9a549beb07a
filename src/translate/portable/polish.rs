//! What is mended in naga's IR, because no SPIR-V leads to it.

use crate::program::wgsl::walk;
use naga::compact::{KeepUnused, compact};
use naga::{BinaryOperator, Expression, Function, LocalVariable, Module, Span, Statement};

/// naga gives a storage image its access where it is a variable, and none where it is a parameter.
pub fn type_image_parameters(module: &mut Module) {
    // Callers come after the functions that they call.
    for caller in module.functions.iter().map(|(handle, _)| handle).rev().collect::<Vec<_>>() {
        let (function, mut images) = (&module.functions[caller], Vec::new());
        for statement in walk::statements(function) {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            let types = arguments.iter().map(|&argument| match function.expressions[argument] {
                Expression::GlobalVariable(variable) => Some(module.global_variables[variable].ty),
                Expression::FunctionArgument(position) => Some(function.arguments[position as usize].ty),
                _ => None,
            });
            let is_image = |ty: &_| matches!(module.types[*ty].inner, naga::TypeInner::Image { .. });
            images.extend(types.enumerate().filter_map(|(at, ty)| Some((*callee, at, ty.filter(is_image)?))));
        }
        images.into_iter().for_each(|(callee, at, ty)| module.functions[callee].arguments[at].ty = ty);
    }
}

/// The module must be valid.
pub fn run(module: &mut Module) {
    compact(module, KeepUnused::No);
    module.functions.iter_mut().for_each(|(_, function)| ask_whether_exchanged(function));
    unwrap_entry_point(module);
    compact(module, KeepUnused::No);
}

/// The atomics pass writes `old == old` where it means a compare-exchange's `exchanged`.
fn ask_whether_exchanged(function: &mut Function) {
    let expressions = &mut function.expressions;
    for handle in expressions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        if let Expression::Binary { op: BinaryOperator::Equal, left, right } = expressions[handle]
            && left == right
            && let Expression::AccessIndex { base, index: 0 } = expressions[left]
            && let Expression::AtomicResult { comparison: true, .. } = expressions[base]
        {
            expressions[handle] = Expression::AccessIndex { base, index: 1 };
        }
    }
}

/// naga's entry point copies the built-ins to private variables and calls the kernel. To WGSL nothing
/// private is uniform, which would forbid a barrier in any loop that depends on the workgroup's id.
fn unwrap_entry_point(module: &mut Module) {
    let wrapper = &module.entry_points[0].function;
    let Some(callee) = wrapper.body.iter().find_map(|statement| match *statement {
        Statement::Call { function, .. } => Some(function),
        _ => None,
    }) else {
        return;
    };
    let mut kernel = std::mem::take(&mut module.functions[callee]);
    let mut body = naga::Block::new();
    for statement in &wrapper.body {
        let &Statement::Store { pointer, value } = statement else { continue };
        let (pointer, value) = (&wrapper.expressions[pointer], &wrapper.expressions[value]);
        let &Expression::GlobalVariable(global) = pointer else { continue };
        let local = LocalVariable { name: None, ty: module.global_variables[global].ty, init: None };
        let local = Expression::LocalVariable(kernel.local_variables.append(local, Span::UNDEFINED));
        kernel.expressions.iter_mut().filter(|(_, it)| *it == pointer).for_each(|(_, it)| *it = local.clone());
        let is_shared = module.functions.iter().any(|(_, other)| other.expressions.iter().any(|(_, it)| it == pointer));
        for target in [local].into_iter().chain(is_shared.then(|| pointer.clone())) {
            let [pointer, value] = [target, value.clone()].map(|it| kernel.expressions.append(it, Span::UNDEFINED));
            body.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
    }
    body.append(&mut kernel.body);
    module.entry_points[0].function = Function { body, arguments: wrapper.arguments.clone(), name: None, ..kernel };
}
