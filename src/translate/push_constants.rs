//! Turning a uniform buffer of constants into push constants, which cost no buffer and no descriptor.

use crate::program::{Binding, wgsl};
use naga::{AddressSpace, ArraySize, Handle, Module, StructMember, Type, TypeInner};

/// The module with the uniform buffer `binding` as push constants, if it can be and they fit in `limit` bytes.
///
/// naga allows no array there, so each becomes a structure with the same offsets. A constant index
/// means the same for both. Any other use of an array no longer validates, and the buffer stays.
pub fn convert(ir: &Module, binding: &Binding, limit: u32) -> Option<Module> {
    // A uniform structure is padded to 16 bytes.
    let slot = (binding.min_size.next_multiple_of(16) <= limit.into()).then_some(binding.slot)?;
    let place = Some(naga::ResourceBinding { group: slot.set, binding: slot.binding });
    let (handle, variable) = ir.global_variables.iter().find(|(_, variable)| variable.binding == place)?;
    let mut converted = ir.clone();
    let ty = without_arrays(&mut converted.types, variable.ty)?;
    converted.global_variables[handle] =
        naga::GlobalVariable { space: AddressSpace::Immediate, binding: None, ty, ..variable.clone() };
    let is_plain = !wgsl::has_16_bits(ir, variable.ty);
    (is_plain && wgsl::validate(&converted).is_ok()).then_some(converted)
}

fn without_arrays(types: &mut naga::UniqueArena<Type>, ty: Handle<Type>) -> Option<Handle<Type>> {
    let inner = match types[ty].inner.clone() {
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
            let ty = without_arrays(types, base)?;
            let member = |index| StructMember { name: None, ty, binding: None, offset: index * stride };
            TypeInner::Struct { members: (0..length.get()).map(member).collect(), span: length.get() * stride }
        }
        TypeInner::Array { .. } => return None,
        TypeInner::Struct { mut members, span } => {
            for member in &mut members {
                member.ty = without_arrays(types, member.ty)?;
            }
            TypeInner::Struct { members, span }
        }
        _ => return Some(ty),
    };
    Some(types.insert(Type { name: types[ty].name.clone(), inner }, naga::Span::UNDEFINED))
}
