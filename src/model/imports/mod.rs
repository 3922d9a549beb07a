//! The functions that a program imports, over the HAL's objects.
//!
//! IREE adds imports and changes their signatures without always raising a version, so each is found by
//! its name and its signature. To add one, give it a row in one of the `IMPORTS` tables, and a test.

mod arguments;
mod buffers;
mod check;
pub mod context;
mod device;
mod parameters;
mod queue;
mod recording;

use super::bytecode::{Import, Module};
use super::objects::value::Value;
use super::vm::{Host, Results};
use crate::base::{Context as _, Error, Result, text};
use crate::program::format::cure_for_target;
use arguments::Arguments;
use context::{Context, Handler, Row};
use std::collections::BTreeSet;

/// Each module, and its latest version.
const MODULES: [(&str, u32); 3] = [("hal", 7), ("io_parameters", 0), ("check", 0)];
/// What only programs that are compiled for the CPU import.
const CPU_MODULES: [&str; 3] = ["hal_inline", "hal_loader", "vmvx"];

pub fn all() -> impl Iterator<Item = &'static Row> {
    [device::IMPORTS, buffers::IMPORTS, recording::IMPORTS, queue::IMPORTS, parameters::IMPORTS, check::IMPORTS]
        .into_iter()
        .flatten()
}

/// A handler for each of the module's imports, or none for an optional one that is unknown.
pub fn resolve(module: &Module) -> Result<Vec<Option<Handler>>> {
    for dependency in module.dependencies.iter().filter(|dependency| !dependency.is_optional) {
        let (name, least) = (&dependency.name, dependency.least_version);
        let (_, latest) = MODULES.iter().find(|known| known.0 == name).ok_or_else(|| unknown_module(name))?;
        ensure!(
            least <= *latest,
            Unimplemented,
            "the model needs version {least} of `{name}`, and the latest supported is {latest}; compile it with \
             IREE 3.14 or earlier"
        );
    }
    let find = |import: &Import| {
        let row =
            all().find(|(name, signatures, _)| *name == import.name && signatures.contains(&&*import.convention.text));
        // A check that is left out passes, so one with a signature that is not known is refused.
        let may_be_absent = import.is_optional && !import.name.starts_with("check.");
        if row.is_some() || may_be_absent { Ok(row.map(|row| row.2)) } else { Err(unknown_import(import)) }
    };
    module.imports.iter().map(find).collect()
}

fn unknown_module(name: &str) -> Error {
    if CPU_MODULES.contains(&name) {
        return cure_for_target(name);
    }
    let known = text::list(MODULES.map(|module| module.0));
    error!(Unimplemented, "the model imports from the module `{name:.80}`; those supported are {known}")
}

fn unknown_import(Import { name, convention, .. }: &Import) -> Error {
    let module = name.split('.').next().unwrap_or_default();
    if !MODULES.iter().any(|known| known.0 == module) {
        return unknown_module(module).annotate(format!("for the import `{name:.200}`"));
    }
    let found = format!("the model imports `{name:.200}` with the signature `{:.80}`", convention.text);
    let signatures: Vec<_> = all().filter(|row| row.0 == name).flat_map(|row| row.1).collect();
    if !signatures.is_empty() {
        return error!(Unimplemented, "{found}; those supported are {}", text::list(signatures));
    }
    if name.contains("channel") || name.contains("collective") {
        return error!(Unimplemented, "{found}, and collectives are not supported; compile it for one device");
    }
    let family = name.rsplit_once('.').map_or(module, |(family, _)| family);
    let prefix = if all().any(|row| row.0.starts_with(family)) { family } else { module };
    let related: BTreeSet<_> = all().map(|row| row.0).filter(|known| known.starts_with(prefix)).collect();
    error!(Unimplemented, "{found}, which is unknown; the nearest supported are {}", text::list(related))
}

/// The imports of one call.
pub struct Imports<'a> {
    pub declared: &'a [Import],
    pub handlers: &'a [Option<Handler>],
    pub context: Context<'a>,
}

impl Host for Imports<'_> {
    fn is_resolved(&self, import: usize) -> bool {
        self.handlers[import].is_some()
    }

    fn call(&mut self, import: usize, arguments: &[Value], tuple_counts: &[usize]) -> Result<Results> {
        let name = &self.declared[import].name;
        let handler =
            self.handlers[import].ok_or_else(|| error!(NotFound, "the optional import `{name:.200}` is absent"))?;
        handler(&mut self.context, &mut Arguments::new(arguments, tuple_counts)).context(|| format!("in `{name}`"))
    }
}
