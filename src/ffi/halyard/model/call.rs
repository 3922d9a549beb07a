//! Calling a model. A NULL function is the only one, or else `main`. After a failure the outputs are zeros, and
//! the model can be called again.
//!
//! Ownership: borrows its arguments. Release each output's tensor with iree_hal_buffer_view_release.
//! Threads: any. One model's calls run one after another; give each thread a clone.

use super::description::*;
use super::object::ModelHandle;
use crate::base::Context;
use crate::ffi::halyard::stream::StreamHandle;
use crate::ffi::prelude::*;
use crate::model::boundary::HostValue;
use crate::model::instance::{Instance, Schedule};

/// An input or an output. Only the field that `kind` names counts, so `{.tensor = t}` is a tensor.
#[doc(alias = "halyard_value_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ValueCell {
    kind: ValueKind,
    tensor: *mut BufferView,
    /// A scalar of any integer type, or a boolean.
    integer: i64,
    /// A scalar of any floating-point type.
    real: f64,
}

impl ValueCell {
    fn read(self) -> Result<HostValue> {
        let Self { kind, tensor, integer, real } = self;
        Ok(match kind {
            HALYARD_VALUE_TENSOR => HostValue::Tensor(handle!(tensor).retain()),
            HALYARD_VALUE_INTEGER => HostValue::Integer(integer),
            HALYARD_VALUE_REAL => HostValue::Real(real),
            _ => fail!(InvalidArgument, "value kind {kind} is not TENSOR, INTEGER or REAL"),
        })
    }

    fn new(value: HostValue) -> Self {
        match value {
            HostValue::Tensor(view) => Self { tensor: view.into_raw(), ..Self::default() },
            HostValue::Integer(integer) => Self { kind: HALYARD_VALUE_INTEGER, integer, ..Self::default() },
            HostValue::Real(real) => Self { kind: HALYARD_VALUE_REAL, real, ..Self::default() },
        }
    }
}

fn call(
    model: *mut ModelHandle,
    function: *const c_char,
    (input_count, inputs): (usize, *const ValueCell),
    (output_count, outputs): (usize, *mut ValueCell),
    deadline: Time,
    invoke: impl FnOnce(&mut Instance, usize, &[HostValue]) -> Result<Vec<HostValue>>,
) -> Result<()> {
    // The inputs are read before the outputs are cleared, since a caller may pass one array for both.
    let read = |(index, cell): (usize, &ValueCell)| cell.read().context(|| format!("in argument {index}"));
    let inputs = (|| slice!(inputs, input_count).iter().enumerate().map(read).collect::<Result<Vec<_>>>())();
    let outputs = slice_mut!(outputs, output_count);
    outputs.fill(ValueCell::default());
    let (inputs, model) = (inputs?, handle!(model));
    let name = if function.is_null() { None } else { Some(c_text(function, "function")?) };
    let mut instance = match time::remaining(deadline) {
        _ if deadline == time::FUTURE => Some(model.instance.lock()),
        left => model.instance.try_lock_for(left.unwrap_or_default()),
    }
    .ok_or_else(|| error!(DeadlineExceeded, "the deadline passed while another thread was calling the model"))?;
    let position = instance.info().find(name)?;
    let info = &instance.info().functions[position];
    let given = info.outputs.len();
    ensure!(
        output_count == given,
        InvalidArgument,
        "there is room for {output_count} results, and {given} come from {info}"
    );
    let results = invoke(&mut instance, position, &inputs)?;
    outputs.iter_mut().zip(results).for_each(|(output, result)| *output = ValueCell::new(result));
    Ok(())
}

/// Calls a function, and returns when its results are ready. They stay on the device, and can be another call's
/// inputs. At `timeout` the call ends with DEADLINE_EXCEEDED, though kernels that have started still finish.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_call(
    model: *mut ModelHandle,
    function: *const c_char,
    input_count: HostSize,
    inputs: *const ValueCell,
    output_count: HostSize,
    outputs: *mut ValueCell,
    timeout: Timeout,
) -> RawStatus {
    let deadline = timeout.deadline();
    guard(|| {
        call(model, function, (input_count, inputs), (output_count, outputs), deadline, |instance, function, inputs| {
            instance.call(function, inputs, Schedule { fences: None, deadline })
        })
    })
}

/// Queues a call behind `wait_fence` and the model's earlier calls. The outputs are given at once, and their
/// elements are ready when `signal_fence` is. Either fence may be NULL. If the work fails, so does `signal_fence`;
/// if this returns an error, the fence is left as it was.
/// It blocks, up to `timeout`, only where the program needs a value from the device to go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_queue_call(
    model: *mut ModelHandle,
    function: *const c_char,
    input_count: HostSize,
    inputs: *const ValueCell,
    output_count: HostSize,
    outputs: *mut ValueCell,
    wait_fence: *mut Fence,
    signal_fence: *mut Fence,
    timeout: Timeout,
) -> RawStatus {
    let deadline = timeout.deadline();
    guard(|| {
        call(model, function, (input_count, inputs), (output_count, outputs), deadline, |instance, function, inputs| {
            let fences = [optional!(wait_fence), optional!(signal_fence)];
            let fences = Some(fences.map(|fence| fence.map(Fence::list).unwrap_or_default()));
            instance.call(function, inputs, Schedule { fences, deadline })
        })
    })
}

/// Calls a function in order with a stream's other work, and returns once it is queued. It blocks only where the
/// program needs a value from the device to go on. A function that does, or that changes the model's state, cannot be
/// captured; a replay of any other reads the same input tensors and writes the same output tensors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_call(
    stream: *mut StreamHandle,
    model: *mut ModelHandle,
    function: *const c_char,
    input_count: HostSize,
    inputs: *const ValueCell,
    output_count: HostSize,
    outputs: *mut ValueCell,
) -> RawStatus {
    guard(|| {
        call(
            model,
            function,
            (input_count, inputs),
            (output_count, outputs),
            time::FUTURE,
            |instance, function, inputs| instance.call_in(&mut handle!(stream).stream.lock(), function, inputs),
        )
    })
}
