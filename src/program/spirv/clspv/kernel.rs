//! One kernel's arguments and supplied values, checked against its code.

use super::values::{self, Values};
use super::{Descriptor, Item, KernelRecord, Origin, Parameter, Reflection, Target};
use crate::base::Result;
use crate::program::limits::{self, Budget};
use crate::program::spirv::blocks::Blocks;
use crate::program::spirv::evaluate::Evaluation;
use crate::program::spirv::outline::{Instruction, SpirvView};
use crate::program::{Argument, ArgumentKind, BindingKind, EntryPoint, Place, Slot, Supplied, Supply};
use naga::FastHashSet;
use rspirv::spirv::{Op, StorageClass};
use std::collections::{BTreeMap, HashMap, HashSet};

/// What is known of a kernel's code.
pub struct KernelCode<'a> {
    pub code: SpirvView<'a>,
    pub defaults: &'a Evaluation<'a>,
    pub blocks: &'a Blocks<'a>,
    /// Those that it reaches.
    pub functions: &'a FastHashSet<u32>,
    pub budget: &'a Budget,
}

/// Records where each argument and supplied value goes, and refuses two that claim the same binding, constant or bytes.
struct Placer<'a> {
    source: &'a KernelCode<'a>,
    entry: &'a mut EntryPoint,
    /// Who has each slot, and whether as a block of values.
    slots: HashMap<Slot, (Origin, bool)>,
    ids: HashMap<u32, Origin>,
    /// For each block, None being the push constants, the end and owner of each range by its start.
    ranges: BTreeMap<(Option<Slot>, u64), (u64, Origin)>,
    values: HashMap<Option<Slot>, Values>,
}

impl Reflection {
    /// Replaces the arguments of `entry`, which has been reflected as plain SPIR-V.
    pub fn describe(&self, name: &str, source: &KernelCode, entry: &mut EntryPoint) -> Result<()> {
        let Some(kernel) = self.kernels.get(name) else {
            fail!(InvalidArgument, "clspv's reflection has no Kernel instruction for this entry point");
        };
        source.budget.spend(self.shared.len() + kernel.argument_count.unwrap_or(0) as usize)?;
        let (slots, ids, ranges, values) = Default::default();
        let mut placer = Placer { source, entry, slots, ids, ranges, values };
        let arguments = placer.arguments(kernel)?;
        let mut supplied = Vec::new();
        for item in self.shared.iter().chain(about_arguments(kernel, &arguments)?) {
            let place = placer.place(item.origin, item.target)?;
            if placer.is_needed(item, place, kernel)? {
                supplied.push(Supplied { value: item.what.clone(), place });
            }
        }
        placer.check_all_described(kernel, &arguments)?;

        if let Some((origin, size)) = kernel.required_size {
            let is_free = supplied.iter().any(|it| matches!(it.value, Supply::LocalSize(_)));
            if size.contains(&0) || !is_free && size != entry.workgroup_size {
                return Err(
                    origin.fault(format_args!("it requires {size:?}, and the code has {:?}", entry.workgroup_size))
                );
            }
            entry.required_workgroup_size = Some(size);
        }
        entry.hides_supplied = true;
        (entry.arguments, entry.supplied, entry.print_formats) = (arguments, supplied, self.print_formats.clone());
        Ok(())
    }
}

/// The channel queries and sampler masks of a kernel.
///
/// Where a kernel has both, clspv repeats the places of the queries as masks. Those are left out.
fn about_arguments<'a>(kernel: &'a KernelRecord, arguments: &[Argument]) -> Result<Vec<&'a Item<Supply>>> {
    let is_mask = |item: &Item<Supply>| matches!(item.what, Supply::SamplerMask(_));
    let offset = |item: &Item<Supply>| if let Target::Push { offset, .. } = item.target { Some(offset) } else { None };
    let queries: HashSet<_> = kernel.supplied.iter().filter(|item| !is_mask(item)).filter_map(offset).collect();
    let is_real = |item: &&Item<Supply>| !is_mask(item) || offset(item).is_none_or(|offset| !queries.contains(&offset));
    let check = |item: &'a Item<Supply>| {
        let (position, kinds, wanted): (_, &[_], _) = match item.what {
            Supply::SamplerMask(position) => (position, &[ArgumentKind::Sampler], "a sampler"),
            Supply::ChannelOrder(position) | Supply::ChannelType(position) => {
                (position, &[ArgumentKind::Image, ArgumentKind::Texels], "an image")
            }
            _ => return Ok(item),
        };
        let is_right = arguments.get(position).is_some_and(|argument| kinds.contains(&argument.kind));
        if is_right { Ok(item) } else { Err(item.origin.fault(format_args!("argument {position} is not {wanted}"))) }
    };
    kernel.supplied.iter().filter(is_real).map(check).collect()
}

impl Descriptor {
    fn of(kind: BindingKind) -> Option<Self> {
        Some(match kind {
            BindingKind::StorageBuffer => Self::Storage,
            BindingKind::UniformBuffer => Self::Uniform,
            BindingKind::SampledImage(_) => Self::SampledImage,
            BindingKind::StorageImage(_) => Self::StorageImage,
            BindingKind::Sampler => Self::Sampler,
            BindingKind::UniformTexels(_) => Self::UniformTexels,
            BindingKind::StorageTexels(_) => Self::StorageTexels,
            BindingKind::CombinedImage(_) => return None,
        })
    }

    fn name(descriptor: Option<Self>) -> &'static str {
        match descriptor {
            Some(Self::Storage) => "a storage buffer",
            Some(Self::Uniform) => "a uniform buffer",
            Some(Self::SampledImage) => "a sampled image",
            Some(Self::StorageImage) => "a storage image",
            Some(Self::Sampler) => "a sampler",
            Some(Self::StorageTexels) => "a storage texel buffer",
            Some(Self::UniformTexels) => "a uniform texel buffer",
            None => "an image with its sampler",
        }
    }
}

impl Placer<'_> {
    fn arguments(&mut self, kernel: &KernelRecord) -> Result<Vec<Argument>> {
        let described = kernel.parameters.iter().map(|item| item.what.ordinal as usize + 1).max().unwrap_or(0);
        let count = kernel.argument_count.map_or(described.min(limits::ARGUMENTS), |count| count as usize);
        self.source.budget.spend(count)?;
        let dropped = Argument {
            name: String::new(),
            type_name: String::new(),
            kind: ArgumentKind::Unknown,
            place: Place::Dropped,
        };
        let mut arguments = vec![dropped; count];
        let pushed =
            |item: &Item<Parameter>| if let Target::Push { offset, .. } = item.target { Some(offset) } else { None };
        // If an argument is not described, it may be the first value.
        let first = kernel.parameters.iter().filter_map(pushed).min().filter(|_| kernel.parameters.len() == count);
        let overshoot = first.map_or(0, |first| self.values(None).overshoot(first));
        for &Item { origin, what: Parameter { ordinal, ref name, ref type_name, mut kind }, mut target } in
            &kernel.parameters
        {
            let Some(argument) = arguments.get_mut(ordinal as usize) else {
                return Err(
                    origin.fault(format_args!("its ordinal is {ordinal}, and the kernel has {count} arguments"))
                );
            };
            if argument.kind != ArgumentKind::Unknown {
                return Err(origin.fault(format_args!("argument {ordinal} is already described")));
            }
            if let Target::Push { offset, .. } = &mut target {
                *offset -= overshoot;
            }
            let (place, mut type_name) = (self.place(origin, target)?, type_name.clone());
            if let ArgumentKind::Value { size, elements } = &mut kind {
                let in_code = match place {
                    Place::Push(offset) => self.values(None).elements(offset, *size),
                    Place::Block(slot, offset) => self.values(Some(slot)).elements(offset, *size),
                    _ => None,
                };
                // With a type's name, elements claim a sign, which a typedef does not tell.
                let in_code = in_code.filter(|&it| type_name.is_empty() || values::name(it).is_some());
                *elements = values::named(&type_name, *size).or(in_code);
                if type_name.is_empty() {
                    type_name = elements.and_then(values::name).unwrap_or_default();
                }
            }
            *argument = Argument { name: name.clone(), type_name, kind, place };
        }
        Ok(arguments)
    }

    fn values(&mut self, block: Option<Slot>) -> &Values {
        let KernelCode { code, defaults, blocks, .. } = self.source;
        let ty = block.map_or(blocks.pushed, |slot| blocks.bound.get(&slot).copied());
        let read = || ty.map(|ty| Values::new(*code, defaults, ty, block.is_none())).unwrap_or_default();
        self.values.entry(block).or_insert_with(read)
    }

    fn index_of(&self, slot: Slot) -> Option<usize> {
        self.entry.bindings.binary_search_by_key(&slot, |binding| binding.slot).ok()
    }

    fn place(&mut self, origin: Origin, target: Target) -> Result<Place> {
        match target {
            Target::Specialization { id, unit } => {
                let known = &self.entry.specializations;
                let found = known.binary_search_by_key(&id, |constant| constant.id).map(|index| &known[index]);
                if !found.is_ok_and(|constant| constant.scalar.bytes == 4) {
                    return Err(
                        origin.fault(format_args!("the code has no 32-bit specialisation constant with the id {id}"))
                    );
                }
                match self.ids.insert(id, origin) {
                    Some(other) => Err(origin.fault(format_args!("{other} has the specialisation constant {id} too"))),
                    None => Ok(Place::Specialization { id, unit }),
                }
            }
            Target::Binding(slot, descriptor) => {
                // clspv does not know the length of a `__constant` array, so declares the longest.
                if let (Some(index), Descriptor::Uniform) = (self.claim(origin, slot, descriptor, false)?, descriptor) {
                    self.entry.bindings[index].min_size = 0;
                }
                Ok(Place::Binding(slot))
            }
            Target::Push { .. } if self.source.blocks.pushed.is_none() => Ok(Place::Dropped),
            Target::Push { offset, size } => {
                let end = self.reserve(origin, None, self.entry.push_constant_size.into(), offset, size)?;
                self.entry.push_constant_size = u32::try_from(end.next_multiple_of(4)).unwrap_or(u32::MAX - 3);
                Ok(Place::Push(offset))
            }
            Target::Block { slot, descriptor, offset, size } => {
                let Some(index) = self.claim(origin, slot, descriptor, true)? else { return Ok(Place::Dropped) };
                let length = self.entry.bindings[index].min_size;
                self.entry.bindings[index].min_size = self.reserve(origin, Some(slot), length, offset, size)?;
                Ok(Place::Block(slot, offset))
            }
        }
    }

    /// The index of the binding at `slot`, if the code uses it.
    fn claim(&mut self, origin: Origin, slot: Slot, descriptor: Descriptor, is_block: bool) -> Result<Option<usize>> {
        let Some(index) = self.index_of(slot) else { return Ok(None) };
        let actual = Descriptor::of(self.entry.bindings[index].kind);
        if actual != Some(descriptor) {
            let [said, actual] = [Some(descriptor), actual].map(Descriptor::name);
            return Err(origin.fault(format_args!("it puts {said} at {slot}, where the code has {actual}")));
        }
        match self.slots.insert(slot, (origin, is_block)) {
            Some((other, was_block)) if !(was_block && is_block) => {
                Err(origin.fault(format_args!("{other} has {slot} too")))
            }
            _ => Ok(Some(index)),
        }
    }

    /// Takes a range of a block of `length` bytes, and gives the length that the block needs now.
    fn reserve(&mut self, origin: Origin, block: Option<Slot>, length: u64, offset: u32, size: u32) -> Result<u64> {
        let (start, end) = (u64::from(offset), u64::from(offset) + u64::from(size));
        if end > length && !self.values(block).is_padded_structure(offset, size) {
            let block = block.map_or("the push constants".into(), |slot| format!("the buffer at {slot}"));
            return Err(origin.fault(format_args!("bytes {start} to {end} are outside the {length} bytes of {block}")));
        }
        if let Some(other) = self.owner(block, start, end) {
            return Err(origin.fault(format_args!("bytes {start} to {end} overlap those of {other}")));
        }
        if size > 0 && origin.name.starts_with("Argument") && !self.values(block).may_start_at(offset) {
            return Err(origin.fault(format_args!("no value in the code starts at byte {start}")));
        }
        self.ranges.extend((size > 0).then_some(((block, start), (end, origin))));
        Ok(length.max(end))
    }

    fn owner(&self, block: Option<Slot>, start: u64, end: u64) -> Option<Origin> {
        let (_, &(its_end, origin)) = self.ranges.range((block, 0)..(block, end)).next_back()?;
        (its_end > start).then_some(origin)
    }

    /// A buffer or sampler of the module's is made only for the kernels that use it. Numbers stay,
    /// since they also tell which launches a kernel was compiled for.
    fn is_needed(&self, item: &Item<Supply>, place: Place, kernel: &KernelRecord) -> Result<bool> {
        let binding = if let Place::Binding(slot) = place { self.index_of(slot) } else { None };
        let is_used = binding.is_some() || matches!(place, Place::Push(_));
        let least = binding.map_or(0, |index| self.entry.bindings[index].min_size);
        Ok(match &item.what {
            Supply::ConstantData(data) | Supply::ProgramVariables { data, .. } if (data.len() as u64) < least => {
                return Err(item
                    .origin
                    .fault(format_args!("it has {} bytes of data, and the code has {least}", data.len())));
            }
            Supply::PrintBuffer(_) => binding.is_some() || is_used && kernel.may_print,
            Supply::ProgramVariables { relocations, .. } => {
                self.source.budget.spend(relocations.len()).map(|()| is_used)?
            }
            Supply::ConstantData(_) | Supply::Sampler(_) => is_used,
            _ => true,
        })
    }

    fn check_all_described(&self, kernel: &KernelRecord, arguments: &[Argument]) -> Result<()> {
        let missing = |what| kernel.origin.fault(format_args!("the code uses {what}, which no instruction describes"));
        if let Some(binding) = self.entry.bindings.iter().find(|binding| !self.slots.contains_key(&binding.slot)) {
            return Err(missing(binding.slot.to_string()));
        }
        if self.source.blocks.pushed.is_some() && self.owner(None, 0, u64::MAX).is_none() {
            return Err(missing("push constants".into()));
        }
        // Of two samplers that read 3D images, clspv may describe the mask of only one.
        if arguments.iter().any(|argument| argument.kind == ArgumentKind::Sampler) {
            let code = self.source.code;
            let bodies = self.source.functions.iter().filter_map(|function| code.outline.functions.get(function));
            self.source.budget.spend(bodies.clone().map(|body| body.len() / 16).sum())?;
            let offsets = bodies.cloned().flatten().filter_map(|position| self.pushed_word(code.at(position)));
            let is_padding = |offset: u64| {
                offset % 16 == 12 && self.ranges.get(&(None, offset - 12)).is_some_and(|it| it.0 == offset)
            };
            if let Some(offset) = offsets.filter(|&at| self.owner(None, at, at + 4).is_none() && !is_padding(at)).min()
            {
                return Err(missing(format!("the push constant at byte {offset}, perhaps a sampler's mask")));
            }
        }
        Ok(())
    }

    /// The offset of the word of the shared push constants that an instruction points to.
    fn pushed_word(&self, instruction: Instruction) -> Option<u64> {
        let KernelCode { code, defaults, .. } = self.source;
        let (Op::AccessChain, &[variable, outer, inner]) = (instruction.op, instruction.ids) else { return None };
        code.global_variable(variable).filter(|variable| variable.word(3) == StorageClass::PushConstant as u32)?;
        let (mut ty, mut offset) = (code.held_type(variable)?, 0u64);
        for index in [outer, inner] {
            let index = usize::try_from(defaults.number(index)?).ok().filter(|_| ty.op == Op::TypeStruct)?;
            offset += u64::from(u32::try_from(defaults.extents(ty)?.get(index)?.0).ok()?);
            ty = code.definition(*ty.ids.get(index)?)?;
        }
        (ty.op == Op::TypeInt).then_some(offset)
    }
}
