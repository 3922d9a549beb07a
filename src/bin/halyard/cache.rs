//! `halyard cache`.

use crate::report::{self, Outcome};
use halyard::cache::{Folder, Kind, Usage};
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Remove every entry, and no other file
    #[arg(long)]
    clear: bool,
}

pub fn default_folder() -> Option<PathBuf> {
    let absolute = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    Some(absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(in_home)))?.join("halyard"))
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let Some(folder) = Folder::from_options(options) else {
        say!("nothing is cached; set HALYARD_CACHE_DIR to a folder");
        return Ok(Outcome::Fine);
    };
    if arguments.clear {
        folder.clear()?;
    }
    let usage = folder.usage()?;
    let total = usage.iter().map(|usage| usage.bytes).sum::<u64>();
    say!("{}: {total} of at most {} bytes", folder.path.display(), folder.limit);
    let row = |(kind, usage): (Kind, Usage)| [kind.name().into(), usage.entries.to_string(), usage.bytes.to_string()];
    report::table("  ", ["kind", "entries", "bytes"], Kind::ALL.into_iter().zip(usage).map(row))?;
    Ok(Outcome::Fine)
}
