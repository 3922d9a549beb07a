//! One kernel as a module of its own, with its overrides applied.

use super::{explain, validate, walk};
use crate::base::{Context, Result};
use crate::program::{EntryPoint, ScalarKind, SpecValues, Specialization, WgslModule};
use naga::back::pipeline_constants::process_overrides;
use naga::compact::{KeepUnused, compact};
use naga::valid::ModuleInfo;
use std::collections::HashMap;

/// Must run on the large stack.
pub fn isolate(module: &WgslModule, entry: &EntryPoint, values: &SpecValues) -> Result<(naga::Module, ModuleInfo)> {
    let ir = extract(&module.ir, &entry.symbol)?;
    let info = validate(&ir).map_err(|cause| error!(Internal, "naga lost a kernel's validity: {}", explain(&cause)))?;
    if ir.overrides.is_empty() {
        return Ok((ir, info));
    }
    apply(&ir, &info, entry, values).context(|| format!("in entry point `{}`", entry.name))
}

/// naga would copy every other kernel's code too, which is quadratic over a module.
pub fn extract(whole: &naga::Module, symbol: &str) -> Result<naga::Module> {
    let Some(entry) = whole.entry_points.iter().find(|entry| entry.name == symbol) else {
        fail!(InvalidArgument, "the code has no entry point `{symbol}`");
    };
    let called = walk::call_tree(whole, &entry.function);
    let mut functions = naga::Arena::new();
    for (handle, function) in whole.functions.iter() {
        let kept = if called.contains(&handle) { function.clone() } else { naga::Function::default() };
        functions.append(kept, whole.functions.get_span(handle));
    }
    let mut ir = naga::Module {
        types: whole.types.clone(),
        special_types: whole.special_types.clone(),
        constants: whole.constants.clone(),
        overrides: whole.overrides.clone(),
        global_variables: whole.global_variables.clone(),
        global_expressions: whole.global_expressions.clone(),
        functions,
        entry_points: vec![entry.clone()],
        diagnostic_filters: whole.diagnostic_filters.clone(),
        diagnostic_filter_leaf: whole.diagnostic_filter_leaf,
        doc_comments: None,
    };
    compact(&mut ir, KeepUnused::No);
    Ok(ir)
}

fn apply(
    ir: &naga::Module,
    info: &ModuleInfo,
    entry: &EntryPoint,
    values: &SpecValues,
) -> Result<(naga::Module, ModuleInfo)> {
    let by_name: HashMap<_, _> = entry.specializations.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut constants = naga::back::PipelineConstants::default();
    for (_, declared) in ir.overrides.iter() {
        let Some(&known) = declared.name.as_deref().and_then(|name| by_name.get(name)) else { continue };
        let Specialization { id, name, .. } = known;
        let Some(&bits) = values.get(id) else {
            ensure!(
                declared.init.is_some(),
                InvalidArgument,
                "override `{name}` (id {id}) has no default and no value"
            );
            continue;
        };
        let number = number(known, bits);
        ensure!(number.is_finite(), InvalidArgument, "override `{name}` (id {id}) is {number}; WGSL needs it finite");
        constants.insert(declared.id.map_or_else(|| name.clone(), |id| id.to_string()), number);
    }
    let (ir, info) = process_overrides(ir, info, None, &constants)
        .map_err(|cause| error!(InvalidArgument, "the overrides cannot be applied: {}", explain(&cause)))?;
    Ok((ir.into_owned(), info.into_owned()))
}

/// Every type that an override can have fits a double exactly.
fn number(constant: &Specialization, bits: u64) -> f64 {
    match (constant.scalar.kind, constant.scalar.bytes) {
        (ScalarKind::Float, 2) => half::f16::from_bits(bits as u16).into(),
        (ScalarKind::Float, 4) => f32::from_bits(bits as u32).into(),
        (ScalarKind::Float, _) => f64::from_bits(bits),
        (ScalarKind::Signed, 2) => (bits as i16).into(),
        (ScalarKind::Signed, _) => (bits as i32).into(),
        (_, 2) => (bits as u16).into(),
        _ => (bits as u32).into(),
    }
}
