//! WGSL: parsing, validation and reflection, through naga.
//!
//! `scan` and `expansion` check the limits. `lower` then parses the text (`syntax`), mends what naga would get wrong
//! (`passes`, `constant`), and has naga read the result. `reflect` describes each kernel, and `isolate` gives one its
//! overrides.

mod constant;
pub mod edit;
mod expansion;
mod isolate;
mod lanes;
mod layouts;
mod lower;
mod messages;
mod needs;
pub mod operands;
mod outline;
mod passes;
pub mod pixel_local;
mod reflect;
mod scan;
pub mod syntax;
mod types;
mod uniformity;
mod validation;
mod view;
pub mod walk;

pub use isolate::{isolate, specialize};
pub(super) use layouts::layouts;
pub use messages::explain;
pub use outline::Outline;
pub(super) use reflect::shape;
pub(super) use scan::has_tokens;
pub(super) use types::fields_at;
pub use types::has_16_bits;
pub use validation::{has_packed_uniforms, validate, validate_with};
pub use view::WgslView;

use super::contents::LoadedModule;
use super::limits::{self, Budget};
use super::{Module, WgslModule};
use crate::base::{Result, text};

pub(super) fn load(bytes: &[u8], symbols: Option<&[&str]>, budget: &Budget) -> Result<LoadedModule> {
    let (module, outline) = parse_within(bytes, budget)?;
    outline.warnings.iter().for_each(|warning| log!(Warning, "{warning}"));
    let entry_points = reflect::entry_points(WgslView { module: &module, outline: &outline }, symbols, budget)?;
    let outline = super::Outline::Wgsl(outline);
    Ok(LoadedModule { module: Module::Wgsl(Box::new(module)), outline, entry_points, is_clspv: false })
}

/// One kernel, as its code alone describes it. Must run on the large stack.
pub(super) fn describe(code: WgslView, symbol: &str) -> Result<Vec<super::EntryPoint>> {
    reflect::entry_points(code, Some(&[symbol]), &Budget::default())
}

/// Valid code of any stage, without reflection. Must run on the large stack.
pub fn parse(bytes: &[u8]) -> Result<(WgslModule, Outline)> {
    parse_within(bytes, &Budget::default())
}

fn parse_within(bytes: &[u8], budget: &Budget) -> Result<(WgslModule, Outline)> {
    limits::check("the WGSL's size in bytes", bytes.len(), limits::WGSL_BYTES)?;
    // A C caller may well count its string's terminator.
    let source = text::from_file(bytes)?.trim_end_matches('\0');
    scan::check(source)?;
    expansion::check(source)?;
    let lower::Lowered { ir, info, outline } = lower::module(source, budget)?;
    Ok((WgslModule { source: source.into(), ir, info }, outline))
}
