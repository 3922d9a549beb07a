//! A kernel as WGSL that any WebGPU implementation reads.

use super::{NagaKernel, aliasing, naga_kernel, text};
use crate::Options;
use crate::base::{Context, Result, helpers};
use crate::cache::{self, Kind};
use crate::program::wgsl::{explain, validate, validate_with};
use crate::program::{EntryPoint, Module, Program, Slot, SpecValues, Subgroups};
use crate::translate::{NamedValues, ir::barriers};
use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::Capabilities;
use naga::{AddressSpace, ResourceBinding, ScalarKind, TypeInner};
use std::collections::BTreeSet;

/// One entry point as standard WGSL, with specialisation constants at their defaults.
///
/// Push constants become a uniform buffer at group 3, binding 0, with the same byte offsets.
pub fn to_wgsl(program: &Program, entry: usize, options: &Options) -> Result<String> {
    to_wgsl_with(program, entry, &NamedValues::default(), options)
}

/// As [`to_wgsl`], with values for some of those constants.
pub fn to_wgsl_with(program: &Program, entry: usize, values: &NamedValues, options: &Options) -> Result<String> {
    let kernel = program.entry_point(entry)?;
    Ok(subgroup_warning(kernel) + &named(program, entry, &kernel.symbol, &values.for_only(kernel)?, options)?)
}

/// A line of comment in WGSL or MSL, or nothing.
pub(crate) fn subgroup_warning(kernel: &EntryPoint) -> String {
    subgroup_need(kernel).map(|need| format!("// This kernel is right only with {need}.\n")).unwrap_or_default()
}

/// What the kernel assumes of the device, which WGSL has no way to demand.
pub(super) fn subgroup_need(kernel: &EntryPoint) -> Option<String> {
    match kernel.subgroups {
        Subgroups::Exactly(size) => Some(format!("subgroups of exactly {size}")),
        // WebGPU promises 4.
        Subgroups::AtLeast(size @ 5..) => Some(format!("subgroups of at least {size}")),
        _ => None,
    }
}

/// As [`to_wgsl`], with a new name for the entry point. One that WGSL reserves is changed slightly.
pub(super) fn named(
    program: &Program,
    entry: usize,
    name: &str,
    values: &SpecValues,
    options: &Options,
) -> Result<String> {
    aliasing::refuse(program, entry, "WGSL")?;
    let kernel = program.entry_point(entry)?;
    let code = match &program.modules[kernel.module] {
        Module::Spirv(words) => bytemuck::cast_slice(words),
        Module::Wgsl(module) => module.source.as_bytes(),
    };
    let translate = || {
        helpers::on_large_stack(|| {
            let NagaKernel { module, .. } = naga_kernel(program, entry, values, options)?;
            write(module, name).context(|| format!("in entry point `{}`", kernel.name))
        })
    };
    // Hashing a shared module once for each of its kernels would cost more than it saves.
    if program.entry_points.len() > 64 * program.modules.len() {
        return translate();
    }
    let settings = format!("wgsl {:?}", (&kernel.symbol, name, values));
    cache::remember(options, Kind::Translation, &[code, settings.as_bytes()], translate)
}

/// Must run on the large stack.
pub(crate) fn write(mut module: naga::Module, name: &str) -> Result<String> {
    declare_scalars(&mut module)?;
    ensure!(!barriers::has_subgroup_barrier(&module), Unimplemented, "standard WGSL has no subgroup barrier");
    move_constants(&mut module)?;
    for (_, variable) in module.global_variables.iter() {
        ensure!(
            variable.memory_decorations.is_empty(),
            Unimplemented,
            "WGSL has no coherent or volatile memory, which `{}` is",
            variable.name.as_deref().unwrap_or_default()
        );
    }
    module.entry_points[0].name = name.into();
    let standard = Capabilities::SHADER_FLOAT16
        | Capabilities::CUBE_ARRAY_TEXTURES
        | Capabilities::TEXTURE_EXTERNAL
        | Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS;
    let check = |capabilities| validate_with(&module, capabilities);
    let plain = check(standard).is_ok();
    if !plain {
        check(standard | Capabilities::SUBGROUP)
            .map_err(|cause| error!(Unimplemented, "standard WGSL cannot express this: {}", explain(&cause)))?;
    }
    let info = validate(&module).map_err(|cause| error!(Internal, "{}", explain(&cause)))?;
    let text = write_string(&module, &info, WriterFlags::empty())
        .map_err(|cause| error!(Unimplemented, "WGSL cannot express this: {}", explain(&cause)))?;
    text::mend(&text, &module, name, !plain)
}

/// Refuses those that WGSL lacks. naga enables `f16` only if it is among the module's types.
fn declare_scalars(module: &mut naga::Module) -> Result<()> {
    let functions = module.functions.iter().map(|(_, function)| function).chain([&module.entry_points[0].function]);
    let in_code = functions.flat_map(|function| function.expressions.iter()).filter_map(|(_, it)| match *it {
        naga::Expression::Literal(literal) => Some(literal.scalar()),
        naga::Expression::As { target, .. } => Some(target),
        _ => None,
    });
    let declared = module.types.iter().filter_map(|(_, ty)| match ty.inner {
        TypeInner::Atomic(scalar) => Some(scalar),
        ref other => other.scalar(),
    });
    for scalar in declared.chain(in_code).collect::<BTreeSet<_>>() {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) | (_, 4) => {}
            (ScalarKind::Float, 2) => {
                module.types.insert(naga::Type { name: None, inner: TypeInner::Scalar(scalar) }, naga::Span::UNDEFINED);
            }
            (ScalarKind::Float, _) => fail!(Unimplemented, "WGSL has no 64-bit floats"),
            (_, bytes) => fail!(Unimplemented, "WGSL has no {}-bit integers", 8 * bytes),
        }
    }
    Ok(())
}

fn move_constants(module: &mut naga::Module) -> Result<()> {
    let place = Some(ResourceBinding { group: Slot::CONSTANTS.set, binding: Slot::CONSTANTS.binding });
    let taken = module.global_variables.iter().any(|(_, variable)| variable.binding == place);
    for (_, variable) in module.global_variables.iter_mut().filter(|(_, it)| it.space == AddressSpace::Immediate) {
        ensure!(
            !taken,
            Unimplemented,
            "in WGSL push constants go to {}, which this kernel uses already",
            Slot::CONSTANTS
        );
        (variable.space, variable.binding) = (AddressSpace::Uniform, place);
    }
    Ok(())
}
