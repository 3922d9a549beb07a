//! The imports for the queue and for fences.

use super::arguments::Arguments;
use super::context::{Context, Row, nothing, number, object};
use super::{buffers, recording};
use crate::base::views::check_range;
use crate::base::{Code, Result, time};
use crate::model::objects::commands::Operand;
use crate::model::objects::fence::Fence;
use crate::model::objects::value::Object;
use crate::model::vm::{Results, program_failure};
use std::sync::Arc;

pub const IMPORTS: &[Row] = &[
    // Recorded work keeps its buffers' memory, so both ends of an allocation can be done at once.
    ("hal.device.queue.alloca", &["rIrriiiI_r", "rIrrIiiII_r"], |context, arguments| {
        queued(arguments, |arguments| buffers::allocate(context, arguments.skip(1)))
    }),
    ("hal.device.queue.dealloca", &["rIrrr_v", "rIrrrI_v"], |_, arguments| {
        queued(arguments, |arguments| nothing(arguments.buffer().map(drop)))
    }),
    ("hal.device.queue.barrier", &["rIrrI_v"], |_, arguments| queued(arguments, |_| nothing(Ok(())))),
    ("hal.device.queue.flush", &["rI_v"], |_, _| nothing(Ok(()))),
    ("hal.device.queue.execute", &["rIrrCrD_v"], |context, arguments| {
        queued(arguments, |arguments| {
            let all = arguments.tuples(Arguments::command_buffer)?;
            nothing(all.iter().try_for_each(|commands| context.timeline.submit(&commands.handle, &[])))
        })
    }),
    ("hal.device.queue.execute", &["rIrrrI_v"], |context, arguments| execute(context, arguments, 1)),
    ("hal.device.queue.execute.indirect", &["rIrrrCrIID_v"], |context, arguments| execute(context, arguments, 0)),
    ("hal.device.queue.execute.indirect", &["rIrrrICrIID_v"], |context, arguments| execute(context, arguments, 1)),
    ("hal.device.queue.fill", &["rIrrrIIIiI_v"], |context, arguments| {
        queued(arguments, |arguments| {
            nothing(context.submit(recording::fill(recording::range(arguments, 0)?, arguments)?))
        })
    }),
    ("hal.device.queue.copy", &["rIrrrIrIII_v"], |context, arguments| {
        queued(arguments, |arguments| nothing(context.submit(recording::copy([0, 0], arguments)?)))
    }),
    ("hal.device.queue.update", &["rIrrrIrIII_v"], update),
    ("hal.device.queue.read", &["rIrrrIrIIi_v", "rIrrrIrIII_v"], read),
    ("hal.device.queue.write", &["rIrrrIrIIi_v", "rIrrrIrIII_v"], |_, arguments| {
        arguments.skip(6).file()?;
        fail!(PermissionDenied, "the program writes to a file in memory, which can only be read")
    }),
    ("hal.fence.create", &["ri_r", "rI_r"], |_, _| object(Object::Fence(Arc::new(Fence::unsignalled())))),
    ("hal.fence.join", &["CrD_r"], |context, arguments| join(context, arguments)),
    ("hal.fence.join", &["ICrD_r"], |context, arguments| join(context, arguments.skip(1))),
    ("hal.fence.signal", &["r_v"], |_, arguments| nothing(arguments.fence().map(|fence| fence.conclude(Ok(()))))),
    ("hal.fence.fail", &["ri_v"], |_, arguments| {
        arguments.fence()?.conclude(Err(program_failure(arguments.word(), "it failed a fence")));
        nothing(Ok(()))
    }),
    ("hal.fence.query", &["r_i"], query),
    ("hal.fence.await", &["iCrD_i"], |context, arguments| wait(context, arguments.word(), arguments)),
    ("hal.fence.await", &["iICrD_i"], |context, arguments| wait(context, arguments.word(), arguments.skip(1))),
];

/// Reads what every queue operation starts with: a device, an affinity, a fence to wait for and one to signal.
pub fn queued(arguments: &mut Arguments, operation: impl FnOnce(&mut Arguments) -> Result<Results>) -> Result<Results> {
    let (wait, signal) = (arguments.skip(2).optional_fence()?, arguments.optional_fence()?);
    wait.map_or(Ok(()), |fence| fence.check_queued())?;
    let results = operation(arguments)?;
    signal.inspect(|fence| fence.conclude(Ok(())));
    Ok(results)
}

/// `flags` arguments lie between the command buffer and the binding table, if there is one.
fn execute(context: &mut Context, arguments: &mut Arguments, flags: usize) -> Result<Results> {
    queued(arguments, |arguments| {
        let commands = arguments.command_buffer()?;
        let operands = arguments.skip(flags).tuples(|entry| recording::range(entry, 0))?;
        nothing(
            context.timeline.submit(&commands.handle, &operands.iter().map(Operand::table_entry).collect::<Vec<_>>()),
        )
    })
}

fn update(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    queued(arguments, |arguments| {
        let (source, from, target, to) = (arguments.bytes()?, arguments.size(), arguments.buffer()?, arguments.size());
        nothing(context.write(&source.read(context.segments, from, arguments.size())?, target, to))
    })
}

fn read(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    queued(arguments, |arguments| {
        let (file, from, target, to) = (arguments.file()?, arguments.size(), arguments.buffer()?, arguments.size());
        let length = arguments.size();
        check_range("the file", from, length, file.length)?;
        nothing(context.write(&file.bytes.read(context.segments, file.offset + from, length)?, target, to))
    })
}

/// A null fence is one that has been reached.
fn joined(context: &Context, arguments: &mut Arguments) -> Result<Fence> {
    Fence::join(context.heap, arguments.tuples(Arguments::optional_fence)?.into_iter().flatten().map(|fence| &**fence))
}

fn join(context: &Context, arguments: &mut Arguments) -> Result<Results> {
    object(Object::Fence(Arc::new(joined(context, arguments)?)))
}

fn query(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    context.timeline.refuse_capture("asks how far the device has got")?;
    let code = match arguments.fence()?.is_queued() {
        Ok(true) if context.timeline.end.is_reached()? => Code::Ok,
        Ok(_) => Code::Deferred,
        Err(cause) => cause.code(),
    };
    number(code as u32)
}

/// A failure ends the call, because IREE's wrappers of asynchronous functions ignore the code that this gives.
fn wait(context: &Context, milliseconds: u32, arguments: &mut Arguments) -> Result<Results> {
    let (fence, timeline) = (joined(context, arguments)?, &context.timeline);
    if milliseconds != u32::MAX {
        let deadline = time::deadline_after(i64::from(milliseconds) * 1_000_000);
        let is_reached = fence.is_queued()? && timeline.drain_until(deadline)?;
        return number(if is_reached { Code::Ok } else { Code::DeadlineExceeded } as u32);
    }
    fence.check_queued()?;
    // In a queued call the program goes straight on. Whatever it does next is still ordered after this work.
    if timeline.blocks {
        timeline.drain()?;
    }
    number(Code::Ok as u32)
}
