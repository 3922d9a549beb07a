//! A kernel that calls `debugPrintf`, made to print as OpenCL's kernels do.

use super::limits::Budget;
use super::{EntryPoint, Module, Place, Program, Supplied, Supply, spirv};
use crate::Options;
use crate::base::{Result, helpers};

impl Program {
    /// A program of that one kernel, which takes a print buffer; or None if it does not print. The original stays as it
    /// is, since a plain HAL dispatch has no such buffer to give.
    pub(crate) fn with_printing(&self, entry: &EntryPoint, options: &Options) -> Result<Option<Self>> {
        let Module::Spirv(_) = self.modules[entry.module] else { return Ok(None) };
        let Some(printing) = spirv::printing::lower(self.spirv(entry.module)?)? else { return Ok(None) };
        let (bytes, symbols) = (bytemuck::cast_slice(&printing.words), [entry.symbol.as_str()]);
        let mut loaded =
            helpers::on_large_stack(|| spirv::load(bytes, false, Some(&symbols), options, &Budget::default()))?;
        let found = loaded.entry_points.remove(0);
        if found.bindings.len() == entry.bindings.len() {
            return Ok(None);
        }
        let mut entry = EntryPoint { module: 0, bindings: found.bindings, ..entry.clone() };
        let value = Supply::PrintBuffer(spirv::printing::BUFFER_BYTES);
        entry.supplied.push(Supplied { value, place: Place::Binding(printing.slot) });
        entry.features.extend(found.features);
        entry.print_formats = printing.formats.into();
        Ok(Some(Self {
            format: self.format,
            fingerprints: vec![loaded.module.fingerprint()],
            modules: vec![loaded.module],
            entry_points: vec![entry],
            outlines: vec![loaded.outline],
        }))
    }
}
