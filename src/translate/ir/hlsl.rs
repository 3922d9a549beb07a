//! Rewrites what FXC, the older of DX12's shader compilers, gets wrong or cannot compile.

use super::{each_function, has_expression};
use crate::base::Result;
use crate::program::wgsl::{edit, operands, walk};
use naga::{AddressSpace, BinaryOperator, Expression, Function, Module, Scalar, TypeInner};
use std::collections::BTreeMap;

pub fn prepare(ir: &mut Module) -> Result<()> {
    choose_components_by_comparing(ir)?;
    unwrap_workgroup_structures(ir);
    Ok(())
}

/// FXC can give the first component for `uint3(a, b, c)[i]`, whatever `i` is, and naga writes that for `num_workgroups[i]`.
fn choose_components_by_comparing(ir: &mut Module) -> Result<()> {
    if !has_expression(ir, |expression| matches!(expression, Expression::Access { .. })) {
        return Ok(());
    }
    each_function(ir, |function, info, types| {
        let vector_size = |(_, expression): (_, &Expression)| match *expression {
            Expression::Access { base, .. } => match *info[base].ty.inner_with(types) {
                TypeInner::Vector { size, .. } => Some(size as u32),
                _ => None,
            },
            _ => None,
        };
        let sizes: Vec<_> = function.expressions.iter().map(vector_size).collect();
        edit::rebuild(function, |old, expression, code| {
            let (&Expression::Access { base, index }, Some(size)) = (&expression, sizes[old.index()]) else {
                return code.add(expression);
            };
            let index = code.add(Expression::As { expr: index, target: Scalar::U32 });
            (1..size).fold(code.part(base, 0), |reject, component| {
                let condition = code.with_number(index, BinaryOperator::Equal, component);
                let accept = code.part(base, component);
                code.add(Expression::Select { condition, accept, reject })
            })
        });
    })
}

/// TVM puts each workgroup variable in a structure of one member, on which FXC can fail with an internal error. A variable
/// that is used only through its member becomes that member.
fn unwrap_workgroup_structures(ir: &mut Module) {
    let mut members = BTreeMap::new();
    for (handle, variable) in ir.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::WorkGroup) {
        if let TypeInner::Struct { members: all, .. } = &ir.types[variable.ty].inner
            && let [only] = &all[..]
        {
            members.insert(handle, only.ty);
        }
    }
    for function in walk::functions_mut(ir) {
        for value in used_whole(function) {
            if let Expression::GlobalVariable(variable) = function.expressions[value] {
                members.remove(&variable);
            }
        }
    }
    if members.is_empty() {
        return;
    }
    for function in walk::functions_mut(ir) {
        let is_unwrapped =
            |(_, it): (_, &Expression)| matches!(it, Expression::GlobalVariable(it) if members.contains_key(it));
        let unwrapped: Vec<_> = function.expressions.iter().map(is_unwrapped).collect();
        let is_member =
            |(_, it): (_, &Expression)| matches!(it, Expression::AccessIndex { base, .. } if unwrapped[base.index()]);
        let skipped: Vec<_> = function.expressions.iter().map(is_member).collect();
        edit::rebuild(function, |old, expression, code| match expression {
            Expression::AccessIndex { base, .. } if skipped[old.index()] => base,
            _ => code.add(expression),
        });
    }
    members.into_iter().for_each(|(variable, member)| ir.global_variables[variable].ty = member);
}

/// The operands of everything but the choice of a member.
fn used_whole(function: &mut Function) -> Vec<edit::Value> {
    let others = function.expressions.iter().filter(|(_, it)| !matches!(it, Expression::AccessIndex { .. }));
    let mut values: Vec<_> = others.flat_map(|(_, expression)| operands::read(expression)).collect();
    walk::visit_mut(&mut function.body, &mut |statement| {
        values.extend(operands::of_statement(statement).into_iter().map(|value| *value));
    });
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_structures_that_are_never_used_whole_are_unwrapped() {
        let source = "struct Tile { words: array<u32, 4> }
            var<workgroup> parts: Tile;
            var<workgroup> whole: Tile;
            @compute @workgroup_size(4) fn main(@builtin(num_workgroups) counts: vec3u, @builtin(local_invocation_index) i: u32) {
                parts.words[i] = counts[i];
                whole = Tile(parts.words);
                parts.words[0] = whole.words[1];
            }";
        let mut ir = naga::front::wgsl::parse_str(source).unwrap();
        prepare(&mut ir).unwrap();
        super::super::revalidate(&ir).unwrap();
        let is_structure =
            |(_, it): (_, &naga::GlobalVariable)| matches!(ir.types[it.ty].inner, TypeInner::Struct { .. });
        assert_eq!(ir.global_variables.iter().map(is_structure).collect::<Vec<_>>(), [false, true]);
        assert!(has_expression(&ir, |expression| matches!(expression, Expression::Select { .. })));
    }
}
