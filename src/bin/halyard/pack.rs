//! `halyard pack`.

use crate::files;
use crate::input::Reading;
use crate::report::Outcome;
use crate::translate::Values;
use halyard::translate::portable;
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// WGSL, SPIR-V or IREE's executables. Their entry points get ordinals in this order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the container
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let mut programs = Vec::new();
    for file in &arguments.files {
        programs.extend(arguments.reading.load(file, options)?.distinct()?.into_iter().map(|(_, program)| program));
    }
    files::write(&arguments.output, &portable::pack_with(&programs, &arguments.values.named()?, options)?)?;
    Ok(Outcome::Fine)
}
