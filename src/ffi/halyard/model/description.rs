//! A model's functions, in C's layouts.

use crate::ffi::prelude::*;
use crate::{FunctionInfo, ModelInfo, ValueInfo, ValueType};
use std::ffi::CString;

c_enums! {
    halyard_value_kind_e as halyard_value_kind_t: u32 {
        HALYARD_VALUE_TENSOR = 0,
        HALYARD_VALUE_INTEGER = 1,
        HALYARD_VALUE_REAL = 2,
    }
}

#[doc(alias = "halyard_value_kind_t")]
pub type ValueKind = u32;

/// The type of a function's input or output, as far as the model's file tells it.
#[doc(alias = "halyard_value_info_t")]
#[repr(C)]
pub struct ValueRecord {
    name: *const c_char,
    /// As MLIR writes it, such as `tensor<?x16xf32>`.
    type_name: *const c_char,
    kind: ValueKind,
    /// IREE_HAL_ELEMENT_TYPE_NONE if it is not known.
    element_type: ElementType,
    /// 0 for a scalar, and -1 if it is not known.
    rank: i64,
    /// A dynamic dimension is -1.
    shape: *const i64,
}

/// One of a model's functions.
#[doc(alias = "halyard_function_info_t")]
#[repr(C)]
pub struct FunctionRecord {
    name: *const c_char,
    input_count: HostSize,
    inputs: *const ValueRecord,
    output_count: HostSize,
    outputs: *const ValueRecord,
}

/// The records, and what they point to.
#[derive(Default)]
pub struct Description {
    pub functions: Vec<FunctionRecord>,
    values: Vec<Vec<ValueRecord>>,
    shapes: Vec<Vec<i64>>,
    texts: Vec<CString>,
}

impl Description {
    pub fn new(info: &ModelInfo) -> Self {
        let mut this = Self::default();
        for FunctionInfo { name, inputs, outputs } in &info.functions {
            let record = FunctionRecord {
                name: this.text(name),
                input_count: inputs.len(),
                inputs: this.values(inputs),
                output_count: outputs.len(),
                outputs: this.values(outputs),
            };
            this.functions.push(record);
        }
        this
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.texts.push(CString::new(text).unwrap_or_default());
        self.texts[self.texts.len() - 1].as_ptr()
    }

    fn values(&mut self, values: &[ValueInfo]) -> *const ValueRecord {
        let records = values.iter().map(|value| self.value(value)).collect();
        self.values.push(records);
        self.values[self.values.len() - 1].as_ptr()
    }

    fn value(&mut self, ValueInfo { name, value_type }: &ValueInfo) -> ValueRecord {
        let (kind, element, shape) = match value_type {
            ValueType::Tensor(tensor) => (HALYARD_VALUE_TENSOR, tensor.element, tensor.shape.as_deref()),
            ValueType::Scalar(element) => (
                if element.is_integer() { HALYARD_VALUE_INTEGER } else { HALYARD_VALUE_REAL },
                Some(*element),
                Some(&[][..]),
            ),
            ValueType::Storage | ValueType::Unsupported(_) => (HALYARD_VALUE_TENSOR, None, None),
        };
        self.shapes.push(shape.into_iter().flatten().map(|dim| dim.map_or(-1, |dim| dim as i64)).collect());
        ValueRecord {
            name: self.text(name),
            type_name: self.text(&value_type.to_string()),
            kind,
            element_type: element.map_or(ELEMENT_TYPE_NONE, |element| element.code()),
            rank: shape.map_or(-1, |shape| shape.len() as i64),
            shape: self.shapes[self.shapes.len() - 1].as_ptr(),
        }
    }
}
