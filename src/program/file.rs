//! Loading from a path.

use super::{Format, Program, limits, mistakes, tvm, vmfb};
use crate::Options;
use crate::base::errno::file_failure;
use crate::base::{Context, Result};
use std::io::Read;
use std::path::Path;

impl Program {
    /// As [`load_named`](Self::load_named), from a file. A `.vulkan` file of TVM's is read with the
    /// `.tvm_meta.json` beside it.
    pub fn load_file(path: &Path, executable: Option<&str>, format: Option<Format>, options: &Options) -> Result<Self> {
        let bytes = read_file(path)?;
        let load = || {
            if bytes.starts_with(&tvm::FILE_MAGIC) && executable.is_none() && format.is_none_or(|it| it == Format::Tvm)
            {
                return tvm::load_with_meta(&bytes, &read_file(&path.with_extension("tvm_meta.json"))?, options);
            }
            Self::load_named(&bytes, executable, format, options)
        };
        load().context(|| format!("in {}", path.display()))
    }
}

/// A file's bytes, up to the limit for what it holds, since pipes and devices may never end. What a failed download leaves
/// is refused.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let failure = |cause| file_failure("read", path, cause);
    let (file, mut bytes) = (std::fs::File::open(path).map_err(failure)?, Vec::new());
    (&file).take(16).read_to_end(&mut bytes).map_err(failure)?;
    let limit = if vmfb::is_vmfb(&bytes) { limits::VMFB_BYTES } else { limits::BYTES };
    file.take(limit as u64).read_to_end(&mut bytes).map_err(failure)?;
    ensure!(bytes.len() <= limit, ResourceExhausted, "{} has over {limit} bytes", path.display());
    mistakes::check(&bytes).context(|| format!("in {}", path.display()))?;
    Ok(bytes)
}
