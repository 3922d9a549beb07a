//! What each instruction asks of the runtime.

use super::parse::Line;
use super::{Descriptor, Item, KernelRecord, Origin, Parameter, Reflection, Target};
use crate::base::Result;
use crate::program::limits::{self, Budget};
use crate::program::{Addressing, ArgumentKind, PrintFormat, SamplerState, Slot, Supply};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// In a Kernel's flags.
const MAY_PRINT: u32 = 1;

pub fn interpret(lines: &[Line], budget: &Budget) -> Result<Reflection> {
    let named = |name| lines.iter().filter(move |line| line.origin.name == name);
    let infos: HashMap<_, _> = named("ArgumentInfo").map(|line| (line.result, &line.strings[..])).collect();
    let mut kernels: BTreeMap<_, _> = named("Kernel").map(|line| (line.result, (line, kernel(line)))).collect();
    let relocations: Vec<_> = named("ProgramScopeVariablePointerRelocation").collect();
    let (mut reflection, mut formats) = (Reflection::default(), BTreeMap::new());
    for line in lines {
        let (origin, numbers) = (line.origin, &line.numbers[..]);
        match (origin.name, kernels.get_mut(&line.subject)) {
            // Workgroup memory is measured in the code itself.
            ("Kernel" | "ArgumentInfo" | "ProgramScopeVariablePointerRelocation" | "WorkgroupVariableSize", _) => {}
            ("PrintfInfo", _) => {
                let format = PrintFormat { text: line.strings[0].clone(), argument_sizes: numbers[1..].to_vec() };
                if formats.insert(numbers[0], format.clone()).is_some_and(|earlier| earlier != format) {
                    return Err(origin.fault(format_args!("another format has the id {}", numbers[0])));
                }
            }
            ("PropertyRequiredWorkgroupSize", Some((_, kernel))) => {
                kernel.required_size = Some((origin, [numbers[0], numbers[1], numbers[2]]));
            }
            (name, Some((_, kernel))) if name.starts_with("Argument") => {
                let info = infos.get(&line.info).copied().unwrap_or_default();
                budget.spend(info.iter().map(|text| text.len() / 32).sum())?;
                kernel.parameters.push(parameter(line, info)?);
            }
            (_, Some((_, kernel))) => kernel.supplied.push(about_argument(line)?),
            (_, None) => reflection.shared.extend(shared(line, &relocations, budget)?),
        }
    }
    for (line, kernel) in kernels.into_values() {
        let name = &line.strings[0];
        limits::check(
            "a kernel's number of arguments",
            kernel.argument_count.unwrap_or(0) as usize,
            limits::ARGUMENTS,
        )?;
        if let Some(earlier) = reflection.kernels.insert(name.clone(), kernel) {
            return Err(line.origin.fault(format_args!("{} describes `{name}` too", earlier.origin)));
        }
    }
    reflection.print_formats = Arc::new(formats);
    Ok(reflection)
}

fn kernel(line: &Line) -> KernelRecord {
    KernelRecord {
        origin: line.origin,
        function: line.subject,
        argument_count: line.numbers.first().copied(),
        may_print: line.numbers.get(1).is_none_or(|flags| flags & MAY_PRINT != 0),
        required_size: None,
        parameters: Vec::new(),
        supplied: Vec::new(),
    }
}

/// `numbers` are a set and a binding.
fn bound(numbers: &[u32], descriptor: Descriptor) -> Target {
    Target::Binding(Slot { set: numbers[0], binding: numbers[1] }, descriptor)
}

/// `numbers` are an offset and a size, after a set and a binding if the instruction's name ends with
/// a kind of buffer. The size must be `wanted`, if that is given.
fn bytes(origin: Origin, numbers: &[u32], wanted: Option<u32>) -> Result<(Target, u32)> {
    let (target, size) = match *numbers {
        [set, binding, offset, size] if !origin.name.contains("PushConstant") => {
            let descriptor = if origin.name.ends_with("Uniform") { Descriptor::Uniform } else { Descriptor::Storage };
            (Target::Block { slot: Slot { set, binding }, descriptor, offset, size }, size)
        }
        _ => (Target::Push { offset: numbers[0], size: numbers[1] }, numbers[1]),
    };
    match wanted {
        Some(wanted) if size != wanted => Err(origin.fault(format_args!("its size is {size}, and must be {wanted}"))),
        _ => Ok((target, size)),
    }
}

fn parameter(line: &Line, info: &[String]) -> Result<Item<Parameter>> {
    let (origin, ordinal, rest) = (line.origin, line.numbers[0], &line.numbers[1..]);
    let (kind, target) = match origin.name {
        "ArgumentStorageBuffer" => (ArgumentKind::Buffer, bound(rest, Descriptor::Storage)),
        "ArgumentUniform" => (ArgumentKind::Buffer, bound(rest, Descriptor::Uniform)),
        "ArgumentSampledImage" => (ArgumentKind::Image, bound(rest, Descriptor::SampledImage)),
        "ArgumentStorageImage" => (ArgumentKind::Image, bound(rest, Descriptor::StorageImage)),
        "ArgumentSampler" => (ArgumentKind::Sampler, bound(rest, Descriptor::Sampler)),
        "ArgumentStorageTexelBuffer" => (ArgumentKind::Texels, bound(rest, Descriptor::StorageTexels)),
        "ArgumentUniformTexelBuffer" => (ArgumentKind::Texels, bound(rest, Descriptor::UniformTexels)),
        "ArgumentWorkgroup" if rest[1] == 0 => return Err(origin.fault("its elements have a size of 0")),
        "ArgumentWorkgroup" => (ArgumentKind::Local, Target::Specialization { id: rest[0], unit: rest[1] }),
        "ArgumentPointerPushConstant" | "ArgumentPointerUniform" => {
            (ArgumentKind::Buffer, bytes(origin, rest, Some(8))?.0)
        }
        _ => {
            let (target, size) = bytes(origin, rest, None)?;
            (ArgumentKind::Value { size, elements: None }, target)
        }
    };
    let [name, type_name] = [0, 1].map(|index| info.get(index).cloned().unwrap_or_default());
    Ok(Item { origin, what: Parameter { ordinal, name, type_name, kind }, target })
}

/// An image's channels or a sampler's mask.
fn about_argument(line: &Line) -> Result<Item<Supply>> {
    let (origin, position) = (line.origin, line.numbers[0] as usize);
    let what = match origin.name {
        "NormalizedSamplerMaskPushConstant" => Supply::SamplerMask(position),
        name if name.contains("ChannelOrder") => Supply::ChannelOrder(position),
        _ => Supply::ChannelType(position),
    };
    Ok(Item { origin, what, target: bytes(origin, &line.numbers[1..], Some(4))?.0 })
}

/// What an instruction that names no kernel asks for.
fn shared(line: &Line, relocations: &[&Line], budget: &Budget) -> Result<Vec<Item<Supply>>> {
    let (origin, numbers) = (line.origin, &line.numbers[..]);
    let one = |what, target| vec![Item { origin, what, target }];
    let specialized = |supply: fn(usize) -> Supply| {
        let item = |(axis, &id)| Item { origin, what: supply(axis), target: Target::Specialization { id, unit: 1 } };
        numbers.iter().enumerate().map(item).collect()
    };
    let pushed = |supply: fn(usize) -> Supply| -> Result<Vec<_>> {
        bytes(origin, numbers, Some(12))?;
        let target = |axis| Target::Push { offset: numbers[0].saturating_add(4 * axis as u32), size: 4 };
        Ok((0..3).map(|axis| Item { origin, what: supply(axis), target: target(axis) }).collect())
    };
    let address = || bytes(origin, numbers, Some(8)).map(|(target, _)| target);
    let data = || -> Result<Arc<[u8]>> {
        let data = hex::decode(&line.strings[0]);
        data.map(Arc::from).map_err(|cause| origin.fault(format_args!("its data is not hexadecimal: {cause}")))
    };
    let variables = || -> Result<Supply> {
        budget.spend(relocations.len())?;
        let data = data()?;
        let relocations = relocations.iter().map(|line| relocation(line, data.len())).collect::<Result<_>>()?;
        Ok(Supply::ProgramVariables { data, relocations })
    };
    let print_buffer = || match numbers[2] {
        size @ ..4 => Err(origin.fault(format_args!("its buffer has {size} bytes, and needs at least 4"))),
        size => Ok(Supply::PrintBuffer(size)),
    };
    Ok(match origin.name {
        "SpecConstantWorkgroupSize" => specialized(Supply::LocalSize),
        "SpecConstantGlobalOffset" => specialized(Supply::GlobalOffset),
        "SpecConstantWorkDim" => specialized(|_| Supply::WorkDimensions),
        "SpecConstantSubgroupMaxSize" => specialized(|_| Supply::SubgroupSize),
        "PushConstantGlobalOffset" => pushed(Supply::GlobalOffset)?,
        "PushConstantEnqueuedLocalSize" => pushed(Supply::EnqueuedLocalSize)?,
        "PushConstantGlobalSize" => pushed(Supply::GlobalSize)?,
        "PushConstantRegionOffset" => pushed(Supply::RegionOffset)?,
        "PushConstantNumWorkgroups" => pushed(Supply::WorkgroupCount)?,
        "PushConstantRegionGroupOffset" => pushed(Supply::RegionGroupOffset)?,
        "ConstantDataStorageBuffer" => one(Supply::ConstantData(data()?), bound(numbers, Descriptor::Storage)),
        "ConstantDataUniform" => one(Supply::ConstantData(data()?), bound(numbers, Descriptor::Uniform)),
        "ConstantDataPointerPushConstant" => one(Supply::ConstantData(data()?), address()?),
        "ProgramScopeVariablesStorageBuffer" => one(variables()?, bound(numbers, Descriptor::Storage)),
        "ProgramScopeVariablePointerPushConstant" => one(variables()?, address()?),
        "LiteralSampler" => one(Supply::Sampler(sampler(origin, numbers[2])?), bound(numbers, Descriptor::Sampler)),
        "PrintfBufferStorageBuffer" => one(print_buffer()?, bound(numbers, Descriptor::Storage)),
        "PrintfBufferPointerPushConstant" => one(print_buffer()?, address()?),
        _ => return Err(origin.fault("it names no Kernel")),
    })
}

fn relocation(line: &Line, length: usize) -> Result<[u32; 3]> {
    let [object, pointer, size] = [0, 1, 2].map(|index| line.numbers[index]);
    if size != 8 || object as usize > length || pointer as usize + 8 > length {
        return Err(line.origin.fault(format_args!(
            "a pointer of {size} bytes at {pointer} to an object at {object}; it must have 8, and the data has {length}"
        )));
    }
    Ok([object, pointer, size])
}

/// From OpenCL's `CLK_` bits.
fn sampler(origin: Origin, mask: u32) -> Result<SamplerState> {
    use Addressing::*;
    let addressing = [Unspecified, ClampToEdge, ClampToBorder, Repeat, MirroredRepeat].get((mask >> 1 & 7) as usize);
    match addressing {
        Some(&addressing) if mask < 0x30 => {
            Ok(SamplerState { normalized: mask & 1 != 0, addressing, linear: mask & 0x20 != 0 })
        }
        _ => Err(origin.fault(format_args!("{mask:#x} is not a sampler's mask"))),
    }
}
