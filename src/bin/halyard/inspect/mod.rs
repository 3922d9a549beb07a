//! `halyard inspect`. The table and the JSON show the same records.

mod records;
mod table;

use crate::input::{Contents, Member, Reading};
use crate::report::{Outcome, printable};
use halyard::{Options, Result};
use records::{Executable, Vmfb};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kernel of any format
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
    let contents = reading.load(file, options)?;
    match &contents {
        Contents::One(program) if *json => print_json(&Executable::from(program))?,
        Contents::One(program) => table::print(&file.display().to_string(), &program.into())?,
        Contents::Several(members) if *json => {
            print_json(&Vmfb { format: "vmfb", executables: members.iter().map(Executable::from).collect() })?
        }
        Contents::Several(members) => {
            say!("{}: vmfb; executables: {}", file.display(), members.len());
            for member @ Member { name, .. } in members {
                table::print(&format!("\nexecutable {}", printable(name)), &member.into())?;
            }
        }
    }
    contents.programs().map(|_| Outcome::Fine)
}
