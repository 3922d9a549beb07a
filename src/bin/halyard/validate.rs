//! `halyard validate`.

use crate::input::Reading;
use crate::report::{Outcome, printable};
use halyard::program::{self, Module, Program};
use halyard::translate::portable::to_wgsl;
use halyard::{Context, Excess, Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model, or a kernel of any format
    file: PathBuf,
    /// Check SPIR-V for this Vulkan version too; 1.1spv1.4 is 1.1 with VK_KHR_spirv_1_4
    #[arg(long, value_name = "VERSION", value_parser = ENVIRONMENTS.map(|row| row.0))]
    vulkan: Option<String>,
    /// Check too that it fits WebGPU's default limits, and that WGSL can express its kernels
    #[arg(long)]
    webgpu: bool,
    #[command(flatten)]
    reading: Reading,
}

/// The name, then the minor versions of Vulkan and SPIR-V.
const ENVIRONMENTS: [(&str, u32, u32); 5] =
    [("1.0", 0, 0), ("1.1", 1, 3), ("1.1spv1.4", 1, 4), ("1.2", 2, 5), ("1.3", 3, 6)];

pub fn run(Arguments { file, vulkan, webgpu, reading }: &Arguments, options: &Options) -> Result<Outcome> {
    let mut options = options.clone();
    options.set("disable_validation", "0")?;
    let environment = ENVIRONMENTS.iter().find(|row| Some(row.0) == vulkan.as_deref());
    let (contents, model) = reading.load_with_model(file, &options)?;
    let (programs, model) = (contents.programs()?, model.transpose()?);
    let mut misfits = Vec::new();
    for (name, program) in programs {
        let label = name.map_or_else(|| file.display().to_string(), |name| printable(&name));
        for (index, module) in program.modules.iter().enumerate() {
            if let (Module::Spirv(words), Some((_, vulkan, spirv))) = (module, environment) {
                program::validate_spirv(words, 1 << 22 | vulkan << 12, 1 << 16 | spirv << 8)
                    .context(|| format!("in module {index} of {label}"))?;
            }
        }
        program.warnings().for_each(|warning| eprintln!("halyard: warning: {}; in {label}", printable(warning)));
        say!("{label}: valid {}; entry points: {}", program.format.name(), program.entry_points.len());
        for entry in (0..program.entry_points.len()).filter(|_| *webgpu) {
            misfits.extend(kernel_misfits(&program, entry, &options)?);
        }
    }
    if let Some(model) = model {
        say!("{}: valid bytecode; functions: {}", file.display(), model.functions.len());
        misfits.extend(model.webgpu_excesses().iter().map(|excess| describe("the model", excess)));
    }
    if *webgpu {
        ensure!(misfits.is_empty(), OutOfRange, "{} does not fit WebGPU:\n  {}", file.display(), misfits.join("\n  "));
        say!("{}: fits WebGPU's default limits", file.display());
    }
    Ok(Outcome::Fine)
}

fn describe(subject: &str, Excess { limit, needed, default, .. }: &Excess) -> String {
    format!("{subject} needs {limit} of {needed}, and the default is {default}")
}

/// A line for each way in which a kernel does not fit. One that needs an optional feature of WebGPU's fits, with a note.
fn kernel_misfits(program: &Program, entry: usize, options: &Options) -> Result<Vec<String>> {
    let subject = format!("`{}`", printable(&program.entry_points[entry].name));
    let mut lines: Vec<_> = program.webgpu_excesses(entry)?.iter().map(|excess| describe(&subject, excess)).collect();
    match to_wgsl(program, entry, options) {
        Err(cause) => lines.push(format!("{subject} has no form in WGSL: {}", printable(&cause.message()))),
        Ok(text) => {
            for extension in text.lines().filter_map(|line| line.strip_prefix("enable ")?.strip_suffix(';')) {
                say!("{subject} needs WebGPU's optional {extension}");
            }
        }
    }
    Ok(lines)
}
