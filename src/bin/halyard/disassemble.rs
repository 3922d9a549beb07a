//! `halyard disassemble`.

use crate::files;
use crate::input::{Entry, Reading};
use crate::report::{Outcome, printable};
use halyard::program::{self, Module};
use halyard::{Options, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kernel of any format
    file: PathBuf,
    /// Only the module that has this entry point
    #[arg(long, short)]
    entry: Option<Entry>,
    /// Where to write the text [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// The mark that starts a comment, and the code.
fn text_of(module: &Module) -> Result<(&'static str, String)> {
    Ok(match module {
        Module::Spirv(words) => (";", program::disassemble_spirv(words)?),
        Module::Wgsl(module) => ("//", module.source.clone()),
    })
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    files::write_text(arguments.output.as_deref(), &disassemble(arguments, options)?)?;
    Ok(Outcome::Fine)
}

fn disassemble(Arguments { file, entry, reading, .. }: &Arguments, options: &Options) -> Result<String> {
    // Invalid code is what people most need to read.
    let mut options = options.clone();
    options.set("disable_validation", "1")?;
    let bytes = reading.bytes(file, &options)?;
    // A bare module is shown as it is: with clspv's reflection, and even with no compute entry point.
    if let (Ok(words), None, None, None) = (program::spirv_words(&bytes), entry, &reading.executable, &reading.format) {
        return program::disassemble_spirv(&words);
    }
    let contents = reading.parse(&bytes, file, &options)?;
    if entry.is_some() {
        let (program, entry) = contents.kernel(entry.as_ref())?;
        return Ok(text_of(&program.modules[program.entry_points[entry].module])?.1);
    }
    let mut parts = Vec::new();
    for (name, program) in contents.programs()? {
        for (index, module) in program.modules.iter().enumerate() {
            let (comment, code) = text_of(module)?;
            parts.push(match &name {
                Some(name) => format!("{comment} Module {index} of {}\n{code}", printable(name)),
                None if program.modules.len() > 1 => format!("{comment} Module {index}\n{code}"),
                None => code,
            });
        }
    }
    Ok(parts.join("\n"))
}
