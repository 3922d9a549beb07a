//! What a model takes, gives and needs.

use crate::model::tensor::ElementType;
use std::fmt;

/// A model's functions and parameters, which can be read without a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelInfo {
    /// Those that can be called, in the file's order.
    pub functions: Vec<FunctionInfo>,
    /// Those that the program names in its constants, in order of scope and key.
    pub parameters: Vec<ParameterInfo>,
    pub(crate) demands: super::demands::Demands,
}

/// One of a model's functions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// For a model from ONNX, the graph's name.
    pub name: String,
    /// What it takes.
    pub inputs: Vec<ValueInfo>,
    /// What it gives.
    pub outputs: Vec<ValueInfo>,
}

/// An input or an output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueInfo {
    /// The name in the model's source if the compiler kept it, or else one such as `input0`.
    pub name: String,
    /// Its type.
    pub value_type: ValueType,
}

/// The type of an input or an output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ValueType {
    /// A tensor.
    Tensor(TensorType),
    /// A plain number.
    Scalar(ElementType),
    /// Memory for a result to be stored in. Any tensor that is large enough will do.
    Storage,
    /// Something that a call cannot pass, by MLIR's name for it.
    Unsupported(String),
}

/// As much of a tensor's type as the model's file tells.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TensorType {
    /// Its elements' type, if that is known.
    pub element: Option<ElementType>,
    /// Its dimensions, if its rank is known. A dynamic one is `None`.
    pub shape: Option<Vec<Option<usize>>>,
}

/// A parameter that a model loads or stores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// It may be empty.
    pub scope: String,
    /// Its name in the scope.
    pub key: String,
    /// How many of its bytes the model reaches, if that is known before it runs.
    pub byte_length: Option<usize>,
}

impl TensorType {
    /// What is true of both.
    pub(crate) fn common(&self, other: &Self) -> Self {
        let shapes = self.shape.as_ref().zip(other.shape.as_ref()).filter(|(ours, theirs)| ours.len() == theirs.len());
        let dim = |(ours, theirs): (&Option<usize>, _)| ours.filter(|_| ours == theirs);
        Self {
            element: self.element.filter(|_| self.element == other.element),
            shape: shapes.map(|(ours, theirs)| ours.iter().zip(theirs).map(dim).collect()),
        }
    }

    pub(crate) fn accepts(&self, element: ElementType, dims: &[usize]) -> bool {
        let fits = |(wanted, &given): (&Option<usize>, _)| wanted.is_none_or(|wanted| wanted == given);
        self.element.is_none_or(|wanted| wanted.accepts(element))
            && self.shape.as_ref().is_none_or(|shape| shape.len() == dims.len() && shape.iter().zip(dims).all(fits))
    }
}

/// As MLIR writes it: `tensor<?x16xf32>`, with `*` for an unknown rank and `?` for any other unknown.
impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fn or_unknown(part: Option<impl fmt::Display>) -> String {
            part.map_or("?".into(), |part| part.to_string())
        }
        match self {
            Self::Tensor(TensorType { element, shape }) => {
                let dims = shape.as_ref().map(|shape| shape.iter().map(|&dim| or_unknown(dim) + "x").collect());
                write!(f, "tensor<{}{}>", dims.unwrap_or(String::from("*x")), or_unknown(*element))
            }
            Self::Scalar(element) => element.fmt(f),
            Self::Storage => f.write_str("!hal.buffer"),
            Self::Unsupported(name) => f.write_str(name),
        }
    }
}

/// As in `main(input0: tensor<4xf32>) -> (output0: f32)`.
impl fmt::Display for FunctionInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |values: &[ValueInfo]| {
            values.iter().map(|value| format!("{}: {}", value.name, value.value_type)).collect::<Vec<_>>().join(", ")
        };
        write!(f, "{}({}) -> ({})", self.name, list(&self.inputs), list(&self.outputs))
    }
}
