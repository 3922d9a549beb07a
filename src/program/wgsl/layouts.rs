//! The layouts of a kernel's blocks, from naga's types.

use super::needs::scalar;
use super::types::type_name;
use crate::program::layout::{Layout, Layouts, Part, Shape};
use crate::program::{Slot, WgslModule};
use naga::{AddressSpace, ArraySize, Handle, Type, TypeInner};
use std::sync::Arc;

pub(in crate::program) fn layouts(module: &WgslModule, symbol: &str) -> Layouts {
    let (ir, mut found) = (&module.ir, Layouts::default());
    let Some(index) = ir.entry_points.iter().position(|kernel| kernel.name == symbol) else { return found };
    // A type comes after those that it is made of.
    let mut known = Vec::with_capacity(ir.types.len());
    for (handle, ty) in ir.types.iter() {
        let span = if let TypeInner::Struct { span, .. } = ty.inner { span as usize } else { 0 };
        known.push(shape(ir, handle, &known).map(|shape| Layout::with_size(type_name(ir, handle), shape, span)));
    }
    let uses = module.info.get_entry_point(index);
    for (_, variable) in ir.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty()) {
        let Some(layout) = known[variable.ty.index()].clone() else { continue };
        let block = Part { name: variable.name.clone().unwrap_or_default(), offset: 0, layout };
        if let Some(place) = variable.binding {
            found.bound.entry(Slot { set: place.group, binding: place.binding }).or_insert(block);
        } else if variable.space == AddressSpace::Immediate {
            found.pushed = Some(block);
        }
    }
    found
}

fn shape(ir: &naga::Module, ty: Handle<Type>, known: &[Option<Arc<Layout>>]) -> Option<Shape> {
    let numbers = |element: naga::Scalar, count| {
        Some(Shape::Numbers { scalar: scalar(element)?, count, stride: element.width.into() })
    };
    let layout = |ty: Handle<Type>| known.get(ty.index())?.clone();
    match ir.types[ty].inner {
        TypeInner::Scalar(element) | TypeInner::Atomic(element) => numbers(element, 1),
        TypeInner::Vector { size, scalar } => numbers(scalar, size as usize),
        TypeInner::Matrix { columns, rows, scalar } => Some(Shape::Array {
            element: Layout::new(format!("vec{}", rows as usize), numbers(scalar, rows as usize)?),
            count: columns as usize,
            stride: (rows as usize).next_power_of_two() * usize::from(scalar.width),
        }),
        TypeInner::Array { base, size, stride } => {
            let count = if let ArraySize::Constant(count) = size { count.get() as usize } else { 0 };
            Some(Shape::Array { element: layout(base)?, count, stride: stride as usize })
        }
        TypeInner::Struct { ref members, .. } => {
            let part = |member: &naga::StructMember| {
                Some(Part { name: member.name.clone()?, offset: member.offset as usize, layout: layout(member.ty)? })
            };
            members.iter().map(part).collect::<Option<_>>().map(Shape::Struct)
        }
        _ => None,
    }
}
