//! WGSL: parsing, validation and reflection, through naga.

mod constants;
mod isolate;
mod needs;
mod reflect;
mod scan;
mod types;
mod walk;

pub use isolate::{extract, isolate};
pub(super) use reflect::shape;
pub(super) use types::fields_at;
pub use walk::order_memory_at_subgroup_barriers;

use super::limits::{self, Budget};
use super::load::Loaded;
use super::{Module, WgslModule};
use crate::base::{Result, text};
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};

pub(super) fn load(bytes: &[u8], symbols: Option<&[&str]>, budget: &Budget) -> Result<Loaded> {
    let module = parse_within(bytes, budget)?;
    let entry_points = reflect::entry_points(&module, symbols, budget)?;
    Ok(Loaded { module: Module::Wgsl(Box::new(module)), outline: None, entry_points, is_clspv: false })
}

/// Valid code of any stage, without reflection. Must run on the large stack.
pub fn parse(bytes: &[u8]) -> Result<WgslModule> {
    parse_within(bytes, &Budget::default())
}

fn parse_within(bytes: &[u8], budget: &Budget) -> Result<WgslModule> {
    limits::check("the WGSL's size in bytes", bytes.len(), limits::WGSL_BYTES)?;
    // A C caller may well count its string's terminator.
    let source = text::from_file(bytes)?.trim_end_matches('\0');
    let prepared = scan::prepare(source)?;
    constants::check(source)?;
    let ir = naga::front::wgsl::parse_str(&prepared).map_err(|cause| {
        let labels =
            cause.labels().map(|(_, label)| label).filter(|label| !label.is_empty() && *label != cause.message());
        let parts: Vec<_> = [cause.message()].into_iter().chain(labels).chain(cause.notes()).collect();
        fault(source, cause.labels().next().map(|(span, _)| span), &parts.join("; "))
    })?;
    needs::check_types(&ir)?;
    // naga keeps a table of every variable for every function.
    budget.spend((ir.functions.len() + ir.entry_points.len()) * ir.global_variables.len() / 16)?;
    let info = validate(&ir).map_err(|cause| {
        // The spans go from the whole function to the expression at fault.
        fault(source, cause.spans().last().map(|(span, _)| *span), &explain(cause.as_inner()))
    })?;
    Ok(WgslModule { source: source.into(), ir, info })
}

/// Allows all that naga knows; what a device lacks is refused by the entry point's features.
pub fn validate(ir: &naga::Module) -> std::result::Result<ModuleInfo, Box<naga::WithSpan<ValidationError>>> {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(ir)
}

/// An error with its causes, which is where naga puts what is wrong.
pub fn explain(error: &dyn std::error::Error) -> String {
    let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.join(": ")
}

fn fault(source: &str, span: Option<naga::Span>, message: &str) -> crate::Error {
    match span.and_then(|span| span.to_range()) {
        Some(range) => error!(InvalidArgument, "WGSL error at {}: {message}", place(source, range.start)),
        None => error!(InvalidArgument, "WGSL error: {message}"),
    }
}

/// `line:column`, from 1, with columns in characters.
fn place(source: &str, offset: usize) -> String {
    let before = source.get(..offset).unwrap_or(source);
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    format!("{}:{column}", before.matches('\n').count() + 1)
}
