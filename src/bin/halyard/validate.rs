//! `halyard validate`.

use crate::input::Reading;
use crate::report::{Outcome, printable};
use halyard::program::{self, Module};
use halyard::{Context, Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model, or a kernel of any format
    file: PathBuf,
    /// Check SPIR-V for this Vulkan version too; 1.1spv1.4 is 1.1 with VK_KHR_spirv_1_4
    #[arg(long, value_name = "VERSION", value_parser = ENVIRONMENTS.map(|row| row.0))]
    vulkan: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

/// The name, then the minor versions of Vulkan and SPIR-V.
const ENVIRONMENTS: [(&str, u32, u32); 5] =
    [("1.0", 0, 0), ("1.1", 1, 3), ("1.1spv1.4", 1, 4), ("1.2", 2, 5), ("1.3", 3, 6)];

pub fn run(Arguments { file, vulkan, reading }: &Arguments, options: &Options) -> Result<Outcome> {
    let mut options = options.clone();
    options.set("disable_validation", "0")?;
    let environment = ENVIRONMENTS.iter().find(|row| Some(row.0) == vulkan.as_deref());
    let (contents, model) = reading.load_with_model(file, &options)?;
    let (programs, model) = (contents.programs()?, model.transpose()?);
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
    }
    if let Some(model) = model {
        say!("{}: valid bytecode; functions: {}", file.display(), model.functions.len());
    }
    Ok(Outcome::Fine)
}
