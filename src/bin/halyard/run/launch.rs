//! One dispatch on buffers that are bound by set and binding.

use super::outputs::Output;
use crate::array::Array;
use halyard::program::{Program, Slot};
use halyard::{Context, Device, Options, Result};
use std::sync::Arc;

pub struct Launch {
    pub program: Program,
    pub entry: usize,
    pub workgroups: [u32; 3],
    pub constants: Vec<u32>,
    pub bindings: Vec<Bound>,
}

/// A buffer, and what it holds at the start.
pub struct Bound {
    pub slot: Slot,
    pub contents: Array,
    /// Has the same size in bytes.
    pub output: Option<Output>,
}

/// An entry point, as users pick one.
#[derive(Clone, serde::Deserialize)]
#[serde(untagged, expecting = "`entry` must be an ordinal or a name")]
pub enum Entry {
    Ordinal(usize),
    Name(String),
}

/// Without a choice, the program must have only one.
pub fn choose_entry(program: &Program, choice: Option<&Entry>) -> Result<usize> {
    match (choice, program.entry_points.as_slice()) {
        (Some(Entry::Name(name)), _) => program.find(name),
        (Some(&Entry::Ordinal(ordinal)), _) => program.entry_point(ordinal).map(|_| ordinal),
        (None, [] | [_]) => program.entry_point(0).map(|_| 0),
        (None, all) => {
            let names: Vec<_> = all.iter().take(32).map(|entry| entry.name.as_str()).collect();
            fail!(InvalidArgument, "choose an entry point; there are {}: {}", all.len(), names.join(", "))
        }
    }
}

/// Axes that are left out are 1.
pub fn grid(counts: &[u32]) -> Result<[u32; 3]> {
    ensure!(matches!(counts.len(), 1..=3), InvalidArgument, "`workgroups` needs 1 to 3 counts, not {}", counts.len());
    Ok(std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1)))
}

impl Launch {
    pub fn run(self, options: &Options) -> Result<Vec<Output>> {
        let device = Device::open(options)?;
        let executable = device.executable(Arc::new(self.program))?;
        let upload = |bytes: &[u8]| {
            // Kernels reach bytes and halves through whole words.
            let padding = &[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()];
            let buffer = device.buffer(bytes.len() + padding.len())?;
            buffer.write(0, bytes)?;
            buffer.write(bytes.len(), padding).map(|()| buffer)
        };
        let buffers = (self.bindings.iter())
            .map(|bound| upload(&bound.contents.bytes).context(|| format!("for {}", bound.slot)))
            .collect::<Result<Vec<_>>>()?;
        let slots: Vec<_> = self.bindings.iter().map(|bound| bound.slot).zip(&buffers).collect();

        let mut commands = device.commands()?;
        commands.dispatch(&executable, self.entry, &slots, &self.constants, self.workgroups)?;
        commands.run()?;

        let wanted =
            self.bindings.into_iter().zip(&buffers).filter_map(|(bound, buffer)| Some((bound.output?, buffer)));
        wanted.map(|(mut output, buffer)| buffer.read(0, &mut output.got.bytes).map(|()| output)).collect()
    }
}
