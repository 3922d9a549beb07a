//! Fences: sets of semaphore timepoints. A NULL fence is an empty one.
//!
//! Ownership: borrows its arguments. A fence holds its semaphores.
//! Threads: any, while none inserts into it.

use crate::ffi::prelude::*;

/// Makes an empty fence with room for `capacity` timepoints.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_create(
    capacity: HostSize,
    host_allocator: HostAllocator,
    out_fence: *mut *mut Fence,
) -> RawStatus {
    guard_new(out_fence, || Fence::create(capacity, host_allocator))
}

/// Makes a fence of one timepoint.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_create_at(
    semaphore: *mut Semaphore,
    value: u64,
    host_allocator: HostAllocator,
    out_fence: *mut *mut Fence,
) -> RawStatus {
    guard_new(out_fence, || {
        let (semaphore, fence) = (handle!(semaphore), Fence::create(1, host_allocator)?);
        fence.insert(semaphore, value)?;
        Ok(fence)
    })
}

/// Makes a fence of all the others' timepoints, or NULL if they have none.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_join(
    fence_count: HostSize,
    fences: *mut *mut Fence,
    host_allocator: HostAllocator,
    out_fence: *mut *mut Fence,
) -> RawStatus {
    guard(|| {
        let result = out!(out_fence).cleared();
        let lists = slice!(fences, fence_count).iter().map(|&fence| list(fence)).collect::<Result<Vec<_>>>()?;
        let count = lists.iter().map(|list| list.count).sum();
        if count > 0 {
            let joined = Fence::create(count, host_allocator)?;
            lists.into_iter().try_for_each(|list| joined.extend(list))?;
            result.put(joined.into_raw());
        }
        Ok(())
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_retain(fence: *mut Fence) {
    retain(fence)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_release(fence: *mut Fence) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(fence) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `fence`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_destroy(fence: *mut Fence) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(fence) }
}

/// Its timepoints.
/// Ownership: the list points into the fence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_semaphore_list(fence: *mut Fence) -> SemaphoreList {
    quietly(|| list(fence))
}

/// How many timepoints it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_timepoint_count(fence: *const Fence) -> HostSize {
    quietly(|| Ok(list(fence.cast_mut())?.count))
}

/// Adds a timepoint, or raises the one that it has for this semaphore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_insert(fence: *mut Fence, semaphore: *mut Semaphore, value: u64) -> RawStatus {
    guard(|| handle!(fence).insert(handle!(semaphore), value))
}

/// Inserts all of another fence's timepoints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_extend(into_fence: *mut Fence, from_fence: *mut Fence) -> RawStatus {
    guard(|| handle!(into_fence).extend(list(from_fence)?))
}

/// OK if it is reached, DEFERRED if not yet, or a semaphore's failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_query(fence: *mut Fence) -> RawStatus {
    guard(
        || {
            if optional!(fence).map_or(Ok(true), Fence::is_reached)? {
                Ok(())
            } else {
                Err(Error::bare(Code::Deferred))
            }
        },
    )
}

/// Raises each semaphore to its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_signal(fence: *mut Fence) -> RawStatus {
    guard(|| list(fence)?.signal())
}

/// Fails each semaphore.
/// Ownership: consumes `signal_status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_fail(fence: *mut Fence, signal_status: RawStatus) {
    quietly(|| {
        let cause = take!(signal_status);
        list(fence)?.fail(cause)
    })
}

/// Blocks until it is reached, fails, or the time is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_wait(fence: *mut Fence, timeout: Timeout) -> RawStatus {
    guard(|| list(fence)?.wait(timeout))
}

/// A wait source for the fence.
/// Ownership: the fence must outlive the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_fence_await(fence: *mut Fence) -> WaitSource {
    guard_or(UNUSABLE_SOURCE, || Ok(optional!(fence).map_or_else(WaitSource::default, Fence::source)))
}

fn list(fence: *mut Fence) -> Result<SemaphoreList> {
    Ok(optional!(fence).map_or_else(SemaphoreList::default, Fence::list))
}
