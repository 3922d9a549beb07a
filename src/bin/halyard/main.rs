//! The `halyard` command. Each subcommand is a module with a function `run`.
#![deny(unsafe_code)]

#[macro_use]
#[path = "../../base/error_macros.rs"]
mod error_macros;
#[macro_use]
mod report;
mod array;
mod cache;
mod compile;
mod devices;
mod disassemble;
mod doctor;
mod files;
mod input;
mod inspect;
#[cfg(unix)]
#[expect(unsafe_code, reason = "it handles a signal, and calls nothing of Halyard's")]
mod interrupt;
mod pack;
mod progress;
mod run;
mod translate;
mod validate;

use clap::{Parser, Subcommand};
use halyard::{Code, Error, Options, Result};
use report::Outcome;
use std::io::Write;
use std::process::ExitCode;

/// Runs GPU compute kernels and whole models.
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
    /// Check each device and back end against known answers, and print a report for a bug ticket
    Doctor(doctor::Arguments),
    /// Run a case file, or a model or a kernel on some arguments
    Run(Box<run::Arguments>),
    /// Show a file's functions and kernels, and what they take
    Inspect(inspect::Arguments),
    /// Check a file's code
    Validate(validate::Arguments),
    /// Print a file's code as text
    Disassemble(disassemble::Arguments),
    /// Compile ONNX or MLIR to a .vmfb with IREE's compiler, or GLSL, HLSL, Slang or OpenCL C to SPIR-V
    Compile(compile::Arguments),
    /// Translate a kernel to MSL, WGSL or SPIR-V
    Translate(translate::Arguments),
    /// Put kernels in IREE's WebGPU container
    Pack(pack::Arguments),
    /// Show or clear the disk cache
    Cache(cache::Arguments),
}

fn execute(arguments: Arguments) -> Result<Outcome> {
    halyard::forward_logs();
    let mut options = Options::from_environment()?;
    if let Some(device) = &arguments.device {
        options.set("device", device)?;
    }
    if std::env::var_os("HALYARD_CACHE_DIR").is_none() {
        options.cache_dir = cache::default_folder();
    }
    match arguments.command {
        Command::Devices => devices::run(&options),
        Command::Doctor(arguments) => doctor::run(&arguments, &options),
        Command::Run(arguments) => run::run(&arguments, &options),
        Command::Inspect(arguments) => inspect::run(&arguments, &options),
        Command::Validate(arguments) => validate::run(&arguments, &options),
        Command::Disassemble(arguments) => disassemble::run(&arguments, &options),
        Command::Compile(arguments) => compile::run(&arguments, &options),
        Command::Translate(arguments) => translate::run(&arguments, &options),
        Command::Pack(arguments) => pack::run(&arguments, &options),
        Command::Cache(arguments) => cache::run(&arguments, &options),
    }
}

fn main() -> ExitCode {
    #[cfg(unix)]
    interrupt::outlive_children();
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
