//! Emitter that visits each part of a value in memory.

use crate::program::wgsl::edit::{Emitter, Value};
use naga::{ArraySize, Expression, Handle, Type, TypeInner, UniqueArena};

type Leaf<'a> = dyn Fn(&mut Emitter, &[Value], Handle<Type>) + 'a;

pub struct Parts<'a> {
    pub types: &'a UniqueArena<Type>,
    /// The type `u32`, for counters.
    pub word: Handle<Type>,
}

impl Parts<'_> {
    /// Goes through arrays and structures. `pointers` all point to a `ty`, and `leaf` is given pointers to the same part
    /// of each.
    pub fn visit(&self, code: &mut Emitter, pointers: &[Value], ty: Handle<Type>, leaf: &Leaf) {
        match self.types[ty].inner {
            TypeInner::Array { base: element, size: ArraySize::Constant(length), .. } => {
                let start = code.number(0);
                code.count(self.word, start, [length.get(), 1], |code, index| {
                    let parts: Vec<_> =
                        pointers.iter().map(|&base| code.add(Expression::Access { base, index })).collect();
                    self.visit(code, &parts, element, leaf);
                });
            }
            TypeInner::Struct { ref members, .. } => {
                for (member, index) in members.iter().zip(0..) {
                    let parts: Vec<_> = pointers.iter().map(|&base| code.part(base, index)).collect();
                    self.visit(code, &parts, member.ty, leaf);
                }
            }
            _ => leaf(code, pointers, ty),
        }
    }
}
