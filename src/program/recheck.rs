//! A program's fields are public, so a Rust caller may have changed them since it was validated. This checks them again
//! before a device trusts them.

use super::limits::Budget;
use super::{EntryPoint, Module, Program, spirv, wgsl};
use crate::Options;
use crate::base::{Context, Result, helpers};
use std::ops::Range;
use std::sync::Arc;

impl Program {
    /// The program, or a copy with its changed SPIR-V validated again, if these entry points can safely be run. Nobody
    /// can change it afterwards, since it is shared.
    pub(crate) fn rechecked(self: Arc<Self>, ordinals: Range<usize>, options: &Options) -> Result<Arc<Self>> {
        let check = || {
            let entries = &self.entry_points[ordinals];
            let count = self.fingerprints.len();
            ensure!(self.modules.len() == count, InvalidArgument, "it has {} modules, not {count}", self.modules.len());
            let mut used: Vec<_> = entries.iter().map(|entry| entry.module).collect();
            used.dedup();
            ensure!(used.iter().all(|&index| index < count), InvalidArgument, "an entry point has no module");
            let is_changed = used.iter().any(|&index| self.modules[index].fingerprint() != self.fingerprints[index]);
            let program = if is_changed { Arc::new(self.reloaded(options)?) } else { self.clone() };
            entries.iter().try_for_each(|entry| program.check_description(entry)).map(|()| program)
        };
        helpers::on_large_stack(check).context(|| "the program was changed after it was loaded".into())
    }

    fn reloaded(&self, options: &Options) -> Result<Self> {
        let (mut modules, mut outlines, budget) = (Vec::new(), Vec::new(), Budget::default());
        for module in &self.modules {
            let Module::Spirv(words) = module else { fail!(InvalidArgument, "SPIR-V was replaced by WGSL") };
            let loaded = spirv::load(bytemuck::cast_slice(words), false, Some(&[]), options, &budget)?;
            modules.push(loaded.module);
            outlines.push(loaded.outline);
        }
        let fingerprints = modules.iter().map(Module::fingerprint).collect();
        Ok(Self { format: self.format, modules, entry_points: self.entry_points.clone(), outlines, fingerprints })
    }

    /// WGSL needs no more than this, since it is validated again whenever it is translated.
    fn check_description(&self, claimed: &EntryPoint) -> Result<()> {
        let found = match self.modules[claimed.module] {
            Module::Spirv(_) => spirv::describe(self.spirv(claimed.module)?, &claimed.symbol)?,
            Module::Wgsl(_) => wgsl::describe(self.wgsl(claimed.module)?, &claimed.symbol)?,
        };
        let has_bindings = |actual: &EntryPoint| {
            actual.bindings.len() == claimed.bindings.len()
                && actual.bindings.iter().zip(&claimed.bindings).all(|(actual, claimed)| {
                    (actual.slot, actual.kind) == (claimed.slot, claimed.kind) && (claimed.writes || !actual.writes)
                })
        };
        for actual in &found {
            for (what, is_covered) in [
                ("bindings", has_bindings(actual)),
                ("push_constant_size", actual.push_constant_size <= claimed.push_constant_size),
                ("workgroup_size", actual.workgroup_size == claimed.workgroup_size),
                ("workgroup_memory", actual.workgroup_memory <= claimed.workgroup_memory),
                ("features", actual.features.is_subset(&claimed.features)),
                ("specializations", actual.specializations.len() == claimed.specializations.len()),
            ] {
                ensure!(is_covered, InvalidArgument, "the `{what}` of `{}` no longer fits its code", claimed.name);
            }
        }
        Ok(())
    }
}
