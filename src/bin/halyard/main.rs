//! The `halyard` command. Each subcommand is a module with a function `run`.
#![forbid(unsafe_code)]

#[macro_use]
mod report;
mod array;
mod devices;
mod files;
mod run;

use clap::{Parser, Subcommand};
use halyard::{Options, Result};
use report::Outcome;
use std::io::Write;
use std::process::ExitCode;

/// Runs GPU compute kernels.
#[derive(Parser)]
#[command(name = "halyard", version, after_help = "Exit status: 0, fine; 1, results differ; 2, an error.")]
struct Arguments {
    /// The device's index, or part of its name [default: HALYARD_DEVICE, or the best one]
    #[arg(long, global = true)]
    device: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices, and describe the one that would be used
    Devices,
    /// Run a case file, or one kernel on some arrays
    Run(run::Arguments),
}

fn execute(arguments: Arguments) -> Result<Outcome> {
    let mut options = Options::from_environment()?;
    if let Some(device) = &arguments.device {
        options.set("device", device)?;
    }
    match arguments.command {
        Command::Devices => devices::run(&options),
        Command::Run(arguments) => run::run(&arguments, &options),
    }
}

fn main() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::ResultsDiffer) => ExitCode::from(1),
        Err(error) => {
            // There is nowhere left to report a failure to report.
            let _ = writeln!(std::io::stderr(), "halyard: {error}");
            ExitCode::from(2)
        }
    }
}
