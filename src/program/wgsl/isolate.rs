//! One kernel as a module of its own, with its overrides applied.

use super::syntax::{self, DeclarationKind, GlobalDeclaration, LiteralExpression, build};
use super::{WgslView, explain, lower, validate, walk};
use crate::base::{Context, Result};
use crate::program::{EntryPoint, ScalarKind, SpecValues, Specialization};
use naga::back::pipeline_constants::process_overrides;
use naga::common::wgsl::TryToWgsl;
use naga::compact::{KeepUnused, compact};
use naga::valid::ModuleInfo;
use std::collections::HashMap;

/// Must run on the large stack.
pub fn isolate(code: WgslView, entry: &EntryPoint, values: &SpecValues) -> Result<(naga::Module, ModuleInfo)> {
    let by_name: HashMap<_, _> = entry.specializations.iter().map(|it| (it.name.as_str(), it)).collect();
    let value_of = |name: &str, has_default: bool| {
        let Some(&known) = by_name.get(name) else { return Ok(None) };
        let (id, number) = (known.id, values.get(&known.id).map(|&bits| number(known, bits)));
        ensure!(
            has_default || number.is_some(),
            InvalidArgument,
            "override `{name}` (id {id}) has no default and no value"
        );
        if let Some(number) = number.filter(|number| !number.is_finite()) {
            fail!(InvalidArgument, "override `{name}` (id {id}) is {number}; WGSL needs it finite");
        }
        Ok(number)
    };
    specialize(code, &entry.symbol, value_of).context(|| format!("in entry point `{}`", entry.name))
}

/// An entry point of any stage. `value_of` is asked for each override that it uses, by name, and is told whether that
/// has a default. Must run on the large stack.
pub fn specialize(
    code: WgslView,
    symbol: &str,
    value_of: impl Fn(&str, bool) -> Result<Option<f64>>,
) -> Result<(naga::Module, ModuleInfo)> {
    let mut ir = extract(&code.module.ir, symbol)?;
    let mut values = HashMap::new();
    for (_, declared) in ir.overrides.iter() {
        let Some(name) = &declared.name else { continue };
        values.extend(value_of(name, declared.init.is_some())?.map(|value| (name.clone(), (declared.id, value))));
    }
    let check =
        |ir: &_| validate(ir).map_err(|cause| error!(Internal, "naga lost a kernel's validity: {}", explain(&cause)));
    if !ir.overrides.is_empty() {
        ir = match code.outline.ranges(symbol) {
            Some(ranges) => {
                let whole = read_again(code, &ranges, &values).context(|| "the overrides cannot be applied".into())?;
                extract(&whole, symbol)?
            }
            None => {
                let keyed = values.into_iter().map(|(name, (id, value))| (id.map_or(name, |id| id.to_string()), value));
                let info = check(&ir)?;
                let applied = process_overrides(&ir, &info, None, &keyed.collect());
                let refusal = |cause| error!(InvalidArgument, "the overrides cannot be applied: {}", explain(&cause));
                applied.map_err(refusal)?.0.into_owned()
            }
        };
    }
    check(&ir).map(|info| (ir, info))
}

/// Reads the declarations in `ranges` with each override as a constant. naga's own way to apply overrides has the
/// faults of its constant evaluation, and evaluates both sides of `&&`.
fn read_again(
    code: WgslView,
    ranges: &[std::ops::Range<usize>],
    values: &HashMap<String, (Option<u16>, f64)>,
) -> Result<naga::Module> {
    let (source, whole) = (&code.module.source, &code.module.ir);
    let mut unit = syntax::parse_ranges(source, ranges).map_err(|cause| error!(Internal, "{cause}"))?.unit;
    let types =
        whole.overrides.iter().filter_map(|(_, it)| Some((it.name.as_deref()?, whole.types[it.ty].inner.scalar()?)));
    let types: HashMap<_, _> = types.collect();
    for declaration in &mut unit.global_declarations {
        let span = declaration.span();
        let GlobalDeclaration::Declaration(declared) = declaration.node_mut() else { continue };
        let name = declared.ident.to_string();
        let Some(ty) = types.get(name.as_str()).and_then(|scalar| scalar.try_to_wgsl()) else { continue };
        let mut value = match (values.get(&name), declared.initializer.take()) {
            (None, Some(default)) => default,
            // One with neither is mentioned only where it has no effect.
            (given, _) => number_literal(given.map_or(0.0, |it| it.1), ty, span),
        };
        build::wrap(&mut value, build::predeclared(ty, None));
        (declared.kind, declared.attributes, declared.initializer) = (DeclarationKind::Const, Vec::new(), Some(value));
    }
    Ok(lower::specialized(source, &mut unit)?.0)
}

fn number_literal(value: f64, ty: &str, span: syntax::Span) -> syntax::ExpressionNode {
    let literal = match ty.starts_with(['i', 'u']) {
        true => LiteralExpression::AbstractInt(value.abs() as i64),
        false => LiteralExpression::AbstractFloat(value.abs()),
    };
    let literal = build::literal(literal, span);
    if value.is_sign_negative() { build::unary(syntax::UnaryOperator::Negation, literal) } else { literal }
}

/// naga would copy every other kernel's code too, which is quadratic over a module.
fn extract(whole: &naga::Module, symbol: &str) -> Result<naga::Module> {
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
