//! What must be known of an ONNX file before IREE's importer is run on it.
//!
//! The messages are those of `onnx.proto`, with only the fields that lead to a version or a tensor.

use crate::base::Result;
use prost::Message;
use std::collections::BTreeSet;

pub struct Outline {
    /// The version of ONNX's own operators.
    pub opset: i64,
    /// The files that hold tensors' data, relative to the model's folder.
    pub external_files: BTreeSet<String>,
}

#[derive(Message)]
struct Model {
    #[prost(message, optional, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    opsets: Vec<Opset>,
    #[prost(message, repeated, tag = "25")]
    functions: Vec<Function>,
}

#[derive(Message)]
struct Opset {
    #[prost(string, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct Function {
    #[prost(message, repeated, tag = "7")]
    nodes: Vec<Node>,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    initializers: Vec<Tensor>,
}

#[derive(Message)]
struct Node {
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(message, optional, tag = "5")]
    tensor: Option<Tensor>,
    #[prost(message, optional, tag = "6")]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = "10")]
    tensors: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    graphs: Vec<Graph>,
}

#[derive(Message)]
struct Tensor {
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Pair>,
}

#[derive(Message)]
struct Pair {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

pub fn read(bytes: &[u8]) -> Result<Outline> {
    let not_onnx = |cause: &dyn std::fmt::Display| {
        let start = bytes[..bytes.len().min(40)].escape_ascii();
        error!(InvalidArgument, "this is not an ONNX model, or it is cut short: {cause}. It starts with \"{start}\"")
    };
    let Model { graph, opsets, functions } = Model::decode(bytes).map_err(|cause| not_onnx(&cause))?;
    let Graph { mut nodes, initializers: mut tensors } = graph.ok_or_else(|| not_onnx(&"it has no graph"))?;
    nodes.extend(functions.into_iter().flat_map(|function| function.nodes));
    while let Some(node) = nodes.pop() {
        for attribute in node.attributes {
            tensors.extend(attribute.tensor.into_iter().chain(attribute.tensors));
            for graph in attribute.graph.into_iter().chain(attribute.graphs) {
                nodes.extend(graph.nodes);
                tensors.extend(graph.initializers);
            }
        }
    }
    let locations = tensors.into_iter().flat_map(|tensor| tensor.external_data).filter(|pair| pair.key == "location");
    let own = opsets.iter().find(|opset| matches!(&*opset.domain, "" | "ai.onnx"));
    Ok(Outline {
        opset: own.map_or(1, |opset| opset.version),
        external_files: locations.map(|pair| pair.value).collect(),
    })
}
