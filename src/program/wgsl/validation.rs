//! naga's validator, without two rules that WGSL no longer has.

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, BuiltIn, Handle, Module, Type, TypeInner};

type Verdict = Result<ModuleInfo, Box<naga::WithSpan<ValidationError>>>;

/// Allows all that naga knows; what a device lacks is refused by the entry point's features.
pub fn validate(ir: &Module) -> Verdict {
    validate_with(ir, Capabilities::all())
}

pub fn validate_with(ir: &Module, capabilities: Capabilities) -> Verdict {
    let mut flags = ValidationFlags::all();
    if has_packed_uniforms(ir) {
        flags.remove(ValidationFlags::STRUCT_LAYOUTS);
    }
    let mut validator = Validator::new(flags, capabilities);
    if !ir.entry_points.iter().any(|entry| entry.workgroup_size[1..] != [1, 1] && asks_for_lane(ir, &entry.function)) {
        return validator.validate(ir);
    }
    // naga allows those built-in values only in a workgroup of one row. What it finds out does not depend on the size.
    let mut flat = ir.clone();
    flat.entry_points.iter_mut().flat_map(|entry| &mut entry.workgroup_size[1..]).for_each(|size| *size = 1.min(*size));
    validator.validate(&flat)
}

fn asks_for_lane(ir: &Module, function: &naga::Function) -> bool {
    let is_lane =
        |it: &Option<_>| matches!(it, Some(Binding::BuiltIn(BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId)));
    function.arguments.iter().any(|argument| match &ir.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| is_lane(&member.binding)),
        _ => is_lane(&argument.binding),
    })
}

/// Whether a uniform buffer needs the extension `uniform_buffer_standard_layout`.
pub fn has_packed_uniforms(ir: &Module) -> bool {
    ir.global_variables
        .iter()
        .any(|(_, variable)| variable.space == AddressSpace::Uniform && is_packed(ir, variable.ty))
}

/// Whether an array's elements or a nested structure are closer together than 16 bytes allow.
pub fn is_packed(ir: &Module, ty: Handle<Type>) -> bool {
    match &ir.types[ty].inner {
        &TypeInner::Array { base, stride, .. } => stride % 16 != 0 || is_packed(ir, base),
        TypeInner::Struct { members, .. } => members.iter().enumerate().any(|(index, member)| {
            let (is_aggregate, padded) = match ir.types[member.ty].inner {
                TypeInner::Struct { span, .. } => (true, span.next_multiple_of(16)),
                ref other => (matches!(other, TypeInner::Array { .. }), 0),
            };
            let is_crowded = members.get(index + 1).is_some_and(|next| next.offset < member.offset + padded);
            is_aggregate && (member.offset % 16 != 0 || is_crowded || is_packed(ir, member.ty))
        }),
        _ => false,
    }
}
