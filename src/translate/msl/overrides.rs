//! One entry point of any stage as a module of its own, with the request's overrides applied.

use crate::base::{Result, text};
use crate::program::wgsl;
use std::collections::{BTreeMap, HashMap};

pub fn isolate(code: wgsl::WgslView, entry_point: &str, values: &BTreeMap<String, f64>) -> Result<naga::Module> {
    let ir = &code.module.ir;
    let by_name = resolve(ir, values)?;
    let value_of = |name: &str, has_default: bool| {
        let Some(&value) = by_name.get(name) else {
            ensure!(has_default, InvalidArgument, "override `{name}` has no default and no value");
            return Ok(None);
        };
        let declared = ir.overrides.iter().find(|(_, declared)| declared.name.as_deref() == Some(name));
        check_value(name, value, declared.and_then(|(_, it)| ir.types[it.ty].inner.scalar())).map(|()| Some(value))
    };
    Ok(wgsl::specialize(code, entry_point, value_of)?.0)
}

/// The values by their overrides' names. One that only another entry point uses is no mistake.
fn resolve<'a>(ir: &'a naga::Module, values: &BTreeMap<String, f64>) -> Result<HashMap<&'a str, f64>> {
    let declared = || ir.overrides.iter().filter_map(|(_, it)| Some((it.name.as_deref()?, it.id)));
    let ids = declared().filter_map(|(name, id)| Some((id?.to_string(), name)));
    let keys: HashMap<_, _> = declared().map(|(name, _)| (name.to_owned(), name)).chain(ids).collect();
    let mut by_name = HashMap::new();
    for (key, &value) in values {
        let Some(&name) = keys.get(key) else {
            fail!(NotFound, "there is no override `{key}`; the WGSL has {}", text::list(declared().map(|it| it.0)));
        };
        ensure!(by_name.insert(name, value).is_none(), InvalidArgument, "override `{name}` is set by name and by id");
    }
    Ok(by_name)
}

/// Fractions are dropped, as in WebGPU.
fn check_value(name: &str, value: f64, scalar: Option<naga::Scalar>) -> Result<()> {
    let (kept, least, most) = match scalar {
        Some(naga::Scalar::I32) => (value.trunc(), i32::MIN.into(), i32::MAX.into()),
        Some(naga::Scalar::U32) => (value.trunc(), 0.0, u32::MAX.into()),
        Some(naga::Scalar::F16) => (value, half::f16::MIN.into(), half::f16::MAX.into()),
        Some(naga::Scalar::F32) => (value, f32::MIN.into(), f32::MAX.into()),
        _ => (value, f64::MIN, f64::MAX),
    };
    let fits = (least..=most).contains(&kept);
    ensure!(fits, InvalidArgument, "override `{name}` is {value:?}; its type holds {least:?} to {most:?}");
    Ok(())
}
