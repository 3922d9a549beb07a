//! Checks a caller's inputs against a function's types, and converts values on their way in and out.

use super::describe::types::{FunctionInfo, ValueInfo, ValueType};
use super::objects::value::{Object, Value};
use super::tensor::{self, ElementType};
use crate::base::{Context, Ref, Result, numbers};
use crate::driver::buffer;
use crate::driver::device::HalDevice;
use crate::hal::enums::*;
use crate::hal::{self, WHOLE_BUFFER, buffer_view::BufferView};
use half::{bf16, f16};

/// An input or an output, as a caller has it.
pub enum HostValue {
    Tensor(Ref<BufferView>),
    Integer(i64),
    Real(f64),
}

pub fn inputs(device: &hal::Device, function: &FunctionInfo, given: &[HostValue]) -> Result<Vec<Value>> {
    let (count, wanted) = (given.len(), function.inputs.len());
    ensure!(count == wanted, InvalidArgument, "{count} arguments were given, and {wanted} are wanted by {function}");
    let convert = |(position, (value, wanted)): (usize, (_, &ValueInfo))| {
        input(device, value, &wanted.value_type, || format!("argument {position}, `{}`,", wanted.name))
    };
    given.iter().zip(&function.inputs).enumerate().map(convert).collect()
}

fn input(device: &hal::Device, given: &HostValue, wanted: &ValueType, name: impl Fn() -> String) -> Result<Value> {
    if let HostValue::Tensor(view) = given {
        check_tensor(device, view).context(|| format!("{} cannot be used", name()))?;
    }
    let converted = match (wanted, given) {
        (ValueType::Tensor(wanted), HostValue::Tensor(view)) => {
            wanted.accepts(tensor::element_of(view), view.shape().dims).then(|| Object::View(view.clone()).into())
        }
        (ValueType::Storage, HostValue::Tensor(view)) => Some(Object::Buffer(view.buffer.clone()).into()),
        (&ValueType::Scalar(element), &HostValue::Integer(value)) if element.is_integer() => {
            let range = if element == ElementType::BOOL { matches!(value, 0 | 1) } else { true };
            let fits = range && numbers::fits_either_sign(value.into(), element.bits() as u32);
            fits.then(|| Value::Number(if element.bits() > 32 { value.cast_unsigned() } else { (value as u32).into() }))
        }
        (&ValueType::Scalar(element), &HostValue::Integer(value)) => {
            real_bits(element, value as f64).map(Value::Number)
        }
        (&ValueType::Scalar(element), &HostValue::Real(value)) => real_bits(element, value).map(Value::Number),
        (ValueType::Unsupported(what), _) => {
            fail!(Unimplemented, "{} is {what}; only tensors and scalars can be passed", name())
        }
        _ => None,
    };
    converted.ok_or_else(|| {
        let given = match given {
            HostValue::Tensor(view) => tensor::describe(tensor::element_of(view), view.shape().dims),
            HostValue::Integer(value) => format!("the integer {value}"),
            HostValue::Real(value) => format!("the real number {value:?}"),
        };
        error!(InvalidArgument, "{} is {given}, and the model wants {wanted}", name())
    })
}

fn check_tensor(device: &hal::Device, view: &BufferView) -> Result<()> {
    buffer::slice(HalDevice::of(device)?.gpu(), &view.buffer, 0, WHOLE_BUFFER)?;
    let (length, needed) = (view.buffer.byte_length, tensor::byte_length(view)?);
    let is_dense = view.encoding == ENCODING_TYPE_DENSE_ROW_MAJOR;
    ensure!(
        !is_dense || length >= needed,
        InvalidArgument,
        "its buffer has {length} bytes, and its shape needs {needed}"
    );
    Ok(())
}

/// None for an integer type, or a finite value that would become infinite.
fn real_bits(element: ElementType, value: f64) -> Option<u64> {
    let bits = match element {
        ElementType::F16 => f16::from_f64(value).to_bits().into(),
        ElementType::BF16 => bf16::from_f64(value).to_bits().into(),
        ElementType::F32 => (value as f32).to_bits().into(),
        ElementType::F64 => value.to_bits(),
        _ => return None,
    };
    (hal::elements::real(bits, element.code()).is_finite() == value.is_finite()).then_some(bits)
}

pub fn outputs(device: &hal::Device, function: &FunctionInfo, results: Vec<Value>) -> Result<Vec<HostValue>> {
    let convert = |(position, (value, info)): (usize, (Value, &ValueInfo))| {
        Ok(match (value, &info.value_type) {
            (Value::Number(bits), &ValueType::Scalar(element)) => scalar(element, bits),
            (Value::Reference(Some(Object::View(view))), _) => HostValue::Tensor(view),
            (Value::Reference(Some(Object::Buffer(buffer))), _) => {
                HostValue::Tensor(tensor::view(device, &buffer, ElementType::U8, &[buffer.byte_length])?)
            }
            (value, _) => {
                let what = value.object().map_or("null", Object::type_name);
                fail!(Unimplemented, "result {position} is {what}; only tensors and scalars can be returned")
            }
        })
    };
    results.into_iter().zip(&function.outputs).enumerate().map(convert).collect()
}

/// A signless integer is taken as signed.
fn scalar(element: ElementType, bits: u64) -> HostValue {
    let unused = 64 - element.bits();
    HostValue::Integer(match (element.code() >> 24) as u8 {
        NUMERICAL_TYPE_BOOLEAN => (bits & 1).cast_signed(),
        NUMERICAL_TYPE_INTEGER_UNSIGNED => (bits << unused >> unused).cast_signed(),
        NUMERICAL_TYPE_INTEGER | NUMERICAL_TYPE_INTEGER_SIGNED => (bits << unused).cast_signed() >> unused,
        _ => return HostValue::Real(hal::elements::real(bits, element.code())),
    })
}
