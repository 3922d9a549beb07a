//! SPIR-V: repair, validation and reflection.

mod arrays;
mod blocks;
mod clspv;
mod depth;
mod evaluate;
mod exponents;
pub(crate) mod folding;
mod groups;
mod lanes;
mod layouts;
pub(crate) mod matrices;
#[cfg(feature = "spirv-tools")]
mod names;
mod outline;
pub(crate) mod patch;
pub(super) mod printing;
mod races;
mod reflect;
mod repair;
mod types;
mod usage;
mod validate;
pub mod words;

pub(super) use layouts::layouts;
pub use outline::{Outline, SpirvView};
pub(super) use reflect::{fields_at, shape};
pub use validate::{disassemble_spirv, validate_generated, validate_spirv};

use super::Module;
use super::contents::LoadedModule;
use super::limits::Budget;
use crate::Options;
use crate::base::{Context, Result};

/// One kernel, as its code alone describes it.
pub(super) fn describe(code: SpirvView, symbol: &str) -> Result<Vec<super::EntryPoint>> {
    reflect::entry_points(code, Some(&[symbol]), None, None, &Budget::default())
}

/// Only a bare module has clspv's reflection read. In a container, the container describes the kernels.
pub(super) fn load(
    bytes: &[u8],
    is_bare: bool,
    symbols: Option<&[&str]>,
    options: &Options,
    budget: &Budget,
) -> Result<LoadedModule> {
    let mut words = words::from_bytes(bytes)?;
    let clspv = if is_bare { clspv::extract(&mut words, budget)? } else { None };
    let mut words = repair::repair(groups::flatten(words, budget)?);
    let layout_feature = if options.validates_spirv() { validate::layout_feature(&words, options)? } else { None };
    if options.validates_spirv() && races::may_lack_barriers(&words) {
        words = races::add_missing_barriers(words);
    }
    if options.validates_spirv() {
        exponents::make_32_bit(&mut words);
    }
    let (mut outline, mut arrays) = (Outline::new(&words)?, None);
    if is_bare && let Some((split, found)) = arrays::split(SpirvView { words: &words, outline: &outline }, budget)? {
        if options.validates_spirv() {
            validate::layout_feature(&split, options).context(|| "splitting its arrays of descriptors".into())?;
        }
        (outline, words, arrays) = (Outline::new(&split)?, split, Some(found));
    }
    let mut entry_points = reflect::entry_points(
        SpirvView { words: &words, outline: &outline },
        symbols,
        clspv.as_ref(),
        layout_feature.as_deref(),
        budget,
    )?;
    if let Some(arrays) = arrays {
        entry_points.iter_mut().for_each(|entry| arrays.gather(&mut entry.arguments));
    }
    let outline = super::Outline::Spirv(outline.into());
    Ok(LoadedModule { module: Module::Spirv(words), outline, entry_points, is_clspv: clspv.is_some() })
}
