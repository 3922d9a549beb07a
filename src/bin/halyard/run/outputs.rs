//! What is done with a kernel's or a model's results.

use crate::array::{Array, Comparison, Tolerance};
use crate::files;
use crate::report::Outcome;
use halyard::Result;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// An array that is read back.
pub struct Output {
    /// What reports call it.
    pub label: String,
    /// Its name when saved, with no folder.
    pub file_name: OsString,
    /// Zeros until the work has run.
    pub got: Array,
    /// Without this it is printed.
    pub expected: Option<Expected>,
}

pub struct Expected {
    array: Array,
    tolerance: Tolerance,
    path: PathBuf,
}

impl Output {
    /// An output that should be like the array in a file.
    pub fn expecting(path: &Path, place: &str, tolerance: Tolerance) -> Result<Self> {
        let expected = Array::load(path)?;
        let file_name = path.file_name().unwrap_or_default().to_owned();
        Ok(Self {
            label: format!("{} ({place})", file_name.display()),
            file_name,
            got: Array::zeros_like(&expected)?,
            expected: Some(Expected { array: expected, tolerance, path: path.into() }),
        })
    }
}

pub fn save(outputs: &[Output], folder: &Path) -> Result<()> {
    let mut names = HashMap::new();
    let kept: HashSet<_> = outputs.iter().filter_map(|it| it.expected.as_ref()?.path.canonicalize().ok()).collect();
    for Output { file_name, got, label, .. } in outputs {
        if let Some(path) = folder.join(file_name).canonicalize().ok().filter(|path| kept.contains(path)) {
            fail!(InvalidArgument, "saving would replace {}, which is expected; choose another folder", path.display());
        }
        if let Some((other, _)) = names.insert(file_name, (label, got)).filter(|(_, other)| *other != got) {
            fail!(InvalidArgument, "{other} and {label} differ, and would be saved under one name");
        }
    }
    std::fs::create_dir_all(folder).map_err(|cause| files::failure("create", folder, cause))?;
    outputs.iter().try_for_each(|output| output.got.save(&folder.join(&output.file_name)))
}

/// `what` is the kind of thing that ran.
pub fn report(outputs: &[Output], what: &str) -> Result<Outcome> {
    if outputs.is_empty() {
        say!("the {what} ran; there is no output to compare");
    }
    let mut outcome = Outcome::Fine;
    for Output { label, got, expected, .. } in outputs {
        let Some(Expected { array: expected, tolerance, .. }) = expected else {
            say!("{label}: {got}");
            continue;
        };
        // A plain number is compared by its value, whatever width NumPy saved it with.
        if got.shape != expected.shape || (got.element != expected.element && !got.shape.is_empty()) {
            say!("{label}: got {}, expected {}", got.type_name(), expected.type_name());
            outcome = Outcome::ResultsDiffer;
            continue;
        }
        let comparison = Comparison::new(got, expected, *tolerance);
        say!("{label}: {comparison}");
        if !comparison.matches() {
            outcome = Outcome::ResultsDiffer;
        }
    }
    Ok(outcome)
}

/// Shows what a kernel printed, and compares its lines in any order.
pub fn report_printed(printed: &str, expected: Option<&[String]>) -> Result<Outcome> {
    const SHOWN: usize = 10;
    printed.lines().try_for_each(|line| crate::report::line(format_args!("{line}")))?;
    let Some(expected) = expected else { return Ok(Outcome::Fine) };
    let mut surplus = BTreeMap::<&str, i64>::new();
    printed.lines().for_each(|line| *surplus.entry(line).or_default() += 1);
    expected.iter().for_each(|line| *surplus.entry(line).or_default() -= 1);
    surplus.retain(|_, count| *count != 0);
    if surplus.is_empty() {
        say!("printed text: all {} lines match", expected.len());
        return Ok(Outcome::Fine);
    }
    say!("printed text: {} lines differ", surplus.len());
    for (line, count) in surplus.iter().take(SHOWN) {
        say!("  {} {line:?}", if *count > 0 { "unexpected" } else { "missing" });
    }
    Ok(Outcome::ResultsDiffer)
}
