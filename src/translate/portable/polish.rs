//! What is mended in naga's IR, because no SPIR-V leads to it.

use naga::compact::{KeepUnused, compact};
use naga::{BinaryOperator, Expression, Function, LocalVariable, Module, Span, Statement};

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
