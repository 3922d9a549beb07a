//! The option `checked`: a bound on each loop that may never end, and a clamp on each index that may not fit.
//!
//! naga can add both, but only everywhere. A driver then no longer unrolls loops, and keeps small arrays in memory.
//! Indices into buffers are left to naga, since only it can measure them.

use super::each_function;
use super::ranges::{self, Findings};
use crate::base::Result;
use crate::program::wgsl::edit::{self, Emitter};
use crate::program::wgsl::walk;
use naga::{AddressSpace, ArraySize, BinaryOperator, Expression, Function, Handle, MathFunction, Module, Scalar};
use naga::{Statement, Type, TypeInner, UniqueArena};

pub fn run(ir: &mut Module) -> Result<()> {
    let (constants, workgroup_size) = (ranges::of_constants(ir), ir.entry_points[0].workgroup_size);
    let mut helpers = 0..ir.functions.len();
    each_function(ir, |function, info, types| {
        let workgroup_size = helpers.next().is_none().then_some(workgroup_size);
        let Findings { ranges, ending } = ranges::analyze(function, info, types, &constants, workgroup_size);
        let lengths = function.expressions.iter().map(|(_, expression)| match *expression {
            Expression::Access { base, index } => checked_length(info[base].ty.inner_with(types), types)
                .filter(|&length| ranges[index.index()].is_none_or(|it| it.least < 0 || it.most >= length.into())),
            _ => None,
        });
        let lengths: Vec<_> = lengths.collect();
        edit::rebuild(function, |old, mut expression, code| {
            if let (Expression::Access { index, .. }, Some(length)) = (&mut expression, lengths[old.index()]) {
                // A negative index becomes a large one.
                let unsigned = code.add(Expression::As { expr: *index, target: Scalar::U32 });
                let last = code.number(length - 1);
                *index = code.math(MathFunction::Min, unsigned, Some(last));
            }
            // naga clamps these with signed constants, whatever their own type.
            if let Expression::ImageLoad { coordinate, array_index, sample, level, .. } = &mut expression {
                for part in
                    [Some(coordinate), array_index.as_mut(), sample.as_mut(), level.as_mut()].into_iter().flatten()
                {
                    *part = code.add(Expression::As { expr: *part, target: Scalar::I32 });
                }
            }
            code.add(expression)
        });
        bound_loops(function, &ending, edit::insert_type(types, TypeInner::Scalar(Scalar::U32)));
    })
}

/// How many parts a value has, or what a pointer points to, unless that is in a buffer.
fn checked_length(ty: &TypeInner, types: &UniqueArena<Type>) -> Option<u32> {
    match *ty {
        _ if matches!(ty.pointer_space(), Some(AddressSpace::Storage { .. } | AddressSpace::Uniform)) => None,
        TypeInner::Pointer { base, .. } => checked_length(&types[base].inner, types),
        TypeInner::Array { size: ArraySize::Constant(length), .. } => Some(length.get()),
        TypeInner::Vector { size, .. }
        | TypeInner::Matrix { columns: size, .. }
        | TypeInner::ValuePointer { size: Some(size), .. } => Some(size.into()),
        _ => None,
    }
}

/// A compiler may assume that a loop ends, and drop checks on the strength of it. One that counts to 2^64 does.
fn bound_loops(function: &mut Function, ending: &[bool], word: Handle<Type>) {
    let (mut body, mut ending) = (std::mem::take(&mut function.body), ending.iter());
    walk::visit_mut(&mut body, &mut |statement| {
        let Statement::Loop { body, .. } = statement else { return };
        if ending.next() == Some(&true) {
            return;
        }
        let mut code = Emitter::new(function);
        let mut carry = code.number(1);
        let mut has_wrapped = carry;
        for _half in 0..2 {
            let pointer = code.variable(word);
            let old = code.add(Expression::Load { pointer });
            let value = code.binary(old, BinaryOperator::Add, carry);
            code.push(Statement::Store { pointer, value });
            has_wrapped = code.binary(value, BinaryOperator::Less, old);
            carry = code.add(Expression::As { expr: has_wrapped, target: Scalar::U32 });
        }
        code.break_if(has_wrapped);
        body.splice(..0, code.block);
    });
    function.body = body;
}
