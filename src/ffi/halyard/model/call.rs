//! Calling a model. A NULL function is the only one, or else `main`. After a failure the outputs are zeros, and
//! the model can be called again.
//!
//! Ownership: borrows its arguments. Release each output's tensor with iree_hal_buffer_view_release.
//! Threads: any. One model's calls run one after another; give each thread a clone.

use super::description::*;
use super::object::ModelHandle;
use crate::base::Context;
use crate::ffi::prelude::*;
use crate::model::boundary::HostValue;
use crate::model::instance::Schedule;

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
    schedule: impl FnOnce() -> Result<Schedule>,
) -> Result<()> {
    // The inputs are read before the outputs are cleared, since a caller may pass one array for both.
    let read = |(index, cell): (usize, &ValueCell)| cell.read().context(|| format!("in argument {index}"));
    let inputs = (|| slice!(inputs, input_count).iter().enumerate().map(read).collect::<Result<Vec<_>>>())();
    let outputs = slice_mut!(outputs, output_count);
    outputs.fill(ValueCell::default());
    let (inputs, schedule, model) = (inputs?, schedule()?, handle!(model));
    let name = if function.is_null() { None } else { Some(c_text(function, "function")?) };
    let mut instance = match time::remaining(schedule.deadline) {
        _ if schedule.deadline == time::FUTURE => Some(model.instance.lock()),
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
    let results = instance.call(position, &inputs, schedule)?;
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
    let schedule = || Ok(Schedule { fences: None, deadline: timeout.deadline() });
    guard(|| call(model, function, (input_count, inputs), (output_count, outputs), schedule))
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
    let schedule = || {
        let fences =
            [optional!(wait_fence), optional!(signal_fence)].map(|fence| fence.map(Fence::list).unwrap_or_default());
        Ok(Schedule { fences: Some(fences), deadline: timeout.deadline() })
    };
    guard(|| call(model, function, (input_count, inputs), (output_count, outputs), schedule))
}
