//! A kernel's case file: a launch and its expected results, in JSON.

use super::json::{CaseFile, check_spelling};
use super::launch::{ArgumentValue, Call, Grid, Launch};
use super::memory::{Data, ImageShape};
use super::naming::{Names, Target};
use crate::array::{Element, Tolerance};
use crate::input::{self, Entry, Reading};
use halyard::program::{Addressing, ImageFormat, SamplerState, Slot};
use halyard::{Context, Options, Result};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Other keys are notes.
#[derive(Deserialize)]
struct Case {
    format: Option<String>,
    executable: Option<PathBuf>,
    executable_name: Option<String>,
    source: Option<PathBuf>,
    options: Option<String>,
    entry: Option<Entry>,
    #[serde(default, deserialize_with = "counts")]
    workgroups: Option<Vec<u32>>,
    #[serde(default, deserialize_with = "counts")]
    global: Option<Vec<usize>>,
    #[serde(default, deserialize_with = "counts")]
    local: Option<Vec<usize>>,
    #[serde(default, deserialize_with = "counts")]
    offset: Option<Vec<usize>>,
    #[serde(default)]
    constants: Vec<i64>,
    bindings: Option<Vec<Binding>>,
    args: Option<Vec<Argument>>,
    #[serde(default)]
    specializations: BTreeMap<String, Value>,
    #[serde(default)]
    rtol: f64,
    #[serde(default)]
    atol: f64,
    stdout_lines_any_order: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Binding {
    #[serde(default)]
    set: u32,
    binding: u32,
    input: Option<PathBuf>,
    expect: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Argument {
    name: Option<String>,
    input: Option<PathBuf>,
    expect: Option<PathBuf>,
    image: Option<Image>,
    texels: Option<String>,
    sampler: Option<Sampler>,
    scalar: Option<Scalar>,
    bytes: Option<String>,
    local_bytes: Option<usize>,
    /// Numbers, or an object of members, in the types that the kernel has for them.
    value: Option<Value>,
}

#[derive(Deserialize)]
struct Scalar {
    #[serde(rename = "type")]
    element: String,
    value: Value,
}

#[derive(Deserialize)]
struct Image {
    format: String,
    width: u32,
    height: Option<u32>,
    depth: Option<u32>,
    layers: Option<u32>,
}

/// Every key has a default, so a misspelt one would go unnoticed if it were taken as a note.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sampler {
    #[serde(default)]
    normalized: bool,
    addressing: Option<String>,
    #[serde(default)]
    linear: bool,
}

/// A script that divides to get a count writes it as `16.0`.
fn counts<'de, D: Deserializer<'de>, T: FromStr>(from: D) -> std::result::Result<Option<Vec<T>>, D::Error> {
    let count = |number: &serde_json::Number| {
        let text = number.to_string();
        let parsed = text.strip_suffix(".0").unwrap_or(&text).parse();
        parsed.map_err(|_| serde::de::Error::custom(format_args!("{text} is not a whole number in range")))
    };
    Option::<Vec<_>>::deserialize(from)?.map(|numbers| numbers.iter().map(count).collect()).transpose()
}

/// The names that case files and `inspect` use, which are OpenCL's.
pub const ADDRESSING: [(&str, Addressing); 5] = [
    ("none", Addressing::Unspecified),
    ("clamp_to_edge", Addressing::ClampToEdge),
    ("clamp", Addressing::ClampToBorder),
    ("repeat", Addressing::Repeat),
    ("mirrored_repeat", Addressing::MirroredRepeat),
];

/// Loads the arrays that a case names.
struct Arrays<'a> {
    folder: &'a Path,
    tolerance: Tolerance,
}

/// The launch, and the lines that it should print.
pub fn read(file: &CaseFile, options: &Options) -> Result<(Launch, Option<Vec<String>>)> {
    let mut case: Case = file.parse()?;
    for item in ["args", "bindings"].into_iter().filter_map(|list| file.json[list].as_array()).flatten() {
        check_spelling(item, &["input", "expect"])?;
    }
    check_spelling(&file.json, &["specializations", "stdout_lines_any_order", "constants", "offset", "options"])?;
    let lines = case.stdout_lines_any_order.take();
    Ok((case.launch(&file.folder, options)?, lines))
}

/// A 32-bit word, given signed or unsigned.
pub fn word(value: i64) -> Result<u32> {
    let word = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
    word.map_err(|_| error!(InvalidArgument, "the constant {value} does not fit in 32 bits"))
}

pub fn from_hex(text: &str) -> Result<ArgumentValue> {
    let digits: String = text.split_whitespace().collect();
    hex::decode(digits)
        .map(ArgumentValue::Bytes)
        .map_err(|cause| error!(InvalidArgument, "`bytes` is not hex: {cause}"))
}

/// A string stands for what JSON has no number for, such as "nan".
fn number_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl Case {
    fn launch(self, folder: &Path, options: &Options) -> Result<Launch> {
        let mut reading = Reading { executable: self.executable_name, format: self.format, options: self.options };
        let contents = match (self.executable, self.source) {
            (Some(path), _) => {
                // Beside a compiled file, the options only say how it was made.
                if !input::is_kernel_source(&folder.join(&path))? {
                    reading.options = None;
                }
                reading.load(&folder.join(path), options)?
            }
            (None, Some(path)) => reading.parse(&reading.compile(&folder.join(&path), options)?, &path, options)?,
            (None, None) => fail!(InvalidArgument, "it needs `executable` or `source`, or else `model`"),
        };
        let (program, entry) = contents.kernel(self.entry.as_ref())?;
        let arrays = Arrays { folder, tolerance: Tolerance::new(self.rtol, self.atol)? };
        let call = match (self.bindings, self.args) {
            (Some(bindings), None) => Call::Bindings {
                bindings: arrays.bind(bindings)?,
                constants: self.constants.into_iter().map(word).collect::<Result<_>>()?,
            },
            (None, Some(arguments)) if self.constants.is_empty() => {
                Call::Arguments(arrays.pass(arguments, &Names::new(&program, entry)?)?)
            }
            (None, None) => fail!(InvalidArgument, "it needs `args` or `bindings`"),
            _ => fail!(InvalidArgument, "`args` takes the place of `bindings` and `constants`; give one or the other"),
        };
        let grid = Grid::new(self.workgroups.as_deref(), [self.global, self.local, self.offset])?;
        let specializations = self.specializations.into_iter().map(|(key, value)| (key, number_text(&value))).collect();
        Ok(Launch { program, entry, grid, call, specializations })
    }
}

impl Arrays<'_> {
    fn load(&self, paths: [Option<PathBuf>; 2], place: &str) -> Result<Data> {
        let [input, expect] = paths.map(|path| path.map(|path| self.folder.join(path)));
        Data::load(input.as_deref(), expect.as_deref(), place, self.tolerance)
    }

    fn bind(&self, bindings: Vec<Binding>) -> Result<Vec<(Slot, Data)>> {
        let mut slots = BTreeSet::new();
        let bind = |Binding { set, binding, input, expect }| {
            let slot = Slot { set, binding };
            ensure!(slots.insert(slot), InvalidArgument, "{slot} is given twice");
            Ok((slot, self.load([input, expect], &slot.to_string()).context(|| format!("for {slot}"))?))
        };
        bindings.into_iter().map(bind).collect()
    }

    fn pass(&self, arguments: Vec<Argument>, names: &Names) -> Result<Vec<(Target, ArgumentValue)>> {
        let named: Vec<_> = arguments.iter().map(|argument| argument.member(names)).collect::<Result<_>>()?;
        let members: Vec<_> = named.iter().flatten().collect();
        let mut others = names.in_order(&members, arguments.len() - members.len())?.into_iter();
        let mut all = Vec::new();
        for (argument, target) in
            arguments.into_iter().zip(named.iter().filter_map(|it| it.clone().or_else(|| others.next())))
        {
            // Files do not all keep names, so only a name that is another argument's is known to be wrong.
            if let Some((name, found)) = argument.name.as_ref().and_then(|name| Some((name, names.position(name)?))) {
                let position = target.position;
                ensure!(found == position, InvalidArgument, "`{name}` is argument {found}, but is given as {position}");
            }
            let place = target.label();
            match argument.plain_value() {
                Some(value) => spread(value, target, names, &mut all),
                None => self.value(argument, &place).map(|given| all.push((target, given))),
            }
            .context(|| format!("for {place}"))?;
        }
        Ok(all)
    }

    fn value(&self, argument: Argument, place: &str) -> Result<ArgumentValue> {
        let Argument { input, expect, image, texels, sampler, scalar, bytes, local_bytes, .. } = argument;
        let data = (input.is_some() || expect.is_some()).then(|| self.load([input, expect], place)).transpose()?;
        Ok(match (data, image, texels, sampler.map(Sampler::state).transpose()?, scalar, bytes, local_bytes) {
            (Some(data), None, None, None, None, None, None) => ArgumentValue::Buffer(data),
            (Some(data), Some(image), None, sampler, None, None, None) => {
                ArgumentValue::Image(data, image.shape()?, sampler)
            }
            (Some(data), None, Some(format), None, None, None, None) => {
                ArgumentValue::Texels(data, ImageFormat::from_name(&format)?)
            }
            (None, None, None, Some(state), None, None, None) => ArgumentValue::Sampler(state),
            (None, None, None, None, Some(Scalar { element, value }), None, None) => {
                let element = Element::from_name(&element)?;
                let numbers = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
                ArgumentValue::Typed(element.scalar(), element.encode(numbers.iter().map(number_text))?)
            }
            (None, None, None, None, None, Some(digits), None) => from_hex(&digits)?,
            (None, None, None, None, None, None, Some(size)) => ArgumentValue::Local(size),
            _ => fail!(
                InvalidArgument,
                "an argument is just one of: `input` and/or `expect` (with `image` or `texels` if it is one), \
                 `value`, `scalar`, `bytes`, `local_bytes`, `sampler`"
            ),
        })
    }
}

impl Argument {
    /// The member that it names, if it names one.
    fn member(&self, names: &Names) -> Result<Option<Target>> {
        let Some(name) = self.name.as_ref().filter(|name| names.position(name).is_none()) else { return Ok(None) };
        let is_path = name.contains(['.', '[']) && name.starts_with(|first: char| !first.is_ascii_digit());
        match names.find(name) {
            Ok(target) => Ok(Some(target)
                .filter(|it| is_path || self.plain_value().is_some() || self.scalar.is_some() || it.takes_buffer())),
            Err(cause) if self.plain_value().is_some() || (is_path && names.is_member_of_any(name)) => Err(cause),
            Err(_) => Ok(None),
        }
    }

    /// Beside any other form, `value` is only a note.
    fn plain_value(&self) -> Option<&Value> {
        let has_data = self.input.is_some() || self.expect.is_some() || self.sampler.is_some();
        let has_numbers = self.scalar.is_some() || self.bytes.is_some() || self.local_bytes.is_some();
        self.value.as_ref().filter(|_| !has_data && !has_numbers)
    }
}

/// Gives each part of a JSON value to the member with its name or index.
fn spread(value: &Value, target: Target, names: &Names, all: &mut Vec<(Target, ArgumentValue)>) -> Result<()> {
    let (name, numbers) = (&target.described.name, value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let parts: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(key, part)| (format!("{name}.{key}"), part)).collect(),
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
            items.iter().enumerate().map(|(index, item)| (format!("{name}[{index}]"), item)).collect()
        }
        _ => {
            let given = names.numbers(&target, &numbers.iter().map(number_text).collect::<Vec<_>>())?;
            all.push((target, given));
            return Ok(());
        }
    };
    parts.into_iter().try_for_each(|(name, part)| spread(part, names.find(&name)?, names, all))
}

impl Image {
    fn shape(self) -> Result<ImageShape> {
        ensure!(self.depth.is_none() || self.height.is_some(), InvalidArgument, "an image with `depth` needs `height`");
        let size = [Some(self.width), self.height, self.depth, self.layers].into_iter().flatten().collect();
        Ok(ImageShape { format: ImageFormat::from_name(&self.format)?, size, arrayed: self.layers.is_some() })
    }
}

impl Sampler {
    fn state(self) -> Result<SamplerState> {
        let name = self.addressing.as_deref().unwrap_or("clamp_to_edge");
        let Some(&(_, addressing)) = ADDRESSING.iter().find(|row| row.0 == name) else {
            fail!(InvalidArgument, "`addressing` is `{name}`, not one of {}", ADDRESSING.map(|row| row.0).join(", "))
        };
        Ok(SamplerState { normalized: self.normalized, addressing, linear: self.linear })
    }
}
