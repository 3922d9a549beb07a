//! `halyard compile`.

use crate::report::Outcome;
use crate::{files, input};
use halyard::toolchain::clspv;
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// OpenCL C source
    file: PathBuf,
    /// Where to write the SPIR-V
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// clspv's options, as one string
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    options: Option<String>,
    /// More of clspv's options, each passed as it is
    #[arg(last = true, value_name = "CLSPV_OPTION")]
    rest: Vec<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let for_clspv = [clspv::split_options(arguments.options.as_deref().unwrap_or_default())?, arguments.rest.clone()];
    files::write(&arguments.output, &input::compile(&arguments.file, &for_clspv.concat(), options)?)?;
    Ok(Outcome::Fine)
}
