//! Refuses a kernel whose workgroups hand one another data.
//!
//! Such a kernel writes a coherent buffer, orders that before an atomic, and elsewhere reads the buffer back. In WGSL
//! and MSL atomics order nothing, and barriers order only one workgroup.

use super::allowed::refuse;
use super::atomics::is_atomic;
use super::buffers::{is_coherent, is_declared_coherent};
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields};
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::{Decoration, MemorySemantics as Semantics, Op, Scope, StorageClass, Word};

/// With `are_atomics_relaxed`, their semantics are ignored: clspv marks OpenCL's relaxed ones as acquiring and releasing.
pub fn check(m: &Editor, are_atomics_relaxed: bool) -> Result<()> {
    let is_ordering = |scope: Word, semantics: Word| {
        let is_wide =
            |scope| [Scope::CrossDevice, Scope::Device, Scope::QueueFamily].iter().any(|&it| it as u64 == scope);
        let semantics = Semantics::from_bits_retain(m.number(semantics).unwrap_or(0) as u32);
        m.number(scope).is_some_and(is_wide)
            && semantics.intersects(Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY)
            && semantics.intersects(Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT)
    };
    let (mut roots, mut shared) = (FastHashMap::default(), FastHashSet::default());
    let (mut read, mut written) = (FastHashSet::default(), FastHashSet::default());
    let (mut orders, mut signals, mut publishes_all) = (false, false, false);
    for instruction in &m.code {
        let (op, [first, second, third]) = (instruction.op(), [0, 1, 2].map(|index| instruction.word(index)));
        let root = roots.get(&first).copied().unwrap_or(first);
        let class = m.class_of(root);
        let is_resource =
            matches!(class, Some(StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant));
        match op {
            Op::MemoryBarrier => orders |= is_ordering(first, second),
            Op::ControlBarrier => orders |= is_ordering(second, third),
            _ if !is_resource => {}
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::ImageTexelPointer => {
                roots.insert(instruction.id(), root);
            }
            Op::Load if class == Some(StorageClass::UniformConstant) => _ = roots.insert(instruction.id(), root),
            Op::Load | Op::ImageRead | Op::Store | Op::ImageWrite => {
                if matches!(op, Op::Load | Op::ImageRead) { &mut read } else { &mut written }.insert(root);
                shared.extend(instruction.operands.iter().any(is_coherent).then_some(root));
                signals |= is_volatile(m, root);
            }
            _ if is_atomic(op) => {
                signals = true;
                orders |= !are_atomics_relaxed && is_ordering(second, third);
            }
            _ => {}
        }
        let semantics = if op == Op::MemoryBarrier { second } else { third };
        let is_synchronizing = is_atomic(op) || matches!(op, Op::MemoryBarrier | Op::ControlBarrier);
        publishes_all |=
            is_synchronizing && m.number(semantics).is_some_and(|it| it as u32 & Semantics::MAKE_AVAILABLE.bits() != 0);
    }
    let is_handed_over = |&&root: &&Word| publishes_all || shared.contains(&root) || is_declared_coherent(m, root);
    match read.intersection(&written).filter(is_handed_over).min().filter(|_| orders && signals) {
        Some(root) => refuse(&format!("ordering between workgroups, of the coherent {},", describe(m, *root))),
        None => Ok(()),
    }
}

fn is_volatile(m: &Editor, variable: Word) -> bool {
    let block = m.pointee(variable);
    let mut targets = (0..m.part_count(block)).map(|member| (block, Some(member))).chain([(variable, None)]);
    targets.any(|(id, member)| m.decoration(id, member, Decoration::Volatile).is_some())
}

fn describe(m: &Editor, variable: Word) -> String {
    super::buffers::slot_of(m, variable).map_or("memory".into(), |slot| format!("memory at {slot}"))
}
