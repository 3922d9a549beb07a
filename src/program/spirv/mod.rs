//! SPIR-V: repair, validation and reflection.

mod evaluate;
mod lanes;
mod outline;
mod reflect;
mod repair;
mod types;
mod usage;
mod validate;
pub mod words;

pub use outline::{Code, Outline};
pub(super) use reflect::{fields_at, shape};
pub use validate::{disassemble_spirv, validate_spirv};

use super::Module;
use super::limits::Budget;
use super::load::Loaded;
use crate::Options;
use crate::base::Result;

pub(super) fn load(bytes: &[u8], symbols: Option<&[&str]>, options: &Options, budget: &Budget) -> Result<Loaded> {
    let words = repair::repair(words::from_bytes(bytes)?);
    let layout_feature = if options.disable_validation { None } else { validate::layout_feature(&words, options)? };
    let outline = Outline::new(&words)?;
    let entry_points =
        reflect::entry_points(Code { words: &words, outline: &outline }, symbols, layout_feature.as_deref(), budget)?;
    Ok(Loaded { module: Module::Spirv(words), outline: Some(outline), entry_points, is_clspv: false })
}
