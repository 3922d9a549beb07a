//! A case file's JSON, whichever kind of case it holds.

use halyard::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct CaseFile {
    text: Vec<u8>,
    /// Null if the text is not JSON.
    pub json: Value,
    /// What the case's paths are relative to.
    pub folder: PathBuf,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = halyard::program::read_file(path)?;
        halyard::program::check_text(&bytes)?;
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).to_vec();
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Ok(Self { json: serde_json::from_slice(&text).unwrap_or_default(), text, folder })
    }

    /// Beside `executable` or `source`, `model` is only a note.
    pub fn is_for_model(&self) -> bool {
        let has = |key| !self.json[key].is_null();
        has("model") && !has("executable") && !has("source")
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.text).map_err(|cause| {
            let hint = "; JSON has no comments or trailing commas, and \"nan\" and \"inf\" need their quotes";
            error!(InvalidArgument, "{cause}{}", if cause.is_syntax() { hint } else { "" })
        })
    }
}

/// A misspelt key would be taken for a note, and leaving out one of `keys` need not make a case fail.
pub fn check_spelling(object: &Value, keys: &[&str]) -> Result<()> {
    for meant in keys.iter().filter(|&&meant| object.get(meant).is_none()) {
        let is_near = |key: &&String| key.len() < 32 && strsim::osa_distance(&key.to_lowercase(), meant) <= 2;
        if let Some(key) = object.as_object().and_then(|object| object.keys().find(is_near)) {
            fail!(InvalidArgument, "`{key}` is not a key; write `{meant}`, or give a note a name less like it");
        }
    }
    Ok(())
}
