//! The imports that record command buffers.

use super::arguments::Arguments;
use super::context::{Context, Row, nothing, object};
use crate::base::{Result, text};
use crate::device::layout::constant_bytes;
use crate::driver::device::HalDevice;
use crate::hal::WHOLE_BUFFER;
use crate::hal::enums::COMMAND_BUFFER_MODE_ONE_SHOT;
use crate::model::objects::commands::{Command, CommandBuffer, Operand};
use crate::model::objects::value::Object;
use crate::model::vm::Results;
use crate::program::{Constants, EntryPoint};
use std::sync::Arc;

pub const IMPORTS: &[Row] = &[
    ("hal.command_buffer.create", &["riii_r"], |context, arguments| create(context, arguments, 1)),
    ("hal.command_buffer.create", &["riiIi_r"], |context, arguments| create(context, arguments, 2)),
    ("hal.command_buffer.finalize", &["r_v"], |_, arguments| nothing(arguments.command_buffer()?.finish())),
    ("hal.command_buffer.begin_debug_group", &["rr_v"], |context, arguments| {
        record(context, arguments, |context, arguments| {
            let name = arguments.optional_bytes()?.map(|name| name.read_all(context.segments)).transpose()?;
            Ok(Command::BeginGroup(text::label(&name.unwrap_or_default())))
        })
    }),
    ("hal.command_buffer.end_debug_group", &["r_v"], |context, arguments| {
        record(context, arguments, |_, _| Ok(Command::EndGroup))
    }),
    ("hal.command_buffer.advise_buffer", &["rrIIIi_v"], ignore),
    // All memory that the host maps is coherent.
    ("hal.command_buffer.flush_buffer", &["rirII_v"], ignore),
    ("hal.command_buffer.invalidate_buffer", &["rirII_v"], ignore),
    ("hal.command_buffer.execution_barrier", &["riii_v", "riiI_v"], |context, arguments| {
        record(context, arguments, |_, _| Ok(Command::Barrier))
    }),
    ("hal.command_buffer.fill_buffer", &["rrIIii_v"], |context, arguments| {
        record(context, arguments, |_, arguments| fill(range(arguments, 0)?, arguments))
    }),
    ("hal.command_buffer.fill_buffer", &["rrIIiii_v", "rrIIiIiI_v"], |context, arguments| {
        record(context, arguments, |_, arguments| fill(range_then_slot(arguments)?, arguments))
    }),
    ("hal.command_buffer.update_buffer", &["rrIrII_v", "rrIrIIi_v", "rrIrIIiI_v"], |context, arguments| {
        record(context, arguments, update)
    }),
    ("hal.command_buffer.copy_buffer", &["rrIrII_v"], |context, arguments| {
        record(context, arguments, |_, arguments| copy([0, 0], arguments))
    }),
    ("hal.command_buffer.copy_buffer", &["riirIrII_v", "riirIrIII_v"], |context, arguments| {
        record(context, arguments, |_, arguments| copy([arguments.word(), arguments.word()], arguments))
    }),
    // Before version 5, constants and bindings are pushed by calls of their own.
    ("hal.command_buffer.push_constants", &["rriCiD_v"], |context, arguments| {
        record(context, arguments, |_, arguments| {
            Ok(Command::Constants { offset: 4 * arguments.skip(1).size(), words: words(arguments)? })
        })
    }),
    ("hal.command_buffer.push_descriptor_set", &["rriCiirIID_v"], |context, arguments| {
        record(context, arguments, |context, arguments| {
            Ok(Command::Bind { set: arguments.skip(1).word(), bindings: bindings(context, arguments)? })
        })
    }),
    ("hal.command_buffer.dispatch", &["rriiii_v", "rriiiiI_v"], |context, arguments| {
        record(context, arguments, direct)
    }),
    ("hal.command_buffer.dispatch.indirect", &["rrirI_v"], |context, arguments| {
        record(context, arguments, |context, arguments| indirect(context, arguments, false))
    }),
    ("hal.command_buffer.dispatch.indirect", &["rriirI_v", "rriirII_v"], |context, arguments| {
        record(context, arguments, |context, arguments| indirect(context, arguments, true))
    }),
    ("hal.command_buffer.dispatch", &["rriiiiICiDCiirIID_v", "rrIiiiICiDCiirIID_v"], dispatch),
    ("hal.command_buffer.dispatch2", &["rriiiiICiDCiirIID_v"], dispatch),
    ("hal.command_buffer.dispatch.indirect", &["rriirIICiDCiirIID_v", "rrIirIICiDCiirIID_v"], dispatch_indirect),
    ("hal.command_buffer.dispatch2.indirect", &["rriirIICiDCiirIID_v"], dispatch_indirect),
];

/// `skipped` arguments lie between the mode and the number of slots.
fn create(context: &mut Context, arguments: &mut Arguments, skipped: usize) -> Result<Results> {
    let is_reusable = arguments.skip(1).word() & COMMAND_BUFFER_MODE_ONE_SHOT == 0;
    let commands = CommandBuffer::begin(context.device, context.heap, is_reusable, arguments.skip(skipped).size())?;
    object(Object::CommandBuffer(Arc::new(commands)))
}

fn ignore(_: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    nothing(arguments.command_buffer().map(drop))
}

/// Records, in the command buffer that is the first argument, the command that `read` makes of the rest.
fn record(
    context: &mut Context,
    arguments: &mut Arguments,
    read: impl FnOnce(&mut Context, &mut Arguments) -> Result<Command>,
) -> Result<Results> {
    let commands = arguments.command_buffer()?;
    nothing(commands.record(read(context, arguments)?, context.layout))
}

/// A buffer, or null for `slot`, and then an offset and a length.
pub fn range(arguments: &mut Arguments, slot: u32) -> Result<Operand> {
    Ok(Operand {
        buffer: arguments.optional_buffer()?.cloned(),
        slot,
        offset: arguments.size(),
        length: arguments.size(),
    })
}

fn range_then_slot(arguments: &mut Arguments) -> Result<Operand> {
    let operand = range(arguments, 0)?;
    Ok(Operand { slot: arguments.word(), ..operand })
}

fn words(arguments: &mut Arguments) -> Result<Vec<u32>> {
    arguments.tuples(|word| Ok(word.word()))
}

/// From a pattern and its size.
pub fn fill(target: Operand, arguments: &mut Arguments) -> Result<Command> {
    let (bytes, size) = (arguments.bits().to_le_bytes(), arguments.size());
    let pattern =
        bytes.get(..size).ok_or_else(|| error!(InvalidArgument, "a fill pattern cannot have {size} bytes"))?;
    // The device repeats at most a word, and a zero of any width is the commonest pattern.
    let is_two_words = size == 8 && bytes[..4] == bytes[4..];
    Ok(Command::Fill { target, pattern: if is_two_words { &pattern[..4] } else { pattern }.into() })
}

fn update(context: &mut Context, arguments: &mut Arguments) -> Result<Command> {
    let (source, offset, target) = (arguments.bytes()?, arguments.size(), range_then_slot(arguments)?);
    Ok(Command::Update { bytes: source.read(context.segments, offset, target.length)?.into(), target })
}

/// From a source and its offset, a target and its offset, and a length.
pub fn copy([source_slot, target_slot]: [u32; 2], arguments: &mut Arguments) -> Result<Command> {
    let (buffer, offset) = (arguments.optional_buffer()?.cloned(), arguments.size());
    let target = range(arguments, target_slot)?;
    Ok(Command::Copy { source: Operand { buffer, slot: source_slot, offset, length: target.length }, target })
}

fn bindings(context: &Context, arguments: &mut Arguments) -> Result<Vec<(u32, Operand)>> {
    let limit = HalDevice::of(context.device)?.gpu().properties().max_storage_size;
    arguments.tuples(|arguments| {
        let (number, slot) = (arguments.word(), arguments.word());
        let operand = range(arguments, slot)?;
        let length = match &operand.buffer {
            Some(buffer) => buffer.range(operand.offset, operand.length)?.1,
            None => operand.length,
        };
        ensure!(
            length <= limit || length == WHOLE_BUFFER,
            OutOfRange,
            "the model binds {length} bytes at once, and the device's limit is {limit}. The compiler packs weights \
             together: compile with --iree-stream-resource-max-allocation-size={limit}, and split any one tensor that \
             is larger"
        );
        Ok((number, operand))
    })
}

fn direct(context: &mut Context, arguments: &mut Arguments) -> Result<Command> {
    context.compile_executables()?;
    let (executable, entry) = (arguments.executable()?.clone(), arguments.size());
    Ok(Command::Dispatch { executable, entry, counts: [(); 3].map(|()| arguments.word()) })
}

fn indirect(context: &mut Context, arguments: &mut Arguments, has_slot: bool) -> Result<Command> {
    const THREE_COUNTS: usize = 12;
    context.compile_executables()?;
    let (executable, entry) = (arguments.executable()?.clone(), arguments.size());
    let slot = if has_slot { arguments.word() } else { 0 };
    let (buffer, offset) = (arguments.optional_buffer()?.cloned(), arguments.size());
    Ok(Command::DispatchIndirect { executable, entry, counts: Operand { buffer, slot, offset, length: THREE_COUNTS } })
}

fn dispatch(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    with_arguments(context, arguments, direct)
}

fn dispatch_indirect(context: &mut Context, arguments: &mut Arguments) -> Result<Results> {
    with_arguments(context, arguments, |context, arguments| indirect(context, arguments, true))
}

/// A dispatch that is followed by flags, its constants and its bindings, which are numbered by their places.
fn with_arguments(
    context: &mut Context,
    arguments: &mut Arguments,
    read: impl FnOnce(&mut Context, &mut Arguments) -> Result<Command>,
) -> Result<Results> {
    let (commands, dispatch) = (arguments.command_buffer()?, read(context, arguments)?);
    let (words, mut bindings) = (words(arguments.skip(1))?, bindings(context, arguments)?);
    bindings.iter_mut().zip(0..).for_each(|(binding, place)| binding.0 = place);
    if let Command::Dispatch { executable, entry, .. } | Command::DispatchIndirect { executable, entry, .. } = &dispatch
    {
        check_all_given(executable.compiled()?.program.entry_point(*entry)?, words.len(), bindings.len())?;
    }
    let all = [Command::Constants { offset: 0, words }, Command::Bind { set: 0, bindings }, dispatch];
    nothing(all.into_iter().try_for_each(|command| commands.record(command, context.layout)))
}

/// What a dispatch left out would otherwise be taken from the one before it.
fn check_all_given(entry: &EntryPoint, constants: usize, bindings: usize) -> Result<()> {
    // A uniform buffer holds its constants in rows of four.
    let row = if matches!(entry.constants, Constants::Uniform(_)) { 4 } else { 1 };
    let bound = entry.bindings.iter().filter(|binding| entry.constants != Constants::Uniform(binding.slot));
    let wanted_bindings = bound.map(|binding| binding.slot.binding + 1).chain(entry.address_table).max().unwrap_or(0);
    let wanted_constants = constant_bytes(entry).div_ceil(4);
    ensure!(
        constants.next_multiple_of(row) >= wanted_constants && bindings >= wanted_bindings as usize,
        InvalidArgument,
        "`{}` takes {wanted_constants} constants and {wanted_bindings} bindings, and is given {constants} and {bindings}",
        entry.name
    );
    Ok(())
}
