//! What containers hand to the readers of code, and what those hand back.

use super::limits::{self, Budget};
use super::{Constants, EntryPoint, Format, Module, Outline};
use crate::base::{Context, Result, text};

/// What a reader found, before any code has been looked at.
pub(super) struct Contents<'a> {
    pub format: Format,
    pub pieces: Vec<Piece<'a>>,
    /// By ordinal. Without a list, every compute entry point is exported.
    pub exports: Option<Vec<Export>>,
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Spirv(&'a [u8]),
    Wgsl(&'a [u8]),
}

/// What a container says of a kernel.
#[derive(Default)]
pub(super) struct Export {
    pub symbol: String,
    pub module: usize,
    /// 0 for any.
    pub subgroup_size: u32,
    /// `Uniform` holds only for a kernel that uses that buffer.
    pub constants: Constants,
    pub address_table: Option<u32>,
}

/// One piece of code, with the entry points that were asked of it, in that order.
pub(super) struct LoadedModule {
    pub module: Module,
    pub outline: Outline,
    pub entry_points: Vec<EntryPoint>,
    /// It came with clspv's reflection.
    pub is_clspv: bool,
}

/// Reflects on `symbols`, or without them on all of `known`, a module's compute entry points.
pub(super) fn reflect_each<T>(
    known: &[(&str, T)],
    symbols: Option<&[&str]>,
    budget: &Budget,
    reflect: impl Fn(&T) -> Result<EntryPoint>,
) -> Result<Vec<EntryPoint>> {
    limits::check("the number of entry points", known.len(), limits::ENTRY_POINTS)?;
    ensure!(symbols.is_some() || !known.is_empty(), InvalidArgument, "the code has no compute entry point");
    let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
    let by_name: std::collections::HashMap<_, _> = known.iter().map(|(name, kernel)| (*name, kernel)).collect();
    let reflect_one = |&symbol: &&str| {
        let kernel = by_name.get(symbol).ok_or_else(|| {
            error!(InvalidArgument, "the code has no compute entry point `{symbol}`; it has {}", text::list(&names))
        })?;
        let entry = reflect(kernel).context(|| format!("in entry point `{symbol}`"))?;
        budget.spend_on(&entry)?;
        Ok(EntryPoint { name: symbol.into(), symbol: symbol.into(), ..entry })
    };
    symbols.unwrap_or(&names).iter().map(reflect_one).collect()
}
