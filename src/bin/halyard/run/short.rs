//! The short form: a kernel and its arrays on the command line.

use super::case::word;
use super::launch::{Bound, Entry, Launch, choose_entry, grid};
use super::outputs::Output;
use crate::array::{Array, Element, Tolerance};
use crate::files;
use halyard::program::{Constants, EntryPoint, Slot};
use halyard::{Context, Options, Result};
use std::ffi::{OsStr, OsString};
use std::path::Path;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "short")]
pub struct Arguments {
    /// One for each buffer that the kernel uses, in order of set and binding:
    /// FILE.npy, expect:FILE.npy, or zeros:TYPE:SHAPE as in zeros:f32:4x8
    #[arg(value_name = "ARRAY")]
    arrays: Vec<OsString>,
    /// How many workgroups to run
    #[arg(long, short, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    workgroups: Vec<u32>,
    /// The entry point's name or ordinal, if there are several
    #[arg(long, short)]
    entry: Option<String>,
    /// 32-bit constants: integers, or floats if written with a point or an exponent
    #[arg(long, short, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true)]
    constants: Vec<String>,
    /// The kernel's format [default: the bytes decide]
    #[arg(long)]
    format: Option<String>,
    /// The relative tolerance for expect: [default: 0]
    #[arg(long)]
    rtol: Option<f64>,
    /// The absolute tolerance for expect: [default: 0]
    #[arg(long)]
    atol: Option<f64>,
}

/// A buffer that the kernel takes.
struct Parameter {
    slot: Slot,
    label: String,
    written: bool,
}

impl Arguments {
    pub fn launch(&self, kernel: &Path, options: &Options) -> Result<Launch> {
        let program = files::load_program(kernel, self.format.as_deref(), options)?;
        let choice =
            self.entry.as_ref().map(|text| text.parse().map_or_else(|_| Entry::Name(text.clone()), Entry::Ordinal));
        let entry = choose_entry(&program, choice.as_ref())?;
        let EntryPoint { name, workgroup_size, .. } = &program.entry_points[entry];
        let parameters = parameters(&program.entry_points[entry]);
        ensure!(
            parameters.len() == self.arrays.len(),
            InvalidArgument,
            "`{name}` takes {} arrays, and {} were given{}",
            parameters.len(),
            self.arrays.len(),
            parameters.iter().map(Parameter::describe).collect::<String>()
        );
        ensure!(
            !self.workgroups.is_empty(),
            InvalidArgument,
            "say how many workgroups to run with --workgroups; each has {workgroup_size:?} invocations"
        );
        let tolerance = Tolerance::new(self.rtol.unwrap_or(0.0), self.atol.unwrap_or(0.0))?;
        let bind = |(parameter, array): (&Parameter, &OsString)| {
            parameter.bind(array, tolerance).context(|| format!("for {}", parameter.label))
        };
        Ok(Launch {
            program,
            entry,
            workgroups: grid(&self.workgroups)?,
            constants: self.constants.iter().map(|text| constant(text.trim())).collect::<Result<_>>()?,
            bindings: parameters.iter().zip(&self.arrays).map(bind).collect::<Result<_>>()?,
        })
    }
}

fn parameters(entry: &EntryPoint) -> Vec<Parameter> {
    // What is done through an address cannot be told from the code.
    let addressed = (0..entry.address_table.unwrap_or(0)).map(|binding| Slot { set: 0, binding });
    let addressed = addressed.map(|slot| Parameter { slot, label: slot.to_string(), written: true });
    let bound = entry.bindings.iter().filter(|binding| entry.constants != Constants::Uniform(binding.slot));
    let bound = bound.map(|binding| {
        let (slot, name) = (binding.slot, &binding.name);
        let label = if name.is_empty() { slot.to_string() } else { format!("`{name}` at {slot}") };
        Parameter { slot, label, written: binding.writes }
    });
    addressed.chain(bound).collect()
}

impl Parameter {
    fn describe(&self) -> String {
        format!("\n  {}{}", self.label, if self.written { ", written" } else { "" })
    }

    fn bind(&self, array: &OsStr, tolerance: Tolerance) -> Result<Bound> {
        let Self { slot, ref label, written } = *self;
        let contents = match array.to_str().and_then(|text| text.split_once(':')) {
            Some(("expect", path)) => {
                let output = Output::expecting(Path::new(path), label, tolerance)?;
                return Ok(Bound { slot, contents: Array::zeros_like(&output.got)?, output: Some(output) });
            }
            Some(("zeros", description)) => zeros(description)?,
            _ => Array::load(Path::new(array))?,
        };
        let output = written.then(|| Array::zeros_like(&contents)).transpose()?.map(|got| Output {
            label: label.clone(),
            file_name: format!("set{}_binding{}.npy", slot.set, slot.binding).into(),
            got,
            expected: None,
        });
        Ok(Bound { slot, contents, output })
    }
}

fn zeros(description: &str) -> Result<Array> {
    let malformed = || error!(InvalidArgument, "`zeros:{description}` is not of the form zeros:f32:4x8");
    let (element, shape) = description.split_once(':').ok_or_else(malformed)?;
    let shape = shape.split('x').map(|length| length.parse().map_err(|_| malformed())).collect::<Result<_>>()?;
    Array::zeros(Element::from_name(element)?, shape)
}

fn constant(text: &str) -> Result<u32> {
    let integer = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16));
    match (integer, text.parse::<f32>()) {
        (Ok(integer), _) => word(integer),
        (_, Ok(float)) if text.contains(['.', 'e', 'E']) && float.is_finite() => Ok(float.to_bits()),
        _ => fail!(InvalidArgument, "the constant `{text}` is not a 32-bit integer or a finite float"),
    }
}
