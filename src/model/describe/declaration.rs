//! Reads a function's declaration, as in `sync func @main(%x: tensor<?x4xf32> {...}) -> (%y: i32)`.

use super::types::{TensorType, ValueInfo, ValueType};
use crate::model::tensor::ElementType;

/// The inputs and the outputs. A model's author may write any text here, so one that is not understood is none.
pub fn parse(text: &str) -> Option<[Vec<ValueInfo>; 2]> {
    let (inputs, rest) = list(text.split_once('(')?.1)?;
    let (outputs, _) = list(rest.split_once('(')?.1)?;
    Some([inputs, outputs])
}

/// The values up to a closing parenthesis, and what follows it.
fn list(text: &str) -> Option<(Vec<ValueInfo>, &str)> {
    let (mut values, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0usize, false);
    for (at, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '<' | '{' | '[' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            ')' | '>' | '}' | ']' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                if at > start {
                    values.push(value(&text[start..at])?);
                }
                start = at + 1;
                if character == ')' {
                    return Some((values, &text[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

fn value(text: &str) -> Option<ValueInfo> {
    let (name, rest) = text.trim().strip_prefix('%')?.split_once(": ")?;
    let written = rest.split(" {").next()?;
    let value_type = match written.strip_prefix("tensor<").and_then(|inner| inner.strip_suffix('>')) {
        Some(inner) => ValueType::Tensor(tensor(inner.split(',').next()?)),
        None if written == "!hal.buffer_view" => ValueType::Tensor(TensorType::default()),
        None if written == "!hal.buffer" => ValueType::Storage,
        None => ElementType::from_name(written).map_or(ValueType::Unsupported(written.into()), ValueType::Scalar),
    };
    Some(ValueInfo { name: name.into(), value_type })
}

fn tensor(mut text: &str) -> TensorType {
    let mut shape = Vec::new();
    while let Some((dim, rest)) = text.split_once('x').filter(|(dim, _)| *dim == "?" || dim.parse::<usize>().is_ok()) {
        shape.push(dim.parse().ok());
        text = rest;
    }
    TensorType { element: ElementType::from_name(text), shape: Some(shape).filter(|_| !text.starts_with('*')) }
}
