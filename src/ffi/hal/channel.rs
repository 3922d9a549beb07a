//! Collective channels, which Halyard's device answers with UNIMPLEMENTED.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Makes a channel.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_create(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    params: ChannelParams,
    out_channel: *mut *mut Channel,
) -> RawStatus {
    guard_new(out_channel, || create_by_slot!(handle!(device), create_channel, queue_affinity, params))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_retain(channel: *mut Channel) {
    retain(channel)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_release(channel: *mut Channel) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(channel) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `channel`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_destroy(channel: *mut Channel) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(channel) }
}

/// Splits a channel by colour. IREE_HAL_CHANNEL_NO_COLOR gives NULL.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_split(
    base_channel: *mut Channel,
    color: i32,
    key: i32,
    flags: ChannelFlags,
    out_split_channel: *mut *mut Channel,
) -> RawStatus {
    guard(|| {
        out!(out_split_channel).cleared();
        call_slot!(handle!(base_channel), split, color, key, flags, out_split_channel)
    })
}

/// This participant's rank, and how many there are. Either output may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_query_rank_and_count(
    channel: *const Channel,
    out_rank: *mut i32,
    out_count: *mut i32,
) {
    quietly(|| {
        let (rank, count) = handle!(channel).rank_and_count()?;
        optional_out!(out_rank).put(rank);
        optional_out!(out_count).set(count)
    })
}

/// This participant's rank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_rank(channel: *const Channel) -> i32 {
    quietly(|| Ok(handle!(channel).rank_and_count()?.0))
}

/// How many participants there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_count(channel: *const Channel) -> i32 {
    quietly(|| Ok(handle!(channel).rank_and_count()?.1))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_provider_retain(channel_provider: *mut ChannelProvider) {
    retain(channel_provider)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_provider_release(channel_provider: *mut ChannelProvider) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(channel_provider) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `channel_provider`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_provider_destroy(channel_provider: *mut ChannelProvider) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(channel_provider) }
}

/// The rank and count that channels get by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_provider_query_default_rank_and_count(
    channel_provider: *mut ChannelProvider,
    out_rank: *mut i32,
    out_count: *mut i32,
) -> RawStatus {
    guard(|| {
        out!(out_rank).put(-1);
        out!(out_count).put(-1);
        call_slot!(handle!(channel_provider), query_default_rank_and_count, out_rank, out_count)
    })
}

/// Shares rank 0's id with the other participants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_channel_provider_exchange_default_id(
    channel_provider: *mut ChannelProvider,
    id: ByteSpan,
) -> RawStatus {
    guard(|| call_slot!(handle!(channel_provider), exchange_default_id, id))
}

/// Bytes in an element; 0 for an unknown type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_collective_element_byte_count(element_type: CollectiveElement) -> DeviceSize {
    element_size(element_type)
}
