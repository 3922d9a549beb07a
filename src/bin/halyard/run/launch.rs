//! One launch of a kernel, by its arguments or on buffers that are bound by set and binding.

use super::memory::{Data, ImageShape, Memory};
use super::naming::Target;
use super::outputs::Output;
use super::warnings::warn_of_arrays;
use crate::array::Element;
use crate::report;
use halyard::program::{EntryPoint, ImageFormat, Program, SamplerState, Scalar, Slot};
use halyard::{Commands, Context, Device, Kernel, Options, Result, Value};
use parking_lot::Mutex;
use std::sync::Arc;

pub struct Launch {
    pub program: Program,
    pub entry: usize,
    pub grid: Grid,
    pub call: Call,
    /// A constant's name or id, and its value.
    pub specializations: Vec<(String, String)>,
}

pub enum Call {
    Bindings { bindings: Vec<(Slot, Data)>, constants: Vec<u32> },
    Arguments(Vec<(Target, ArgumentValue)>),
}

pub enum ArgumentValue {
    Buffer(Data),
    Texels(Data, ImageFormat),
    Image(Data, ImageShape, Option<SamplerState>),
    Sampler(SamplerState),
    Typed(Scalar, Vec<u8>),
    Bytes(Vec<u8>),
    Local(usize),
}

pub enum Grid {
    Groups([u32; 3]),
    Range { global: Vec<usize>, local: Option<Vec<usize>>, offset: Option<Vec<usize>> },
}

impl Grid {
    /// Axes of `workgroups` that are left out are 1.
    pub fn new(workgroups: Option<&[u32]>, [global, local, offset]: [Option<Vec<usize>>; 3]) -> Result<Self> {
        match (workgroups, global) {
            (None, Some(global)) => Ok(Self::Range { global, local, offset }),
            (None, None) => fail!(InvalidArgument, "say how much to run, with `workgroups` or `global`"),
            (Some(counts), None) if local.is_none() && offset.is_none() => {
                let axes = counts.len();
                ensure!(matches!(axes, 1..=3), InvalidArgument, "`workgroups` needs 1 to 3 counts, not {axes}");
                Ok(Self::Groups(std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1))))
            }
            _ => fail!(InvalidArgument, "give `workgroups`, or `global` with `local` and `offset`, but not both"),
        }
    }

    fn launch(&self) -> halyard::Launch<'_> {
        match self {
            Self::Groups(counts) => halyard::Launch::Groups(*counts),
            Self::Range { global, local, offset } => {
                halyard::Launch::Range { global, local: local.as_deref(), offset: offset.as_deref() }
            }
        }
    }
}

type Recording = Box<dyn Fn(&mut Commands) -> Result<()>>;

/// A launch with its kernel loaded and its arrays on the device.
pub struct Ready {
    device: Device,
    memory: Memory,
    recording: Recording,
    printed: Arc<Mutex<String>>,
}

impl Launch {
    pub fn prepare(self, options: &Options) -> Result<Ready> {
        let Self { program, entry, grid, call, specializations } = self;
        warn_of_arrays(&call, &program, entry)?;
        let (device, program) = (Device::open(options)?, Arc::new(program));
        device.warnings(&program, entry)?.iter().for_each(|warning| report::warn(warning));
        let (mut memory, printed) = (Memory::default(), Arc::new(Mutex::new(String::new())));
        let recording: Recording = match (call, grid) {
            (Call::Arguments(arguments), grid) => {
                let (mut kernel, sink) = (Kernel::new(&device, program.clone(), entry)?, printed.clone());
                let entry = &program.entry_points[entry];
                kernel.on_print(move |text| sink.lock().push_str(text));
                for (name, value) in specializations {
                    specialize(&mut kernel, entry, &name, &value).context(|| format!("for the constant `{name}`"))?;
                }
                for (target, given) in arguments {
                    given.pass(
                        &device,
                        &mut memory,
                        &mut |value| kernel.set_named(&target.described.name, value),
                        target.position,
                    )?;
                }
                Box::new(move |commands| commands.launch(&kernel, grid.launch()))
            }
            (Call::Bindings { bindings, constants }, Grid::Groups(groups)) if specializations.is_empty() => {
                let executable = device.executable(program)?;
                let upload = |(slot, data)| Ok((slot, memory.buffer(&device, data).context(|| format!("for {slot}"))?));
                let buffers = bindings.into_iter().map(upload).collect::<Result<Vec<_>>>()?;
                Box::new(move |commands| {
                    let slots: Vec<_> = buffers.iter().map(|(slot, buffer)| (*slot, buffer)).collect();
                    commands.dispatch(&executable, entry, &slots, &constants, groups)
                })
            }
            _ => fail!(InvalidArgument, "`global` and specialisation go with arguments, not bindings and constants"),
        };
        Ok(Ready { device, memory, recording, printed })
    }
}

fn specialize(kernel: &mut Kernel, entry: &EntryPoint, name: &str, value: &str) -> Result<()> {
    let all = &entry.specializations;
    let Some(constant) = all.iter().find(|constant| constant.name == name || name.parse() == Ok(constant.id)) else {
        let list: String = all.iter().map(|constant| format!("\n  {} {}", constant.id, constant.name)).collect();
        fail!(NotFound, "`{}` has no such specialisation constant; it has {}{list}", entry.name, all.len())
    };
    kernel.specialize(name, constant.scalar, &Element::of(constant.scalar)?.encode([value])?)
}

impl ArgumentValue {
    fn pass(
        self,
        device: &Device,
        memory: &mut Memory,
        set: &mut dyn FnMut(Value) -> Result<()>,
        position: usize,
    ) -> Result<()> {
        let place = || format!("for argument {position}");
        match self {
            Self::Buffer(data) => set(Value::Buffer(&memory.buffer(device, data).context(place)?)),
            Self::Texels(data, format) => set(Value::Texels(&memory.buffer(device, data).context(place)?, format)),
            Self::Image(data, shape, sampler) => {
                let image = memory.image(device, data, &shape).context(place)?;
                match sampler {
                    Some(state) => set(Value::Combined(&image, &device.sampler(state).context(place)?)),
                    None => set(Value::Image(&image)),
                }
            }
            Self::Sampler(state) => set(Value::Sampler(&device.sampler(state).context(place)?)),
            Self::Typed(scalar, bytes) => set(Value::Typed(scalar, &bytes)),
            Self::Bytes(bytes) => set(Value::Bytes(&bytes)),
            Self::Local(size) => set(Value::Local(size)),
        }
    }
}

impl Ready {
    pub fn record(&self) -> Result<Commands> {
        let mut commands = self.device.commands()?;
        (self.recording)(&mut commands).map(|()| commands)
    }

    pub fn upload(&self) -> Result<()> {
        self.memory.upload()
    }

    pub fn take_outputs(&mut self) -> Result<Vec<Output>> {
        self.memory.take_outputs()
    }

    pub fn take_printed(&self) -> String {
        std::mem::take(&mut self.printed.lock())
    }
}
