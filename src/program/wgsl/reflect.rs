//! The [`EntryPoint`] of each kernel in a WGSL module.

use super::lanes::literal_bits;
use super::needs::{Survey, scalar};
use super::{WgslView, isolate, types, validation};
use crate::base::Result;
use crate::program::contents::reflect_each;
use crate::program::limits::Budget;
use crate::program::{Argument, Binding, EntryPoint, Slot, SpecValues, Specialization, features};
use naga::valid::{FunctionInfo, GlobalUse};
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, TypeInner};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn entry_points(code: WgslView, symbols: Option<&[&str]>, budget: &Budget) -> Result<Vec<EntryPoint>> {
    let module = code.module;
    let (survey, specializations) = (Survey::new(module), specializations(&module.ir));
    let kernels: Vec<_> = (module.ir.entry_points.iter().enumerate())
        .filter(|(_, kernel)| kernel.stage == naga::ShaderStage::Compute)
        .map(|(index, kernel)| (kernel.name.as_str(), (kernel, module.info.get_entry_point(index))))
        .collect();
    reflect_each(&kernels, symbols, budget, |&(kernel, info)| {
        let needs = survey.kernel(&kernel.function, info);
        let mut entry = EntryPoint {
            symbol: kernel.name.clone(),
            workgroup_size: kernel.workgroup_size,
            specializations: specializations.clone(),
            features: needs.features,
            subgroups: needs.subgroups.conclude(),
            ..EntryPoint::default()
        };
        let mut sized_by_override = false;
        let (mut type_names, mut constants) = (BTreeMap::new(), Vec::new());
        for (variable, usage) in used_variables(&module.ir, info) {
            let ty = &module.ir.types[variable.ty].inner;
            sized_by_override |= matches!(ty, TypeInner::Array { size: ArraySize::Pending(_), .. });
            if variable.space == AddressSpace::Immediate {
                entry.push_constant_size = fixed_size(&module.ir, variable.ty).next_multiple_of(4) as u32;
                constants = types::fields(&module.ir, variable);
            }
            entry.features.extend(features_of(&module.ir, variable));
            if let Some(binding) = binding(&module.ir, variable, usage)? {
                type_names.insert(binding.slot, types::type_name(&module.ir, variable.ty));
                entry.bindings.push(binding);
            }
        }
        entry.bindings = Binding::merge_aliases(entry.bindings)?;
        let bound =
            entry.bindings.iter().map(|it| Argument::of_binding(it, type_names.remove(&it.slot).unwrap_or_default()));
        entry.arguments = bound.chain(constants.into_iter().map(Argument::of_push_constant)).collect();
        entry.workgroup_memory = workgroup_memory(&module.ir, info);
        let expressions = kernel.workgroup_size_overrides.iter().flatten();
        let mut is_plain = !sized_by_override;
        for (axis, expression) in entry.workgroup_size.iter_mut().zip(expressions) {
            if let Some(expression) = expression {
                let default = plain_default(&module.ir, *expression).and_then(|bits| i32::try_from(bits).ok());
                (*axis, is_plain) = (default.unwrap_or(0) as u32, is_plain && default.is_some());
            }
        }
        if !is_plain {
            let ir = &module.ir;
            let text: usize = code.outline.ranges(&entry.symbol).iter().flatten().map(ExactSizeIterator::len).sum();
            let tables = ir.functions.len() + ir.types.len() + ir.global_variables.len() + ir.global_expressions.len();
            budget.spend(tables + text / 4)?;
            // Defaults that are missing or unusable are no fault until the kernel is specialised without values.
            if let Ok(shape) = shape(code, &entry, &SpecValues::new()) {
                (entry.workgroup_size, entry.workgroup_memory) = shape;
            }
        }
        Ok(entry)
    })
}

/// What a variable needs of the device, beyond what its type does anywhere.
fn features_of(ir: &naga::Module, variable: &GlobalVariable) -> Option<String> {
    match variable.space {
        AddressSpace::Uniform if validation::is_packed(ir, variable.ty) => Some("uniformBufferStandardLayout".into()),
        AddressSpace::Immediate if types::has_16_bits(ir, variable.ty) => Some("storagePushConstant16".into()),
        AddressSpace::Handle => types::unusual_image(&ir.types[variable.ty].inner).map(features::of_unusual_image),
        _ => None,
    }
}

fn plain_default(ir: &naga::Module, expression: Handle<naga::Expression>) -> Option<u64> {
    match ir.global_expressions[expression] {
        naga::Expression::Override(handle) => literal_bits(ir, &ir.global_expressions[ir.overrides[handle].init?]),
        ref other => literal_bits(ir, other),
    }
}

/// The workgroup size and memory of a kernel under `values`. Must run on the large stack.
pub fn shape(code: WgslView, entry: &EntryPoint, values: &SpecValues) -> Result<([u32; 3], u64)> {
    let (ir, info) = isolate(code, entry, values)?;
    Ok((ir.entry_points[0].workgroup_size, workgroup_memory(&ir, info.get_entry_point(0))))
}

fn used_variables<'a>(
    ir: &'a naga::Module,
    info: &FunctionInfo,
) -> impl Iterator<Item = (&'a GlobalVariable, GlobalUse)> {
    ir.global_variables.iter().map(|(handle, variable)| (variable, info[handle])).filter(|(_, usage)| !usage.is_empty())
}

fn workgroup_memory(ir: &naga::Module, info: &FunctionInfo) -> u64 {
    let shared = used_variables(ir, info).filter(|(variable, _)| variable.space == AddressSpace::WorkGroup);
    shared.map(|(variable, _)| fixed_size(ir, variable.ty)).sum()
}

/// A type's size without any array whose length is not known yet.
fn fixed_size(ir: &naga::Module, ty: Handle<naga::Type>) -> u64 {
    match ir.types[ty].inner {
        TypeInner::Array { size, stride, .. } => match size.resolve(ir.to_ctx()) {
            Ok(naga::proc::IndexableLength::Known(length)) => u64::from(length) * u64::from(stride),
            _ => 0,
        },
        TypeInner::Struct { ref members, span } => match members.last() {
            Some(last) if ir.types[last.ty].inner.is_dynamically_sized(&ir.types) => last.offset.into(),
            _ => span.into(),
        },
        TypeInner::Scalar(naga::Scalar::BOOL) => 4,
        ref other => other.size(ir.to_ctx()).into(),
    }
}

fn binding(ir: &naga::Module, variable: &GlobalVariable, usage: GlobalUse) -> Result<Option<Binding>> {
    let Some(place) = &variable.binding else { return Ok(None) };
    let (slot, name) = (Slot { set: place.group, binding: place.binding }, variable.name.clone().unwrap_or_default());
    Ok(Some(Binding {
        slot,
        kind: types::binding_kind(ir, variable).map_err(|what| Binding::unsupported(&name, slot, &what))?,
        name,
        reads: usage.intersects(GlobalUse::READ | GlobalUse::ATOMIC),
        writes: usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
        measures: usage.contains(GlobalUse::QUERY),
        min_size: if variable.space == AddressSpace::Handle { 0 } else { fixed_size(ir, variable.ty) },
    }))
}

fn specializations(ir: &naga::Module) -> Vec<Specialization> {
    // naga orders overrides by their dependencies, and gives an array's length a nameless one.
    let mut declared: Vec<_> = ir.overrides.iter().filter(|(_, it)| it.name.is_some()).collect();
    declared.sort_by_key(|&(handle, _)| ir.overrides.get_span(handle).to_range().map(|range| range.start));
    let taken: BTreeSet<u32> = declared.iter().filter_map(|(_, it)| it.id.map(u32::from)).collect();
    let mut free = (0..).filter(|id| !taken.contains(id));
    let describe = |(_, it): (_, &naga::Override)| {
        Some(Specialization {
            id: it.id.map(u32::from).or_else(|| free.next())?,
            name: it.name.clone()?,
            scalar: scalar(ir.types[it.ty].inner.scalar()?)?,
            default: it.init.and_then(|init| literal_bits(ir, &ir.global_expressions[init])),
        })
    };
    let mut found: Vec<_> = declared.into_iter().filter_map(describe).collect();
    found.sort_by_key(|constant| constant.id);
    found
}
