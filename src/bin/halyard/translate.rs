//! `halyard translate`.

use crate::files;
use crate::input::{Entry, Reading};
use crate::report::Outcome;
use halyard::translate::{NamedValues, msl, portable};
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kernel of any format
    file: PathBuf,
    /// The language to write
    #[arg(long)]
    to: Language,
    /// The entry point's name or ordinal, if there are several
    #[arg(long, short)]
    entry: Option<Entry>,
    /// Where to write it [default for text: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct Values {
    /// Give an override or a specialisation constant a value, by its name or id
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
}

impl Values {
    pub fn named(&self) -> Result<NamedValues> {
        let mut values = NamedValues::default();
        for setting in &self.settings {
            let Some((name, value)) = setting.split_once('=') else {
                fail!(InvalidArgument, "--set takes NAME=VALUE, not `{setting}`")
            };
            values.set(name, value);
        }
        Ok(values)
    }
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Language {
    Msl,
    Wgsl,
    Spirv,
}

pub fn run(Arguments { file, to, entry, output, values, reading }: &Arguments, options: &Options) -> Result<Outcome> {
    let (program, entry) = reading.load(file, options)?.kernel(entry.as_ref())?;
    let values = &values.named()?;
    match (to, output.as_deref()) {
        (Language::Msl, output) => {
            files::write_text(output, &msl::from_program_with(&program, entry, values, options)?.source)?
        }
        (Language::Wgsl, output) => {
            files::write_text(output, &portable::to_wgsl_with(&program, entry, values, options)?)?
        }
        (Language::Spirv, Some(output)) => {
            files::write(output, bytemuck::cast_slice(&portable::to_spirv_with(&program, entry, values, options)?))?
        }
        (Language::Spirv, None) => fail!(InvalidArgument, "SPIR-V is not text; name a file for it with -o"),
    }
    Ok(Outcome::Fine)
}
