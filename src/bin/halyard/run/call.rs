//! One call of a model's function.

use super::outputs::Output;
use crate::array::{Array, Tolerance};
use crate::input::{Reading, compile_model};
use crate::{progress, report};
use halyard::toolchain::iree;
use halyard::{Context, Device, FunctionInfo, Model, ModelValue, Options, Parameters, Result, TensorType, ValueType};
use std::path::PathBuf;

pub struct Call {
    /// A .vmfb, or source to compile.
    pub model: PathBuf,
    pub reading: Reading,
    pub function: Option<String>,
    /// Each file, with its scope.
    pub parameters: Vec<(String, PathBuf)>,
    pub inputs: Vec<Input>,
    /// A file for each result, or none at all.
    pub expected: Vec<PathBuf>,
    pub tolerance: Tolerance,
}

pub enum Input {
    Array(Array),
    /// A number as it was typed. The function decides its type.
    Number(String),
}

/// A call with its model loaded.
pub struct ReadyCall {
    pub device: Device,
    model: Model,
    function: FunctionInfo,
    inputs: Vec<Array>,
    /// One for each result that is compared.
    expecting: Vec<Output>,
}

impl Call {
    pub fn prepare(self, options: &Options) -> Result<ReadyCall> {
        let expect = |(position, path): (usize, &PathBuf)| {
            let place = format!("result {position}");
            Output::expecting(path, &place, self.tolerance).context(|| format!("for {place}"))
        };
        let expecting: Vec<_> = self.expected.iter().enumerate().map(expect).collect::<Result<_>>()?;
        let device = Device::open(options)?;
        let model = self.load(&device, options)?;
        let function = model.info().functions[model.info().find(self.function.as_deref())?].clone();
        let (expected, given) = (expecting.len(), function.outputs.len());
        ensure!(
            expected == 0 || expected == given,
            InvalidArgument,
            "{expected} results are expected, and {given} come from {function}"
        );
        let array = |(position, input): (usize, Input)| {
            let wanted = function.inputs.get(position).map(|input| &input.value_type);
            input.into_array(wanted).context(|| format!("for argument {position} of {function}"))
        };
        let inputs = self.inputs.into_iter().enumerate().map(array).collect::<Result<_>>()?;
        Ok(ReadyCall { device, model, function, inputs, expecting })
    }

    fn load(&self, device: &Device, options: &Options) -> Result<Model> {
        let (path, parameters) = (&self.model, Parameters::new());
        self.parameters.iter().try_for_each(|(scope, file)| parameters.add_file(scope, file))?;
        let label = format!("loading {}", path.display());
        let model = if iree::is_source(path) {
            let bytes = compile_model(path, &self.reading.compiler_options()?, Some(device), options)?;
            progress::during(&label, || Model::load(device, &bytes, &parameters))
                .context(|| format!("in {}", path.display()))?
        } else {
            self.reading.check_no_options(path)?;
            progress::during(&label, || Model::load_file(device, path, &parameters))?
        };
        model.info().warnings(&parameters).iter().for_each(|warning| report::warn(warning));
        Ok(model)
    }
}

impl Input {
    fn into_array(self, wanted: Option<&ValueType>) -> Result<Array> {
        let (text, element) = match (self, wanted) {
            (Self::Array(array), _) => return Ok(array),
            (Self::Number(text), Some(&ValueType::Scalar(element))) => (text, element),
            (Self::Number(text), Some(&ValueType::Tensor(TensorType { element: Some(element), .. }))) => {
                (text, element)
            }
            (Self::Number(text), _) => fail!(InvalidArgument, "`{text}` is a number, and none is wanted there"),
        };
        Array::from_number(&text, element)
    }
}

impl ReadyCall {
    /// Puts the inputs on the device afresh, since a call may write to them.
    pub fn upload(&self) -> Result<Vec<ModelValue>> {
        let upload = |(position, array): (usize, &Array)| {
            let wanted = self.function.inputs.get(position).map(|input| &input.value_type);
            array.to_model(&self.device, wanted).context(|| format!("for argument {position}"))
        };
        self.inputs.iter().enumerate().map(upload).collect()
    }

    pub fn call(&mut self, inputs: &[ModelValue]) -> Result<Vec<ModelValue>> {
        self.model.call(Some(&self.function.name), inputs, None)
    }

    /// Calls the function once, and reads its results.
    pub fn take_outputs(&mut self) -> Result<Vec<Output>> {
        let inputs = self.upload()?;
        let results = progress::during(&format!("calling {}", self.function.name), || self.call(&inputs))?;
        let mut expecting = std::mem::take(&mut self.expecting).into_iter();
        let output = |(position, (result, info)): (usize, (&ModelValue, &halyard::ValueInfo))| {
            // A signless result has the sign of what is expected, or else of the inputs of its width.
            let (expected, arrays) = (expecting.next(), self.inputs.iter().filter(|input| !input.shape.is_empty()));
            let inputs = arrays.map(|input| input.element);
            let unsigned = inputs.filter(|element| element.is_unsigned());
            let preferred = expected.iter().map(|output| output.got.element).chain(unsigned);
            let got =
                Array::from_model(result, &info.value_type, preferred).context(|| format!("for result {position}"))?;
            let (label, file_name) = (format!("result {position}"), format!("result{position}.npy").into());
            Ok(match expected {
                Some(output) => Output { got, ..output },
                None => Output { label, file_name, got, expected: None },
            })
        };
        results.iter().zip(&self.function.outputs).enumerate().map(output).collect()
    }
}
