//! `halyard run`. A case file or the short form describes a launch, which gives outputs.

mod case;
mod launch;
mod outputs;
mod short;

use crate::report::Outcome;
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A case file (.json), or a kernel of any format
    file: PathBuf,
    /// Write each output to this folder, whether or not it matched
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With a kernel instead of a case file")]
    short: short::Arguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let Arguments { file, save, short } = arguments;
    let launch = if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        ensure!(
            *short == short::Arguments::default(),
            InvalidArgument,
            "a case file takes no arrays or launch options; it gives them itself"
        );
        case::read(file, options)?
    } else {
        short.launch(file, options)?
    };
    let outputs = launch.run(options)?;
    if let Some(folder) = save {
        outputs::save(&outputs, folder)?;
    }
    outputs::report(&outputs)
}
