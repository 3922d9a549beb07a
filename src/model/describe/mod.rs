//! Describes a model's functions and parameters, from its declarations and its code.

mod declaration;
mod demands;
mod inference;
pub mod types;

use super::bytecode::convention::Kind;
use super::bytecode::{Export, Module};
use super::tensor::ElementType;
use crate::base::Result;
use crate::program::vmfb;
use inference::{Fact, Inference};
use std::collections::HashSet;
use types::*;

/// The export that runs once, when a model is loaded.
pub const INITIALIZER: &str = "__init";
/// The export that runs when an instance is released.
pub const FINALIZER: &str = "__deinit";
/// A model from ONNX has each function twice. The one with this ending takes fences, and the other calls it.
pub const ASYNC_ENDING: &str = "$async";

/// The description, and the position among the exports of each of its functions.
pub fn describe(module: &Module, segments: &[&[u8]]) -> Result<(ModelInfo, Vec<usize>)> {
    let names: HashSet<_> = module.exports.iter().map(|export| export.name.as_str()).collect();
    let (mut inference, mut functions, mut positions) = (Inference::new(module, segments), Vec::new(), Vec::new());
    module.export(INITIALIZER).map(|export| inference.export(export.function));
    for (position, export) in module.exports.iter().enumerate() {
        let is_twin = export.name.strip_suffix(ASYNC_ENDING).is_some_and(|plain| names.contains(plain));
        if !is_twin && ![INITIALIZER, FINALIZER].contains(&&*export.name) {
            functions.push(function(export, &mut inference)?);
            positions.push(position);
        }
    }
    for &[executable, format] in &inference.executables {
        vmfb::check_executable(segments[executable], segments[format])?;
    }
    let parameters = inference.parameters.into_iter().map(|((scope, key), byte_length)| ParameterInfo {
        scope: scope.to_string(),
        key,
        byte_length,
    });
    Ok((ModelInfo { functions, parameters: parameters.collect(), demands: inference.demands }, positions))
}

fn function(export: &Export, inference: &mut Inference) -> Result<FunctionInfo> {
    let mut kinds = export.convention.fixed_arguments()?;
    if export.takes_fences {
        ensure!(kinds.ends_with(&[Kind::Reference; 2]), InvalidArgument, "`{}` lacks its two fences", export.name);
        kinds.truncate(kinds.len() - 2);
    }
    let result_kinds = &export.convention.results;
    let declared = export.declaration.as_deref().and_then(declaration::parse);
    let fits = |[inputs, outputs]: &[Vec<_>; 2]| inputs.len() >= kinds.len() && outputs.len() == result_kinds.len();
    let [declared_inputs, declared_outputs] = declared.filter(fits).unwrap_or_default();
    let results = inference.export(export.function);

    let input = |(position, &kind)| {
        value(format!("input{position}"), kind, declared_inputs.get(position), inference.asserted.get(&position))
    };
    let inputs: Vec<_> = kinds.iter().enumerate().map(input).collect();
    let output = |(position, &kind)| {
        let found = match results.get(position) {
            Some(Fact::Tensor(tensor)) => Some(&**tensor),
            Some(Fact::Argument(passed)) => inference.asserted.get(passed),
            _ => None,
        };
        value(format!("output{position}"), kind, declared_outputs.get(position), found)
    };
    Ok(FunctionInfo {
        name: export.name.clone(),
        outputs: result_kinds.iter().enumerate().map(output).collect(),
        inputs,
    })
}

/// What the code does counts for more than what is declared.
fn value(default_name: String, kind: Kind, declared: Option<&ValueInfo>, found: Option<&TensorType>) -> ValueInfo {
    let value_type = match (kind, found, declared.map(|declared| &declared.value_type)) {
        (Kind::Reference, Some(found), _) if found.element.is_some() => ValueType::Tensor(found.clone()),
        (Kind::Reference, _, None | Some(ValueType::Scalar(_))) => ValueType::Tensor(TensorType::default()),
        (Kind::Reference, _, Some(declared)) => declared.clone(),
        // Anything narrower than a word travels in one.
        (Kind::I32, _, Some(&ValueType::Scalar(element))) if is_narrow(element) => ValueType::Scalar(element),
        (Kind::I32, ..) => ValueType::Scalar(ElementType::I32),
        (Kind::I64, ..) => ValueType::Scalar(ElementType::I64),
        (Kind::F32, ..) => ValueType::Scalar(ElementType::F32),
        (Kind::F64, ..) => ValueType::Scalar(ElementType::F64),
    };
    ValueInfo { name: declared.map_or(default_name, |declared| declared.name.clone()), value_type }
}

fn is_narrow(element: ElementType) -> bool {
    (element.is_integer() && (1..=32).contains(&element.bits()))
        || [ElementType::F16, ElementType::BF16].contains(&element)
}
