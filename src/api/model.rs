//! Whole models from IREE's compiler, and the tensors and fences that they are called with.

use super::{Buffer, Device};
use crate::base::time::{self, Time};
use crate::base::{Counted, Error, Ref, Result, Timeout};
use crate::hal::buffer_view::BufferView;
use crate::hal::{Semaphore, SemaphoreList};
use crate::model::boundary::HostValue;
pub use crate::model::describe::types::{FunctionInfo, ModelInfo, ParameterInfo, TensorType, ValueInfo, ValueType};
use crate::model::instance::{Instance, Schedule};
use crate::model::linked::Linked;
pub use crate::model::parameters::Parameters;
use crate::model::tensor;
pub use crate::model::tensor::ElementType;
use std::path::Path;
use std::time::Duration;

/// A model on a device, with the state that lasts between its calls.
///
/// ```
/// use halyard::{Device, ElementType, Model, Options, Parameters, Tensor};
///
/// let device = Device::open(&Options::from_environment()?)?;
/// let mut model = Model::load_file(&device, "examples/model/model.vmfb".as_ref(), &Parameters::new())?;
/// let input = Tensor::new(&device, ElementType::F32, &[1, 4], bytemuck::cast_slice(&[5.0f32, 3.5, 1.5, 0.25]))?;
/// let outputs = model.call(None, &[input.into()], None)?;
/// let mut scores = [0.0f32; 3];
/// outputs[0].tensor()?.read(bytemuck::cast_slice_mut(&mut scores))?;
/// assert!((scores.iter().sum::<f32>() - 1.0).abs() < 1e-5);
/// # Ok::<(), halyard::Error>(())
/// ```
///
/// ```
/// use halyard::{ElementType, Model, Parameters, Tensor};
///
/// # let device = halyard::Device::open(&halyard::Options::from_environment()?)?;
/// let mut model = Model::load_file(&device, "examples/model/model.vmfb".as_ref(), &Parameters::default())?;
/// let samples = [1f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes);
/// let input = Tensor::new(&device, ElementType::F32, &[1, 4], samples.as_flattened())?;
/// let scores = model.call(Some("trend"), &[input.into()], None)?[0].tensor()?.to_bytes()?;
/// let rising = f32::from_le_bytes(scores.as_chunks().0[0]);
/// assert!((rising - 0.936).abs() < 0.001);
/// # Ok::<(), halyard::Error>(())
/// ```
pub struct Model {
    instance: Instance,
    device: Device,
}

/// An array on a device, with a shape and an element type. Clones share it.
#[derive(Clone)]
pub struct Tensor {
    view: Ref<BufferView>,
    device: Device,
}

/// An input or an output of a model's function.
#[derive(Clone)]
#[non_exhaustive]
pub enum ModelValue {
    /// A tensor.
    Tensor(Tensor),
    /// A scalar of any integer type, or a boolean.
    Integer(i64),
    /// A scalar of any floating-point type.
    Real(f64),
}

/// An event that happens once, which the host or a queued call signals. Clones share it.
#[derive(Clone)]
pub struct Fence(pub(super) Ref<Semaphore>);

pub(super) fn deadline(timeout: Option<Duration>) -> Time {
    timeout.map_or(time::FUTURE, |timeout| time::deadline_after(timeout.as_nanos().try_into().unwrap_or(time::FUTURE)))
}

impl ModelInfo {
    /// Verifies a `.vmfb`'s bytecode and imports, and describes it.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        Linked::read(bytes).map(|(linked, _)| linked.info)
    }
}

impl Model {
    /// Verifies a `.vmfb`, compiles its kernels and puts its weights on the device. The model does not refer to
    /// `bytes` afterwards.
    pub fn load(device: &Device, bytes: &[u8], parameters: &Parameters) -> Result<Self> {
        Ok(Self { instance: Instance::load(&device.0, bytes, None, parameters)?, device: device.clone() })
    }

    /// As [`load`](Self::load). The file is mapped, and must not change until this returns.
    pub fn load_file(device: &Device, path: &Path, parameters: &Parameters) -> Result<Self> {
        Ok(Self { instance: Instance::load_file(&device.0, path, parameters)?, device: device.clone() })
    }

    /// Its functions and parameters.
    pub fn info(&self) -> &ModelInfo {
        self.instance.info()
    }

    /// Another instance, for another thread. It shares the kernels and constant weights, and starts with a copy
    /// of the state that this one has once its queued calls have ended.
    pub fn try_clone(&mut self) -> Result<Self> {
        Ok(Self { instance: self.instance.duplicate()?, device: self.device.clone() })
    }

    /// Calls a function, as [`ModelInfo::find`] names it, and returns when its results are ready. They stay on
    /// the device. After a failure, or when `timeout` has passed, the model can be called again.
    pub fn call(
        &mut self,
        function: Option<&str>,
        inputs: &[ModelValue],
        timeout: Option<Duration>,
    ) -> Result<Vec<ModelValue>> {
        let schedule = Schedule { fences: None, deadline: deadline(timeout) };
        self.invoke(function, inputs, |instance, function, inputs| instance.call(function, inputs, schedule))
    }

    /// Queues a call behind `wait` and this model's earlier calls. Its tensors are ready when `signal` is.
    ///
    /// It blocks, up to `timeout`, only where the program needs a value from the device to go on.
    pub fn queue_call(
        &mut self,
        function: Option<&str>,
        inputs: &[ModelValue],
        wait: &[&Fence],
        signal: &Fence,
        timeout: Option<Duration>,
    ) -> Result<Vec<ModelValue>> {
        let (waits, values): (Vec<_>, Vec<_>) = wait.iter().map(|fence| (fence.0.as_ptr(), 1)).unzip();
        let signals = [signal.0.as_ptr()];
        let fences = [SemaphoreList::of(&waits, &values), SemaphoreList::of(&signals, &[1])];
        let schedule = Schedule { fences: Some(fences), deadline: deadline(timeout) };
        self.invoke(function, inputs, |instance, function, inputs| instance.call(function, inputs, schedule))
    }

    pub(super) fn invoke(
        &mut self,
        function: Option<&str>,
        inputs: &[ModelValue],
        call: impl FnOnce(&mut Instance, usize, &[HostValue]) -> Result<Vec<HostValue>>,
    ) -> Result<Vec<ModelValue>> {
        let inward = |value: &ModelValue| match *value {
            ModelValue::Tensor(ref tensor) => HostValue::Tensor(tensor.view.clone()),
            ModelValue::Integer(value) => HostValue::Integer(value),
            ModelValue::Real(value) => HostValue::Real(value),
        };
        let outward = |value| match value {
            HostValue::Tensor(view) => ModelValue::Tensor(Tensor { view, device: self.device.clone() }),
            HostValue::Integer(value) => ModelValue::Integer(value),
            HostValue::Real(value) => ModelValue::Real(value),
        };
        let (function, inputs) = (self.instance.info().find(function)?, inputs.iter().map(inward).collect::<Vec<_>>());
        Ok(call(&mut self.instance, function, &inputs)?.into_iter().map(outward).collect())
    }
}

impl Tensor {
    /// A copy of `bytes`: little-endian elements, with the last axis varying fastest.
    pub fn new(device: &Device, element: ElementType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        Ok(Self { view: tensor::create(&device.0, element, shape, bytes)?, device: device.clone() })
    }

    /// Its elements' type.
    pub fn element(&self) -> ElementType {
        tensor::element_of(&self.view)
    }

    /// Its dimensions.
    pub fn shape(&self) -> &[usize] {
        self.view.shape().dims
    }

    /// The buffer that holds its elements, for kernels and streams to use.
    pub fn buffer(&self) -> Buffer {
        Buffer { buffer: self.view.buffer.retain(), device: self.device.clone() }
    }

    /// Copies every element to `bytes`, which has just their size.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        tensor::read(&self.device.0, &self.view, bytes)
    }

    /// Every element's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let length = tensor::byte_length(&self.view)?;
        self.view.buffer.range(0, length)?;
        let mut bytes = vec![0; length];
        self.read(&mut bytes).map(|()| bytes)
    }
}

impl ModelValue {
    /// The tensor, or an error for a scalar.
    pub fn tensor(&self) -> Result<&Tensor> {
        match self {
            Self::Tensor(tensor) => Ok(tensor),
            _ => fail!(InvalidArgument, "the value is a scalar, not a tensor"),
        }
    }
}

impl From<Tensor> for ModelValue {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl Fence {
    /// One that is not signalled.
    pub fn new(device: &Device) -> Result<Self> {
        device.0.semaphore(0).map(Self)
    }

    /// Lets the work that waits for it start.
    pub fn signal(&self) -> Result<()> {
        self.0.signal(1)
    }

    /// Fails the work that waits for it.
    pub fn fail(&self, cause: Error) -> Result<()> {
        self.0.fail(cause)
    }

    /// Returns when it is signalled. The error is its failure, or `DeadlineExceeded`.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        self.0.wait(1, Timeout::at(deadline(timeout)))
    }
}
