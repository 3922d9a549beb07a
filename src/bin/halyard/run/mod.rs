//! `halyard run`. A case file or the short form describes a launch, which gives outputs.

mod case;
mod launch;
mod memory;
mod outputs;
mod short;
mod timing;

pub use case::ADDRESSING;

use crate::files;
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
    /// Then run it this many more times, and print their timings
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: Option<u32>,
    /// Write a trace, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With a kernel instead of a case file")]
    short: short::Arguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let Some(path) = &arguments.trace else { return run_and_report(arguments, options) };
    halyard::begin_trace()?;
    let outcome = run_and_report(arguments, options);
    // The trace of a failure is worth having too.
    let written = halyard::end_trace(path);
    outcome.and_then(|outcome| written.map(|()| outcome))
}

fn run_and_report(Arguments { file, save, repeat, short, .. }: &Arguments, options: &Options) -> Result<Outcome> {
    let (launch, lines) = if files::has_extension(file, "json") {
        ensure!(
            *short == short::Arguments::default(),
            InvalidArgument,
            "a case file takes no arguments or launch options; it gives them itself"
        );
        case::read(file, options)?
    } else {
        (short.launch(file, options)?, None)
    };
    let mut ready = launch.prepare(options)?;
    ready.record()?.run()?;
    let (outputs, printed) = (ready.take_outputs()?, ready.take_printed());
    if let Some(folder) = save {
        outputs::save(&outputs, folder)?;
    }
    let outcome = outputs::report_printed(&printed, lines.as_deref())?.max(outputs::report(&outputs)?);
    if let Some(count) = *repeat {
        timing::repeat(&ready, count)?;
    }
    Ok(outcome)
}
