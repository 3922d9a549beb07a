//! A program whose imports are resolved: all that its instances share, apart from the device.

use super::bytecode::Module;
use super::bytecode::instruction::{Callee, Instruction};
use super::describe::types::{ModelInfo, ParameterInfo};
use super::describe::{self, ASYNC_ENDING, INITIALIZER};
use super::imports::{self, context::Handler};
use super::parameters::{self, Parameters};
use crate::base::{Result, text, trace};
use std::collections::HashSet;

pub struct Linked {
    pub module: Module,
    pub handlers: Vec<Option<Handler>>,
    pub info: ModelInfo,
    /// The position among the module's exports of each function in `info`.
    pub exports: Vec<usize>,
}

/// What the code that can run after the initialiser refers to.
#[derive(Default)]
pub struct LaterNeeds {
    pub segments: HashSet<usize>,
    pub parameters: bool,
}

impl Linked {
    /// Also gives the file's constant segments.
    pub fn read(bytes: &[u8]) -> Result<(Self, Vec<&[u8]>)> {
        let _span = trace::span(|| "verify bytecode".into());
        crate::program::mistakes::check(bytes)?;
        let (module, segments) = Module::read(bytes)?;
        let handlers = imports::resolve(&module)?;
        let (info, exports) = describe::describe(&module, &segments)?;
        Ok((Self { module, handlers, info, exports }, segments))
    }

    pub fn later_needs(&self) -> LaterNeeds {
        let exports = self.module.exports.iter().filter(|export| export.name != INITIALIZER);
        let mut pending: Vec<_> = exports.map(|export| export.function).collect();
        let (mut visited, mut needs) = (HashSet::new(), LaterNeeds::default());
        while let Some(function) = pending.pop() {
            let code = if visited.insert(function) { &self.module.functions[function].code[..] } else { &[] };
            for instruction in code {
                match instruction {
                    Instruction::Segment { index, .. } => needs.segments.extend([index]),
                    Instruction::Call(call) => match call.callee {
                        Callee::Function(callee) => pending.push(callee),
                        Callee::Import(import) => {
                            needs.parameters |= self.module.imports[import].name.starts_with("io_parameters.");
                        }
                    },
                    _ => {}
                }
            }
        }
        needs
    }
}

impl ModelInfo {
    /// The position in `functions` of the one with this name. Without a name: the only one, or else `main`.
    pub fn find(&self, name: Option<&str>) -> Result<usize> {
        let names = || self.functions.iter().map(|function| function.name.as_str());
        let position = |name: &str| names().position(|known| known == name);
        match name {
            None if self.functions.len() == 1 => Ok(0),
            None => position("main").ok_or_else(|| {
                error!(InvalidArgument, "name one of the model's functions; it has {}", text::list(names()))
            }),
            Some(name) => position(name)
                .or_else(|| position(name.strip_suffix(ASYNC_ENDING)?))
                .ok_or_else(|| error!(NotFound, "the model has no function `{name}`; it has {}", text::list(names()))),
        }
    }

    /// A line for each parameter that has more bytes than the model reaches. A model may take just a slice of
    /// one, but more often the file has another type or shape than the model was compiled for.
    pub fn warnings(&self, parameters: &Parameters) -> Vec<String> {
        let warning = |ParameterInfo { scope, key, byte_length }: &ParameterInfo| {
            let (given, reached) = (parameters.byte_length(scope, key).ok()?, (*byte_length)?);
            let name = parameters::name(scope, key);
            (given > reached)
                .then(|| format!("{name} has {given} bytes, and the model reads only {reached}; check its type"))
        };
        self.parameters.iter().filter_map(warning).collect()
    }
}
