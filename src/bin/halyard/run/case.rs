//! Case files: a launch and its expected results, in JSON.

use super::launch::{Bound, Entry, Launch, choose_entry, grid};
use super::outputs::Output;
use crate::array::{Array, Tolerance};
use crate::files;
use halyard::program::Slot;
use halyard::{Context, Options, Result};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Other keys are notes.
#[derive(Deserialize)]
struct Case {
    format: Option<String>,
    executable: Option<PathBuf>,
    entry: Option<Entry>,
    workgroups: Option<Vec<u32>>,
    #[serde(default)]
    constants: Vec<i64>,
    bindings: Option<Vec<Binding>>,
    args: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    rtol: f64,
    #[serde(default)]
    atol: f64,
}

#[derive(Deserialize)]
struct Binding {
    #[serde(default)]
    set: u32,
    binding: u32,
    input: Option<PathBuf>,
    expect: Option<PathBuf>,
}

pub fn read(path: &Path, options: &Options) -> Result<Launch> {
    let bytes = files::read(path)?;
    serde_json::from_slice::<Case>(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes))
        .map_err(|cause| error!(InvalidArgument, "{cause}"))
        .and_then(|case| case.launch(path.parent().unwrap_or(Path::new("")), options))
        .context(|| format!("in the case {}", path.display()))
}

fn required<T>(value: Option<T>, key: &str) -> Result<T> {
    value.ok_or_else(|| error!(InvalidArgument, "`{key}` is missing"))
}

/// A 32-bit word, given signed or unsigned.
pub fn word(value: i64) -> Result<u32> {
    let word = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
    word.map_err(|_| error!(InvalidArgument, "the constant {value} does not fit in 32 bits"))
}

impl Case {
    fn launch(self, folder: &Path, options: &Options) -> Result<Launch> {
        ensure!(self.args.is_none(), Unimplemented, "cases with `args` cannot be run; give `bindings` and `constants`");
        let executable = folder.join(required(self.executable, "executable")?);
        let program = files::load_program(&executable, self.format.as_deref(), options)?;
        let (tolerance, mut slots) = (Tolerance::new(self.rtol, self.atol)?, BTreeSet::new());
        let bind = |binding: Binding| {
            let slot = Slot { set: binding.set, binding: binding.binding };
            ensure!(slots.insert(slot), InvalidArgument, "{slot} is given twice");
            binding.load(slot, folder, tolerance).context(|| format!("for {slot}"))
        };
        Ok(Launch {
            entry: choose_entry(&program, self.entry.as_ref())?,
            program,
            workgroups: grid(&required(self.workgroups, "workgroups")?)?,
            constants: self.constants.into_iter().map(word).collect::<Result<_>>()?,
            bindings: required(self.bindings, "bindings")?.into_iter().map(bind).collect::<Result<_>>()?,
        })
    }
}

impl Binding {
    fn load(self, slot: Slot, folder: &Path, tolerance: Tolerance) -> Result<Bound> {
        let output = self.expect.map(|path| Output::expecting(&folder.join(path), &slot.to_string(), tolerance));
        let output = output.transpose()?;
        let contents = match (self.input, &output) {
            (Some(path), _) => Array::load(&folder.join(path))?,
            (None, Some(output)) => Array::zeros_like(&output.got)?,
            (None, None) => fail!(InvalidArgument, "a binding needs `input`, `expect` or both"),
        };
        if let Some(output) = &output {
            let (given, expected) = (contents.bytes.len(), output.got.bytes.len());
            ensure!(given == expected, InvalidArgument, "`input` has {given} bytes, but `expect` has {expected}");
        }
        Ok(Bound { slot, contents, output })
    }
}
