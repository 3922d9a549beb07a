//! Descriptor set layouts and pipeline layouts.

use crate::base::{Counted, HostAllocator, Object, Ref, Result};
use crate::device::layout::{self, LayoutEntry, MAX_BINDINGS, MAX_CONSTANTS, MAX_SETS, Need, constant_bytes};
use crate::hal::enums::*;
use crate::hal::executable::{LayoutBinding, PipelineLayout, PipelineLayoutVtable, SetLayout, SetLayoutVtable};
use crate::program::{EntryPoint, Slot};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::OnceLock;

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
        unsafe { layout.body(&SET) }?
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
        for Need { slot: Slot { set, binding }, is_uniform, writes } in layout::needs(entry) {
            ensure!((set as usize) < MAX_SETS, OutOfRange, "set {set} is not below the limit of {MAX_SETS}");
            sets.resize(sets.len().max(set as usize + 1), Vec::new());
            let flags = if writes == Some(false) { DESCRIPTOR_FLAG_READ_ONLY } else { DESCRIPTOR_FLAG_NONE };
            let r#type = if is_uniform { DESCRIPTOR_TYPE_UNIFORM_BUFFER } else { DESCRIPTOR_TYPE_STORAGE_BUFFER };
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
        unsafe { layout.body(&LAYOUT) }?
            .ok_or_else(|| error!(InvalidArgument, "the pipeline layout belongs to another driver"))
    }

    pub fn check_fits(&self, entry: &EntryPoint) -> Result<()> {
        layout::check_fits(entry, self.constant_count, |slot| {
            let given = Set::of(self.sets.get(slot.set as usize)?).ok()?.bindings.get(&slot.binding)?;
            let is_uniform = given.r#type == DESCRIPTOR_TYPE_UNIFORM_BUFFER;
            Some(LayoutEntry { is_uniform, is_read_only: given.flags & DESCRIPTOR_FLAG_READ_ONLY != 0 })
        })
    }
}
