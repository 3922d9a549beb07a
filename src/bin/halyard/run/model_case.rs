//! A model's case file: a call and its expected results, in JSON.

use super::call::{Call, Input};
use super::json::{CaseFile, check_spelling};
use crate::array::{Array, Tolerance};
use crate::input::Reading;
use halyard::{Context, Result};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Other keys are notes.
#[derive(Deserialize)]
struct Case {
    model: PathBuf,
    options: Option<String>,
    function: Option<String>,
    #[serde(default)]
    inputs: Vec<PathBuf>,
    #[serde(default)]
    expect: Vec<PathBuf>,
    #[serde(default)]
    parameters: BTreeMap<String, Files>,
    #[serde(default)]
    rtol: f64,
    #[serde(default)]
    atol: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a scope in `parameters` has a file or a list of files")]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

pub fn read(file: &CaseFile) -> Result<Call> {
    let Case { model, options, function, inputs, expect, parameters, rtol, atol } = file.parse()?;
    check_spelling(&file.json, &["function", "inputs", "expect", "parameters", "options"])?;
    let scope_files = |(scope, files): (String, Files)| {
        let paths = match files {
            Files::One(path) => vec![path],
            Files::Several(paths) => paths,
        };
        paths.into_iter().map(move |path| (scope.clone(), file.folder.join(path)))
    };
    let input = |(position, path): (usize, &PathBuf)| {
        Array::load(&file.folder.join(path)).map(Input::Array).context(|| format!("for argument {position}"))
    };
    Ok(Call {
        reading: Reading {
            options: options.filter(|_| halyard::toolchain::iree::is_source(&model)),
            ..Reading::default()
        },
        model: file.folder.join(model),
        function,
        parameters: parameters.into_iter().flat_map(scope_files).collect(),
        inputs: inputs.iter().enumerate().map(input).collect::<Result<_>>()?,
        expected: expect.iter().map(|path| file.folder.join(path)).collect(),
        tolerance: Tolerance::new(rtol, atol)?,
    })
}
