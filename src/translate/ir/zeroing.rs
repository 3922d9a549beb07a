//! Zeroes workgroup memory, with each invocation taking a share.
//!
//! naga has one invocation store each variable whole, which some drivers take minutes to compile.

use super::parts::Parts;
use crate::program::wgsl::edit::{self, Emitter, Value};
use naga::{
    AddressSpace, ArraySize, Barrier, BinaryOperator, Binding, BuiltIn, Expression, Function, FunctionArgument,
};
use naga::{Handle, Module, Scalar, Statement, Type, TypeInner, UniqueArena};

const INDEX: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex));

pub fn run(ir: &mut Module) {
    let shared = ir.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
    let shared: Vec<_> = shared.map(|(handle, variable)| (handle, variable.ty)).collect();
    if shared.is_empty() {
        return;
    }
    let (word, entry) = (edit::insert_type(&mut ir.types, TypeInner::Scalar(Scalar::U32)), &mut ir.entry_points[0]);
    let (argument, member) = find_index(&mut entry.function, &ir.types, word);
    let mut code = Emitter::new(&mut entry.function);
    let argument = code.add(Expression::FunctionArgument(argument));
    let zeroer = Zeroer {
        parts: Parts { types: &ir.types, word },
        invocation: member.map_or(argument, |member| code.part(argument, member)),
        invocations: entry.workgroup_size.into_iter().fold(1, u32::saturating_mul),
    };
    for (variable, ty) in shared {
        let pointer = code.add(Expression::GlobalVariable(variable));
        zeroer.share_out(&mut code, pointer, ty);
    }
    code.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
    let prologue = code.block;
    entry.function.body.splice(..0, prologue);
}

/// The argument that has the invocation's index, which is added if there is none, and its member if it is a structure.
fn find_index(kernel: &mut Function, types: &UniqueArena<Type>, word: Handle<Type>) -> (u32, Option<u32>) {
    let found = kernel.arguments.iter().zip(0..).find_map(|(argument, position)| match &types[argument.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().position(|member| member.binding == INDEX).map(|member| (position, Some(member as u32)))
        }
        _ => (argument.binding == INDEX).then_some((position, None)),
    });
    found.unwrap_or_else(|| {
        kernel.arguments.push(FunctionArgument { name: None, ty: word, binding: INDEX });
        (kernel.arguments.len() as u32 - 1, None)
    })
}

struct Zeroer<'a> {
    parts: Parts<'a>,
    invocation: Value,
    invocations: u32,
}

impl Zeroer<'_> {
    /// Nested arrays are shared out as one long one.
    fn share_out(&self, code: &mut Emitter, pointer: Value, ty: Handle<Type>) {
        let types = self.parts.types;
        if let TypeInner::Struct { members, .. } = &types[ty].inner {
            for (member, index) in members.iter().zip(0..) {
                let part = code.part(pointer, index);
                self.share_out(code, part, member.ty);
            }
            return;
        }
        let (mut lengths, mut element) = (Vec::new(), ty);
        while let TypeInner::Array { base, size: ArraySize::Constant(length), .. } = types[element].inner {
            lengths.push(length.get());
            element = base;
        }
        let count = lengths.iter().product();
        code.count(self.parts.word, self.invocation, [count, self.invocations], |code, flat| {
            let (mut base, mut stride) = (pointer, count);
            for &length in &lengths {
                stride /= length;
                let row = if stride > 1 { code.with_number(flat, BinaryOperator::Divide, stride) } else { flat };
                let index = if base == pointer { row } else { code.with_number(row, BinaryOperator::Modulo, length) };
                base = code.add(Expression::Access { base, index });
            }
            self.parts.visit(code, &[base], element, &|code, pointers, leaf| {
                let zero = match types[leaf].inner {
                    TypeInner::Atomic(held) => naga::Literal::zero(held).map(Expression::Literal),
                    _ => None,
                };
                let value = code.add(zero.unwrap_or(Expression::ZeroValue(leaf)));
                code.push(Statement::Store { pointer: pointers[0], value });
            });
        });
    }
}
