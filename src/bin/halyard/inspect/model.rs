//! What `inspect` reports of a model's program, as JSON and as text.

use crate::report::{printable, table};
use halyard::{FunctionInfo, ModelInfo, ParameterInfo, Result, ValueInfo};
use serde::Serialize;

#[derive(Serialize, Default)]
pub struct Model<'a> {
    functions: Vec<Function<'a>>,
    parameters: Vec<Parameter<'a>>,
    /// Why the program cannot be run. Its kernels may still be.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    inputs: Vec<Value<'a>>,
    outputs: Vec<Value<'a>>,
}

#[derive(Serialize)]
struct Value<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    type_name: String,
}

#[derive(Serialize)]
struct Parameter<'a> {
    scope: &'a str,
    key: &'a str,
    bytes: Option<usize>,
}

impl<'a> From<&'a Result<ModelInfo>> for Model<'a> {
    fn from(info: &'a Result<ModelInfo>) -> Self {
        let values = |values: &'a [ValueInfo]| {
            values.iter().map(|value| Value { name: &value.name, type_name: value.value_type.to_string() }).collect()
        };
        let function = |FunctionInfo { name, inputs, outputs, .. }: &'a _| Function {
            name,
            inputs: values(inputs),
            outputs: values(outputs),
        };
        let parameter =
            |ParameterInfo { scope, key, byte_length, .. }: &'a _| Parameter { scope, key, bytes: *byte_length };
        match info {
            Ok(ModelInfo { functions, parameters, .. }) => Self {
                functions: functions.iter().map(function).collect(),
                parameters: parameters.iter().map(parameter).collect(),
                error: None,
            },
            Err(error) => Self { error: Some(error.to_string()), ..Self::default() },
        }
    }
}

impl Model<'_> {
    pub fn print(&self) -> Result<()> {
        if let Some(error) = &self.error {
            say!("\nits program cannot be run: {error}");
        }
        for Function { name, inputs, outputs } in &self.functions {
            say!("\nfunction {}", printable(name));
            let rows = [("input", inputs), ("output", outputs)].into_iter().flat_map(|(side, values)| {
                values
                    .iter()
                    .zip(0..)
                    .map(move |(it, at)| [format!("{side} {at}"), it.name.into(), it.type_name.clone()])
            });
            table("  ", ["value", "name", "type"], rows)?;
        }
        if self.parameters.is_empty() {
            return Ok(());
        }
        say!("\nparameters needed: {}", self.parameters.len());
        let row = |&Parameter { scope, key, bytes }| {
            [scope.into(), key.into(), bytes.map_or("?".into(), |it| it.to_string())]
        };
        table("  ", ["scope", "key", "bytes"], self.parameters.iter().map(row))
    }
}
