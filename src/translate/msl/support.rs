//! What Metal, or naga's back end for it, cannot do, and the limits of a workgroup.

use super::{Request, Stage};
use crate::base::Result;
use crate::program::wgsl;
use naga::valid::{Capabilities, ModuleInfo};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Scalar, TypeInner};

/// The multiple that the length of each allocation of threadgroup memory must be.
const THREADGROUP_UNIT: u32 = 16;

pub fn stage(stage: naga::ShaderStage) -> Result<Stage> {
    Ok(match stage {
        naga::ShaderStage::Vertex => Stage::Vertex,
        naga::ShaderStage::Fragment => Stage::Fragment,
        naga::ShaderStage::Compute => Stage::Compute,
        other => fail!(Unimplemented, "the {other:?} stage cannot be translated to MSL"),
    })
}

/// For a module that is valid with every capability, so a fault is one that Metal lacks.
pub fn validate(ir: &naga::Module) -> Result<ModuleInfo> {
    ensure!(!has_f64(ir), Unimplemented, "it uses f64, which Metal does not have");
    for (_, ty) in ir.types.iter() {
        match ty.inner {
            TypeInner::BindingArray { .. } => fail!(Unimplemented, "a `binding_array` cannot be translated to MSL"),
            // naga would drop the stride without a word.
            TypeInner::Array { base, stride, .. } if stride != size_in_metal(ir, base) => {
                let size = size_in_metal(ir, base);
                fail!(Unimplemented, "an array has a stride of {stride} bytes, and in MSL it can only be {size}")
            }
            _ => {}
        }
    }
    let unwanted =
        Capabilities::RAY_QUERY | Capabilities::MESH_SHADER | Capabilities::PER_VERTEX | Capabilities::DEBUG_PRINTF;
    wgsl::validate_with(ir, naga::back::msl::supported_capabilities() - unwanted)
        .map_err(|cause| error!(Unimplemented, "it cannot be translated to MSL: {}", wgsl::explain(cause.as_inner())))
}

/// naga's refusal does not always name the type.
fn has_f64(ir: &naga::Module) -> bool {
    let makes_one = |(_, expression): (_, &Expression)| match *expression {
        Expression::As { target, .. } => target == Scalar::F64,
        Expression::Literal(literal) => literal.scalar() == Scalar::F64,
        _ => false,
    };
    ir.types.iter().any(|(_, ty)| ty.inner.scalar() == Some(Scalar::F64))
        || wgsl::walk::functions(ir).flat_map(|function| function.expressions.iter()).any(makes_one)
}

fn size_in_metal(ir: &naga::Module, ty: Handle<naga::Type>) -> u32 {
    match ir.types[ty].inner {
        TypeInner::Vector { size: naga::VectorSize::Tri, scalar } => 4 * u32::from(scalar.width),
        ref other => other.size(ir.to_ctx()),
    }
}

pub fn language_version(ir: &naga::Module) -> (u8, u8) {
    let mut decorations = ir.global_variables.iter().map(|(_, variable)| variable.memory_decorations);
    let mut statements = wgsl::walk::functions(ir).flat_map(wgsl::walk::statements);
    if decorations.any(|it| it.contains(naga::MemoryDecorations::COHERENT)) {
        (3, 2)
    } else {
        (3, statements.any(|statement| matches!(statement, naga::Statement::ImageAtomic { .. })).into())
    }
}

/// The variables that become the entry point's arguments, in their order.
pub fn used<'a>(
    ir: &'a naga::Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> {
    ir.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(0)[handle].is_empty())
}

/// The workgroup's size and its allocations, if they are within the request's limits.
pub fn workgroup(ir: &naga::Module, info: &ModuleInfo, request: &Request) -> Result<([u32; 3], Vec<u32>)> {
    let entry = &ir.entry_points[0];
    if entry.stage != naga::ShaderStage::Compute {
        return Ok(Default::default());
    }
    let within = |what: &str, value: u64, limit: u32| {
        ensure!(value <= limit.into(), ResourceExhausted, "{what} is {value}; the limit is {limit}");
        Ok(())
    };
    let size = entry.workgroup_size;
    for ((axis, size), limit) in ["x", "y", "z"].into_iter().zip(size).zip(request.max_workgroup_size) {
        within(&format!("the workgroup size along {axis}"), size.into(), limit)?;
    }
    let invocations = size.into_iter().map(u64::from).product();
    within("the number of invocations in a workgroup", invocations, request.max_workgroup_invocations)?;
    let subgroup = request.full_subgroup_size;
    ensure!(
        subgroup == 0 || size[0].is_multiple_of(subgroup),
        InvalidArgument,
        "full subgroups need the workgroup size along x, {}, to be a multiple of {subgroup}",
        size[0]
    );
    let shared = used(ir, info).filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
    let bytes: Vec<_> = shared.map(|(_, it)| size_in_metal(ir, it.ty).next_multiple_of(THREADGROUP_UNIT)).collect();
    within("the workgroup memory in bytes", bytes.iter().copied().map(u64::from).sum(), request.max_workgroup_memory)?;
    Ok((size, bytes))
}
