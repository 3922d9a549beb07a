//! `halyard run`. A case file or the short form describes a kernel's launch or a model's call, which gives outputs.

mod call;
mod case;
mod json;
mod launch;
mod memory;
mod model_case;
mod naming;
mod outputs;
mod short;
mod timing;
mod warnings;

pub use case::ADDRESSING;

use crate::files;
use crate::report::Outcome;
use call::Call;
use halyard::{Context, Options, Result};
use json::CaseFile;
use launch::Launch;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A case file (.json), a model (.vmfb, .onnx or .mlir), or a kernel of any format
    file: PathBuf,
    /// Write each output to this folder, whether or not it matched
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Then run it this many more times, and print their timings; for a model, its kernels' too
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: Option<u32>,
    /// Write a trace, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With a model or a kernel instead of a case file")]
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

fn run_and_report(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let Arguments { file, short, .. } = arguments;
    if !files::has_extension(file, "json") {
        return if short.is_for_model(file) {
            run_model(short.call(file)?, arguments, options)
        } else {
            run_kernel((short.launch(file, options)?, None), arguments, options)
        };
    }
    ensure!(
        *short == short::Arguments::default(),
        InvalidArgument,
        "a case file takes no arguments or launch options; it gives them itself"
    );
    let (case, place) = (CaseFile::read(file)?, || format!("in the case {}", file.display()));
    if case.is_for_model() {
        run_model(model_case::read(&case).context(place)?, arguments, options)
    } else {
        run_kernel(case::read(&case, options).context(place)?, arguments, options)
    }
}

/// `lines` are what it should print.
fn run_kernel(
    (launch, lines): (Launch, Option<Vec<String>>),
    arguments: &Arguments,
    options: &Options,
) -> Result<Outcome> {
    let mut ready = launch.prepare(options)?;
    ready.record()?.run()?;
    let (outputs, printed) = (ready.take_outputs()?, ready.take_printed());
    if let Some(folder) = &arguments.save {
        outputs::save(&outputs, folder)?;
    }
    let outcome = outputs::report_printed(&printed, lines.as_deref())?.max(outputs::report(&outputs, "kernel")?);
    arguments.repeat.map_or(Ok(()), |count| timing::repeat_launch(&ready, count)).map(|()| outcome)
}

fn run_model(call: Call, arguments: &Arguments, options: &Options) -> Result<Outcome> {
    let mut ready = call.prepare(options)?;
    let outputs = ready.take_outputs()?;
    if let Some(folder) = &arguments.save {
        outputs::save(&outputs, folder)?;
    }
    let outcome = outputs::report(&outputs, "function")?;
    arguments.repeat.map_or(Ok(()), |count| timing::repeat_call(&mut ready, count)).map(|()| outcome)
}
