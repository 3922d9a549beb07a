//! Layouts: a caller's description of a kernel's arguments. They are only checked against the code;
//! what the back end is told comes from the code itself.

use crate::base::{Counted, HostAllocator, Object, Ref, Result};
use crate::hal::enums::*;
use crate::hal::executable::{LayoutBinding, PipelineLayout, PipelineLayoutVtable, SetLayout, SetLayoutVtable};
use crate::program::{BindingKind, Constants, EntryPoint, Slot};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::OnceLock;

pub const MAX_SETS: usize = 32;
/// A buffer reference has eight bits for its binding.
pub const MAX_BINDINGS: u32 = 256;
pub const MAX_CONSTANTS: usize = 64;

pub struct Set {
    pub bindings: BTreeMap<u32, LayoutBinding>,
}

pub struct Layout {
    pub constant_count: usize,
    pub sets: Vec<Ref<SetLayout>>,
    /// A description of it in a C form, made when that is first asked for.
    pub description: OnceLock<Box<dyn Any + Send + Sync>>,
}

static SET: SetLayoutVtable = SetLayoutVtable { destroy: Some(Object::<SetLayout, Set>::destroy) };
static LAYOUT: PipelineLayoutVtable = PipelineLayoutVtable { destroy: Some(Object::<PipelineLayout, Layout>::destroy) };

impl Set {
    pub fn create(given: &[LayoutBinding], allocator: HostAllocator) -> Result<Ref<SetLayout>> {
        let mut bindings = BTreeMap::new();
        for &entry in given {
            let LayoutBinding { binding, r#type, .. } = entry;
            ensure!(binding < MAX_BINDINGS, OutOfRange, "binding {binding} is not below the limit of {MAX_BINDINGS}");
            let is_buffer = matches!(r#type, DESCRIPTOR_TYPE_UNIFORM_BUFFER | DESCRIPTOR_TYPE_STORAGE_BUFFER);
            ensure!(
                is_buffer,
                InvalidArgument,
                "binding {binding} has descriptor type {}, which is neither a uniform nor a storage buffer",
                r#type
            );
            ensure!(bindings.insert(binding, entry).is_none(), InvalidArgument, "binding {binding} is given twice");
        }
        SetLayout::create(&SET, allocator, Self { bindings })
    }

    pub fn of(layout: &SetLayout) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { layout.body(&SET) }
            .ok_or_else(|| error!(InvalidArgument, "the descriptor set layout belongs to another driver"))
    }
}

impl Layout {
    pub fn create(
        constant_count: usize,
        set_layouts: &[*mut SetLayout],
        allocator: HostAllocator,
    ) -> Result<Ref<PipelineLayout>> {
        ensure!(
            constant_count <= MAX_CONSTANTS,
            OutOfRange,
            "{constant_count} constants are over the limit of {MAX_CONSTANTS}"
        );
        ensure!(
            set_layouts.len() <= MAX_SETS,
            OutOfRange,
            "{} sets are over the limit of {MAX_SETS}",
            set_layouts.len()
        );
        let retain =
            |&set_layout: &*mut SetLayout| Set::of(handle!(set_layout)).and_then(|_| Ok(arg!(set_layout).retain()));
        let sets = set_layouts.iter().map(retain).collect::<Result<_>>()?;
        PipelineLayout::create(&LAYOUT, allocator, Self { constant_count, sets, description: OnceLock::new() })
    }

    /// The layout that a kernel implies.
    pub fn infer(entry: &EntryPoint, allocator: HostAllocator) -> Result<Ref<PipelineLayout>> {
        let mut sets: Vec<Vec<LayoutBinding>> = Vec::new();
        for (Slot { set, binding }, r#type, writes) in needed_bindings(entry) {
            ensure!((set as usize) < MAX_SETS, OutOfRange, "set {set} is not below the limit of {MAX_SETS}");
            sets.resize(sets.len().max(set as usize + 1), Vec::new());
            let flags = if writes == Some(false) { DESCRIPTOR_FLAG_READ_ONLY } else { DESCRIPTOR_FLAG_NONE };
            sets[set as usize].push(LayoutBinding { binding, r#type, flags });
        }
        let sets = sets.iter().map(|bindings| Set::create(bindings, allocator)).collect::<Result<Vec<_>>>()?;
        Self::create(
            constant_bytes(entry).div_ceil(4),
            &sets.iter().map(|set| set.as_ptr()).collect::<Vec<_>>(),
            allocator,
        )
    }

    pub fn of(layout: &PipelineLayout) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { layout.body(&LAYOUT) }
            .ok_or_else(|| error!(InvalidArgument, "the pipeline layout belongs to another driver"))
    }

    pub fn check_fits(&self, entry: &EntryPoint) -> Result<()> {
        let misfit = |reason: String| {
            Err(error!(InvalidArgument, "entry point `{}` does not fit its layout: {reason}", entry.name))
        };
        for (slot, r#type, writes) in needed_bindings(entry) {
            let set = self.sets.get(slot.set as usize).map(|set| Set::of(set)).transpose()?;
            let name = |r#type| if r#type == DESCRIPTOR_TYPE_UNIFORM_BUFFER { "uniform" } else { "storage" };
            match set.and_then(|set| set.bindings.get(&slot.binding)) {
                None => return misfit(format!("it uses {slot}, which the layout lacks")),
                Some(given) if given.r#type != r#type => {
                    return misfit(format!(
                        "it has a {} buffer at {slot}, and the layout a {} one",
                        name(r#type),
                        name(given.r#type)
                    ));
                }
                Some(given) if writes == Some(true) && given.flags & DESCRIPTOR_FLAG_READ_ONLY != 0 => {
                    return misfit(format!("it writes {slot}, which the layout has as read-only"));
                }
                Some(_) => {}
            }
        }
        // A uniform buffer holds its constants in rows of four.
        let row = if matches!(entry.constants, Constants::Uniform(_)) { 16 } else { 4 };
        let needed = constant_bytes(entry);
        if needed > (self.constant_count * 4).next_multiple_of(row) {
            return misfit(format!("it has {} constants, and the layout {}", needed.div_ceil(4), self.constant_count));
        }
        Ok(())
    }
}

/// IREE's API can bind nothing else.
pub fn check_buffers_only(entry: &EntryPoint) -> Result<()> {
    match entry
        .bindings
        .iter()
        .find(|binding| !matches!(binding.kind, BindingKind::StorageBuffer | BindingKind::UniformBuffer))
    {
        Some(binding) => fail!(
            Unimplemented,
            "entry point `{}` takes {} at {}, which only the halyard_kernel functions can bind",
            entry.name,
            super::dispatch::kind_name(binding.kind),
            binding.slot
        ),
        None => Ok(()),
    }
}

/// How many bytes of the HAL's constants a kernel declares.
pub fn constant_bytes(entry: &EntryPoint) -> usize {
    match entry.constants {
        Constants::Push => entry.push_constant_size as usize,
        Constants::PushAfter(offset) => entry.push_constant_size.saturating_sub(offset) as usize,
        Constants::Uniform(slot) => {
            entry.bindings.iter().find(|binding| binding.slot == slot).map_or(0, |binding| binding.min_size as usize)
        }
    }
}

/// What the caller binds: the slot, its descriptor type, and whether it is written if that is known.
fn needed_bindings(entry: &EntryPoint) -> impl Iterator<Item = (Slot, u32, Option<bool>)> {
    let described =
        entry.bindings.iter().filter(|binding| entry.constants != Constants::Uniform(binding.slot)).map(|binding| {
            let r#type = match binding.kind {
                BindingKind::UniformBuffer => DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                _ => DESCRIPTOR_TYPE_STORAGE_BUFFER,
            };
            (binding.slot, r#type, Some(binding.writes))
        });
    let addressed = (0..entry.address_table.unwrap_or(0))
        .map(|binding| (Slot { set: 0, binding }, DESCRIPTOR_TYPE_STORAGE_BUFFER, None));
    described.chain(addressed)
}
