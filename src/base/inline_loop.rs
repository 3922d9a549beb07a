//! A loop that runs on the caller's thread. Operations that callbacks issue are queued rather than
//! nested, so a chain of any length uses constant stack.

use super::enums::*;
use super::guard::{catch, guard};
use super::loops::*;
use super::time::{self, Time};
use super::wait_source::{WaitSource, wait_for_all};
use super::{Code, Error, RawStatus, Result, status};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_void;

/// Holds an inline loop's first failure.
#[doc(alias = "iree_loop_inline_storage_t")]
#[repr(C)]
pub struct InlineLoopStorage {
    opaque: [u8; 512],
    pub status: RawStatus,
}

/// How often a wait for any of several sources looks at them all.
const POLL_NS: i64 = 200_000;

enum Operation {
    Call,
    Dispatch(WorkgroupFn, [u32; 3]),
    Sleep(Time),
    WaitAll(Vec<WaitSource>, Time),
    WaitAny(Vec<WaitSource>, Time),
}

type Queue = RefCell<VecDeque<(Operation, LoopCallback)>>;

/// Runs one operation and all that it leads to. The first failure is left in `outcome`, and the
/// operations after it are told that they were aborted.
///
/// # Safety
/// `params` is what came with `command`, and `outcome` holds a status.
pub unsafe fn run(outcome: *mut RawStatus, command: LoopCommand, params: *const c_void) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe { run_on(&Queue::default(), outcome, command, params) }
}

/// As [`run`]. While it runs the storage holds its queue's address, for callbacks that use the host's own loop.
///
/// # Safety
/// `params` is what came with `command`, and `storage` was zeroed and has only been used here since.
pub unsafe fn run_in(storage: *mut InlineLoopStorage, command: LoopCommand, params: *const c_void) -> Result<()> {
    ensure!(!storage.is_null(), InvalidArgument, "the loop's storage is NULL");
    let (running, queue) = (storage.cast::<*const Queue>(), Queue::default());
    // SAFETY: the caller's contract. The storage starts with room for a pointer, and has a pointer's alignment.
    unsafe {
        if !running.read().is_null() {
            return take!(enqueue(running.read().cast_mut().cast(), command, params, std::ptr::null_mut()));
        }
        running.write(&queue);
        let outcome = catch(|| run_on(&queue, &raw mut (*storage).status, command, params));
        running.write(std::ptr::null());
        outcome
    }
}

/// # Safety
/// As for [`run`].
unsafe fn run_on(queue: &Queue, outcome: *mut RawStatus, command: LoopCommand, params: *const c_void) -> Result<()> {
    let this = Loop { this: std::ptr::from_ref(queue).cast_mut().cast(), ctl: Some(enqueue) };
    // SAFETY: the caller's contract.
    take!(unsafe { enqueue(this.this, command, params, std::ptr::null_mut()) })?;
    let next = || queue.borrow_mut().pop_front();
    while let Some((operation, callback)) = next() {
        if arg!(outcome).is_null() {
            let result = status::into_raw(perform(operation, callback.user_data, this));
            let result = take!(callback!(callback.r#fn, callback.user_data, this, result));
            if result.is_err() && arg!(outcome).is_null() {
                out!(outcome).put(status::into_raw(result));
            }
        } else {
            let aborted = status::into_raw(Err(Error::bare(Code::Aborted)));
            drop(take!(callback!(callback.r#fn, callback.user_data, Loop::default(), aborted)));
        }
    }
    Ok(())
}

unsafe extern "C" fn enqueue(
    this: *mut c_void,
    command: LoopCommand,
    params: *const c_void,
    _: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let operation = match command {
            LOOP_COMMAND_DRAIN => return Ok(()),
            LOOP_COMMAND_CALL => Operation::Call,
            LOOP_COMMAND_DISPATCH => {
                let params = arg!(params.cast::<DispatchParams>());
                Operation::Dispatch(params.workgroup_fn, params.workgroup_count_xyz)
            }
            LOOP_COMMAND_WAIT_UNTIL => Operation::Sleep(arg!(params.cast::<WaitUntilParams>()).deadline_ns),
            LOOP_COMMAND_WAIT_ONE => {
                let params = arg!(params.cast::<WaitOneParams>());
                Operation::WaitAll(vec![params.wait_source], params.deadline_ns)
            }
            LOOP_COMMAND_WAIT_ANY | LOOP_COMMAND_WAIT_ALL => {
                let params = arg!(params.cast::<WaitMultiParams>());
                let kind = if command == LOOP_COMMAND_WAIT_ANY { Operation::WaitAny } else { Operation::WaitAll };
                kind(slice!(params.wait_sources, params.count).to_vec(), params.deadline_ns)
            }
            _ => fail!(Unimplemented, "loop command {command} is unknown"),
        };
        // Every operation's parameters begin with its callback.
        let callback = *arg!(params.cast::<LoopCallback>());
        ensure!(callback.r#fn.is_some(), InvalidArgument, "callback is NULL");
        arg!(this.cast::<Queue>()).borrow_mut().push_back((operation, callback));
        Ok(())
    })
}

fn perform(operation: Operation, user_data: *mut c_void, this: Loop) -> Result<()> {
    match operation {
        Operation::Call => {}
        Operation::Dispatch(workgroup_fn, [nx, ny, nz]) => {
            for (z, y) in (0..nz).flat_map(|z| (0..ny).map(move |y| (z, y))) {
                for x in 0..nx {
                    take!(callback!(workgroup_fn, user_data, this, x, y, z))?;
                }
            }
        }
        Operation::Sleep(deadline) => {
            ensure!(time::sleep_until(deadline), Aborted, "a sleep without an end was refused")
        }
        Operation::WaitAll(sources, deadline) => {
            wait_for_all(sources.iter(), deadline, |source, timeout| source.wait(timeout))?
        }
        Operation::WaitAny(sources, deadline) => loop {
            for source in &sources {
                match source.query()? {
                    STATUS_DEFERRED => {}
                    code => return status::from_code(code),
                }
            }
            ensure!(
                time::remaining(deadline).is_some(),
                DeadlineExceeded,
                "none of {} sources resolved",
                sources.len()
            );
            time::sleep_until(deadline.min(time::deadline_after(POLL_NS)));
        },
    }
    Ok(())
}
