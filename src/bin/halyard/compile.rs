//! `halyard compile`.

use crate::report::Outcome;
use crate::{files, input};
use halyard::toolchain::{clspv, iree};
use halyard::{Device, Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model (.onnx or .mlir), or GLSL, HLSL, Slang or OpenCL C
    file: PathBuf,
    /// Where to write the .vmfb or the SPIR-V
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The compiler's options, as one string
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    options: Option<String>,
    /// More of the compiler's options, each passed as it is
    #[arg(last = true, value_name = "COMPILER_OPTION")]
    rest: Vec<String>,
}

pub fn run(Arguments { file, output, options: text, rest }: &Arguments, options: &Options) -> Result<Outcome> {
    let flags = [clspv::split_options(text.as_deref().unwrap_or_default())?, rest.clone()].concat();
    let compiled = if iree::is_source(file) {
        // A build machine need have no device, but one that is asked for must be there.
        let device = Device::open(options);
        let device = if options.device.is_some() { Some(device?) } else { device.ok() };
        input::compile_model(file, &flags, device.as_ref(), options)?
    } else {
        input::compile(file, &flags, options)?
    };
    files::write(output, &compiled).map(|()| Outcome::Fine)
}
