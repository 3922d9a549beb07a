//! The numbers that the runtime gives a kernel at each launch.

use super::range::{Part, Plan};
use super::{ArgumentValue, Kernel};
use crate::base::Result;
use crate::device::record::Resource;
use crate::program::{Addressing, Channel, ImageFormat, SamplerState, Supply};

/// None for what is not a number, and for a question about an argument that was dropped.
pub fn number(value: &Supply, kernel: &Kernel, plan: &Plan, part: &Part) -> Result<Option<u32>> {
    let given = |position: usize| kernel.given.get(position)?.as_ref();
    let number = match *value {
        Supply::LocalSize(axis) => part.local[axis].into(),
        Supply::EnqueuedLocalSize(axis) => plan.local[axis].into(),
        Supply::GlobalOffset(axis) => plan.offset[axis],
        Supply::GlobalSize(axis) => plan.global[axis],
        Supply::WorkgroupCount(axis) => plan.group_count(axis),
        Supply::RegionOffset(axis) => plan.offset[axis] + part.first_group[axis] * u64::from(plan.local[axis]),
        Supply::RegionGroupOffset(axis) => part.first_group[axis],
        Supply::WorkDimensions => plan.dimensions.into(),
        Supply::SubgroupSize => kernel.gpu.certain_subgroup_size()?.into(),
        Supply::LastGroupX => plan.group_count(0) - 1,
        Supply::ChannelOrder(position) => {
            return Ok(given(position).and_then(ArgumentValue::format).map(channel_order));
        }
        Supply::ChannelType(position) => return Ok(given(position).and_then(ArgumentValue::format).map(channel_type)),
        Supply::SamplerMask(position) => {
            let Some(ArgumentValue::Opaque(Resource::Sampler(sampler))) = given(position) else { return Ok(None) };
            sampler_mask(sampler.state).into()
        }
        Supply::ConstantData(_) | Supply::ProgramVariables { .. } | Supply::Sampler(_) | Supply::PrintBuffer(_) => {
            return Ok(None);
        }
    };
    let over = |_| error!(OutOfRange, "the kernel is told {value:?} in 32 bits, and it is {number}");
    number.try_into().map(Some).map_err(over)
}

/// `CL_R`, `CL_RG` or `CL_RGBA`.
fn channel_order(format: ImageFormat) -> u32 {
    match format.channels {
        1 => 0x10B0,
        2 => 0x10B2,
        _ => 0x10B5,
    }
}

/// `CL_SNORM_INT8` to `CL_FLOAT`.
fn channel_type(format: ImageFormat) -> u32 {
    match format.channel {
        Channel::Snorm8 => 0x10D0,
        Channel::Snorm16 => 0x10D1,
        Channel::Unorm8 => 0x10D2,
        Channel::Unorm16 => 0x10D3,
        Channel::Sint8 => 0x10D7,
        Channel::Sint16 => 0x10D8,
        Channel::Sint32 => 0x10D9,
        Channel::Uint8 => 0x10DA,
        Channel::Uint16 => 0x10DB,
        Channel::Uint32 => 0x10DC,
        Channel::Float16 => 0x10DD,
        Channel::Float32 => 0x10DE,
    }
}

fn sampler_mask(state: SamplerState) -> u32 {
    let addressing = match state.addressing {
        Addressing::Unspecified => 0,
        Addressing::ClampToEdge => 2,
        Addressing::ClampToBorder => 4,
        Addressing::Repeat => 6,
        Addressing::MirroredRepeat => 8,
    };
    u32::from(state.normalized) | addressing | if state.linear { 0x20 } else { 0x10 }
}
