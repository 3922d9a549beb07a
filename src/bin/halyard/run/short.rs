//! The short form: a kernel or a model, and its arguments on the command line.

use super::call::{self, Input};
use super::case::{from_hex, word};
use super::launch::{ArgumentValue, Call, Grid, Launch};
use super::memory::Data;
use super::naming::{Names, Target};
use super::outputs::Output;
use crate::array::{Array, Element, Tolerance};
use crate::files;
use crate::input::{Entry, Reading};
use halyard::program::{ArgumentKind, Constants, EntryPoint, Place, Slot};
use halyard::toolchain::iree;
use halyard::{Context, Options, Result};
use std::ffi::{OsStr, OsString};
use std::path::Path;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "short")]
pub struct Arguments {
    /// One for each of a kernel's arguments. A buffer is FILE.npy, expect:FILE.npy, or zeros:TYPE:SHAPE
    /// as in zeros:f32:4x8. A value is 2.5, 1,2,3,4 or bytes:HEX. Workgroup memory is its size in bytes.
    /// NAME=VALUE, in any place, is for the argument or member with that name, as in settings.range.low=15.
    /// A model takes FILE.npy, zeros:TYPE:SHAPE or a number for each input, and expect:FILE.npy for each result
    #[arg(value_name = "ARGUMENT", allow_negative_numbers = true)]
    values: Vec<OsString>,
    /// The model's function [default: the only one, or main]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// A file of the model's parameters: .irpa, .safetensors or GGUF. Give it again for more
    #[arg(long, short, value_name = "[SCOPE=]FILE")]
    parameters: Vec<String>,
    /// How many workgroups of a kernel to run
    #[arg(long, short, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    workgroups: Option<Vec<u32>>,
    /// Or how many invocations, as in OpenCL
    #[arg(long, short, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    global: Option<Vec<usize>>,
    /// The workgroup size, with --global
    #[arg(long, short, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    local: Option<Vec<usize>>,
    /// The first global id, with --global
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    offset: Option<Vec<usize>>,
    /// The entry point's name or ordinal, if there are several
    #[arg(long, short)]
    entry: Option<Entry>,
    /// Set a specialisation constant or an override, by name or id
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The raw 32-bit constants: integers, or floats if written with a point or an exponent.
    /// The arguments are then only the buffers, in order of set and binding
    #[arg(long, short, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true)]
    constants: Vec<String>,
    /// The relative tolerance for expect: [default: 0]
    #[arg(long)]
    rtol: Option<f64>,
    /// The absolute tolerance for expect: [default: 0]
    #[arg(long)]
    atol: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

/// A buffer that the kernel takes.
struct Parameter {
    label: String,
    /// The name of the file that it is saved in, if the kernel writes it.
    saved_as: Option<String>,
}

impl Arguments {
    /// A .vmfb is run whole, unless an option is about one kernel.
    pub fn is_for_model(&self, file: &Path) -> bool {
        let Self { workgroups, global, local, offset, entry, set, constants, reading, .. } = self;
        let launches = workgroups.is_some() || [global, local, offset].iter().any(|range| range.is_some());
        let picks = entry.is_some() || reading.executable.is_some() || reading.format.is_some();
        let is_model = self.has_model_options() || iree::is_source(file) || files::is_vmfb(file);
        is_model && !launches && !picks && set.is_empty() && constants.is_empty()
    }

    fn has_model_options(&self) -> bool {
        self.function.is_some() || !self.parameters.is_empty()
    }

    fn tolerance(&self) -> Result<Tolerance> {
        Tolerance::new(self.rtol.unwrap_or(0.0), self.atol.unwrap_or(0.0))
    }

    pub fn call(&self, model: &Path) -> Result<call::Call> {
        let (mut inputs, mut expected) = (Vec::new(), Vec::new());
        for value in &self.values {
            let (text, position) = (value.to_str().unwrap_or_default(), inputs.len());
            let array = match text.split_once(':') {
                Some(("expect", path)) => {
                    expected.push(path.into());
                    continue;
                }
                _ if is_number(text) => {
                    inputs.push(Input::Number(text.into()));
                    continue;
                }
                Some(("zeros", description)) => Array::zeros_described(description),
                _ => Array::load(Path::new(value)),
            };
            inputs.push(Input::Array(array.context(|| format!("for argument {position}"))?));
        }
        let scoped = |text: &String| {
            let (scope, file) = text.split_once('=').unwrap_or(("", text));
            (scope.into(), file.into())
        };
        Ok(call::Call {
            model: model.into(),
            reading: self.reading.clone(),
            function: self.function.clone(),
            parameters: self.parameters.iter().map(scoped).collect(),
            inputs,
            expected,
            tolerance: self.tolerance()?,
        })
    }

    pub fn launch(&self, kernel: &Path, options: &Options) -> Result<Launch> {
        ensure!(
            !self.has_model_options(),
            InvalidArgument,
            "--function and --parameters run a whole model, and cannot go with a kernel's options"
        );
        let (program, entry) = self.reading.load(kernel, options)?.kernel(self.entry.as_ref())?;
        let tolerance = self.tolerance()?;
        let described = &program.entry_points[entry];
        let call = if self.constants.is_empty() {
            self.pass(described, &Names::new(&program, entry)?, tolerance)?
        } else {
            self.bind(described, tolerance)?
        };
        ensure!(
            self.workgroups.is_some() || self.global.is_some(),
            InvalidArgument,
            "say how much to run with --workgroups or --global; a workgroup has {:?} invocations",
            described.workgroup_size
        );
        let range = [&self.global, &self.local, &self.offset].map(Clone::clone);
        let pair = |text: &String| match text.split_once('=') {
            Some((name, value)) => Ok((name.into(), value.into())),
            None => fail!(InvalidArgument, "--set takes NAME=VALUE, not `{text}`"),
        };
        let specializations = self.set.iter().map(pair).collect::<Result<_>>()?;
        Ok(Launch { program, entry, grid: Grid::new(self.workgroups.as_deref(), range)?, call, specializations })
    }

    fn pass(&self, entry: &EntryPoint, names: &Names, tolerance: Tolerance) -> Result<Call> {
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        for text in &self.values {
            match name_and_value(text) {
                Some((name, value)) => named.push((names.find(name)?, OsStr::new(value))),
                None => unnamed.push(text.as_os_str()),
            }
        }
        let others = names.in_order(&named.iter().map(|(target, _)| target).collect::<Vec<_>>(), unnamed.len())?;
        let pass = |(target, text): (Target, &OsStr)| {
            let (label, plain, Target { described, position, .. }) = (target.label(), text.to_string_lossy(), &target);
            let is_array = ["expect:", "zeros:"].iter().any(|start| plain.starts_with(start))
                || files::has_extension(Path::new(text), "npy");
            let is_value =
                plain.starts_with("bytes:") || plain.rsplit(':').next().is_some_and(|it| it.split(',').all(is_number));
            let is_address = is_array && matches!(described.kind, ArgumentKind::Value { .. });
            let given = if is_address || (target.takes_buffer() && (is_array || !is_value || !target.is_block)) {
                let member = if target.is_member {
                    format!("_{}", described.name.replace(|it: char| !it.is_alphanumeric(), "_"))
                } else {
                    String::new()
                };
                let saved_as = may_write(entry, described.place).then(|| format!("arg{position}{member}.npy"));
                Parameter { label: label.clone(), saved_as }.load(text, tolerance).map(ArgumentValue::Buffer)
            } else {
                value(&target, &plain, names)
            };
            given.map(|given| (target, given)).context(|| format!("for {label}"))
        };
        others.into_iter().zip(unnamed).chain(named).map(pass).collect::<Result<_>>().map(Call::Arguments)
    }

    fn bind(&self, entry: &EntryPoint, tolerance: Tolerance) -> Result<Call> {
        let addressed = (0..entry.address_table.unwrap_or(0)).map(|binding| (Slot { set: 0, binding }, true));
        let bound = entry.bindings.iter().filter(|binding| entry.constants != Constants::Uniform(binding.slot));
        let slots: Vec<_> = addressed.chain(bound.map(|binding| (binding.slot, binding.writes))).collect();
        ensure!(
            slots.len() == self.values.len(),
            InvalidArgument,
            "with --constants, `{}` takes {} arrays, and {} were given{}",
            entry.name,
            slots.len(),
            self.values.len(),
            slots.iter().map(|(slot, _)| format!("\n  {slot}")).collect::<String>()
        );
        let bind = |((slot, written), text): ((Slot, bool), &OsString)| {
            let saved_as = written.then(|| format!("set{}_binding{}.npy", slot.set, slot.binding));
            let data = Parameter { label: slot.to_string(), saved_as }.load(text, tolerance);
            Ok((slot, data.context(|| format!("for {slot}"))?))
        };
        Ok(Call::Bindings {
            bindings: slots.into_iter().zip(&self.values).map(bind).collect::<Result<_>>()?,
            constants: self.constants.iter().map(|text| constant(text.trim())).collect::<Result<_>>()?,
        })
    }
}

fn is_number(text: &str) -> bool {
    let is_hex = text.strip_prefix("0x").is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    is_hex || text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()
}

fn may_write(entry: &EntryPoint, place: Place) -> bool {
    match place {
        Place::Binding(slot) => entry.bindings.iter().any(|binding| binding.slot == slot && binding.writes),
        Place::Dropped => false,
        // What is done through an address cannot be told from the code.
        _ => true,
    }
}

/// The parts of NAME=VALUE, unless a file has that name.
fn name_and_value(text: &OsStr) -> Option<(&str, &str)> {
    let (name, value) = text.to_str()?.split_once('=')?;
    (name.chars().all(|it| it.is_alphanumeric() || "_.[]".contains(it)) && !Path::new(text).exists())
        .then_some((name, value))
}

fn value(target: &Target, text: &str, names: &Names) -> Result<ArgumentValue> {
    match (target.described.kind, text.split_once(':')) {
        (ArgumentKind::Unknown, _) => Ok(ArgumentValue::Bytes(Vec::new())),
        (ArgumentKind::Value { .. } | ArgumentKind::Buffer, parts) => match parts {
            Some(("bytes", digits)) => from_hex(digits),
            Some((name, numbers)) => {
                let element = Element::from_name(name)?;
                Ok(ArgumentValue::Typed(element.scalar(), element.encode(numbers.split(','))?))
            }
            None => names.numbers(target, &text.split(',').collect::<Vec<_>>()),
        },
        (ArgumentKind::Local, _) => text
            .parse()
            .map(ArgumentValue::Local)
            .map_err(|_| error!(InvalidArgument, "`{text}` is not a size in bytes")),
        _ => fail!(Unimplemented, "images, samplers and texel buffers can only be given in a case file"),
    }
}

impl Parameter {
    fn load(self, text: &OsStr, tolerance: Tolerance) -> Result<Data> {
        let Self { label, saved_as } = self;
        let contents = match text.to_str().and_then(|text| text.split_once(':')) {
            Some(("expect", path)) => return Data::load(None, Some(Path::new(path)), &label, tolerance),
            Some(("zeros", description)) => Array::zeros_described(description)?,
            _ => Array::load(Path::new(text))?,
        };
        let output = |name: String| {
            Array::zeros_like(&contents).map(|got| Output { label, file_name: name.into(), got, expected: None })
        };
        Ok(Data { output: saved_as.map(output).transpose()?, contents })
    }
}

fn constant(text: &str) -> Result<u32> {
    let integer = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16));
    match (integer, text.parse::<f32>()) {
        (Ok(integer), _) => word(integer),
        (_, Ok(float)) if text.contains(['.', 'e', 'E']) && float.is_finite() => Ok(float.to_bits()),
        _ => fail!(InvalidArgument, "the constant `{text}` is not a 32-bit integer or a finite float"),
    }
}
