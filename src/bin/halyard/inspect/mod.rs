//! `halyard inspect`. The table and the JSON show the same records.

mod model;
mod records;
mod table;

use crate::input::{Contents, Member, Reading};
use crate::report::{Outcome, printable};
use halyard::{Options, Result};
use records::{Executable, Vmfb};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model, or a kernel of any format
    file: PathBuf,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

fn print_json(record: &impl serde::Serialize) -> Result<()> {
    say!("{}", serde_json::to_string_pretty(record).map_err(|cause| error!(Internal, "{cause}"))?);
    Ok(())
}

pub fn run(Arguments { file, json, reading }: &Arguments, options: &Options) -> Result<Outcome> {
    let (contents, info) = reading.load_with_model(file, options)?;
    let model = info.as_ref().map(model::Model::from);
    match &contents {
        Contents::One(program) if *json => print_json(&Executable::from(program))?,
        Contents::One(program) => table::print(&file.display().to_string(), &program.into())?,
        Contents::Several(members) if *json => {
            print_json(&Vmfb { format: "vmfb", model, executables: members.iter().map(Executable::from).collect() })?
        }
        Contents::Several(members) => {
            say!("{}: vmfb; executables: {}", file.display(), members.len());
            model.as_ref().map_or(Ok(()), model::Model::print)?;
            for member @ Member { name, .. } in members {
                table::print(&format!("\nexecutable {}", printable(name)), &member.into())?;
            }
        }
    }
    // With no kernels, a program that cannot be run leaves nothing of use in the file.
    if matches!(&contents, Contents::Several(members) if members.is_empty()) {
        info.transpose()?;
    }
    contents.programs().map(|_| Outcome::Fine)
}
