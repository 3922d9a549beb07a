//! Arrays as a model's inputs and outputs.

use super::{Array, Element, Number};
use halyard::{Device, ElementType, ModelValue, Result, Tensor, ValueType};

impl Element {
    /// The type that a model is told it has.
    pub fn in_model(self) -> ElementType {
        let bits = 8 * self.size;
        let name = match (self.kind, self.size) {
            ('b', _) => "i1".into(),
            ('i', _) => format!("si{bits}"),
            ('u', _) => format!("ui{bits}"),
            ('c', _) => format!("complex<f{}>", bits / 2),
            ('V', 1) => "*8".into(),
            _ => self.name.into(),
        };
        ElementType::from_name(&name).expect("the HAL has each of the arrays' types")
    }

    /// The first of `preferred` that a model's type can stand for, or else the nearest. Signless is then signed.
    pub fn for_model(wanted: ElementType, preferred: impl IntoIterator<Item = Self>) -> Result<Self> {
        let fits = |element: &Self| {
            let (is_opaque, is_bool) = (element.name == "opaque8", element.kind == 'b');
            wanted.accepts(element.in_model())
                && !(is_opaque && wanted.is_integer())
                && is_bool == (wanted == ElementType::BOOL)
        };
        preferred.into_iter().find(fits).map_or_else(|| Self::find(Self::all(), &format!("`{wanted}`"), fits), Ok)
    }

    pub fn is_unsigned(self) -> bool {
        self.kind == 'u'
    }
}

impl Array {
    /// One with no dimensions. A signless type takes the range of either sign.
    pub fn from_number(text: &str, wanted: ElementType) -> Result<Self> {
        if wanted == ElementType::BF16 {
            let real = Self::from_number(text, ElementType::F64)?.numbers().next().map_or(0.0, Number::as_double);
            let (element, bytes) = (Element::for_model(wanted, None)?, half::bf16::from_f64(real).to_le_bytes().into());
            return Ok(Self { element, shape: Vec::new(), bytes });
        }
        let element =
            Element::for_model(wanted, Element::all().filter(|it| it.is_unsigned() && !text.starts_with('-')))?;
        let bytes = Element::from_name(element.name)?.encode([text])?[..element.size].into();
        Ok(Self { element, shape: Vec::new(), bytes })
    }

    /// Where the function wants a plain number, an array with no dimensions is one.
    pub fn to_model(&self, device: &Device, wanted: Option<&ValueType>) -> Result<ModelValue> {
        let is_number = matches!(wanted, Some(ValueType::Scalar(_))) && self.shape.is_empty();
        Ok(match self.numbers().next().filter(|_| is_number && self.numbers().len() == 1) {
            Some(Number::Integer(value)) => ModelValue::Integer(value as i64),
            Some(real) => ModelValue::Real(real.as_double()),
            None => Tensor::new(device, self.element.in_model(), &self.shape, &self.bytes)?.into(),
        })
    }

    /// `declared` is the function's type for the value. A signless one takes the first of `preferred` that fits.
    pub fn from_model(
        value: &ModelValue,
        declared: &ValueType,
        preferred: impl IntoIterator<Item = Element>,
    ) -> Result<Self> {
        let (element, bits) = match (value, declared) {
            (&ModelValue::Integer(value), &ValueType::Scalar(element)) => (element, value.cast_unsigned()),
            (&ModelValue::Real(value), &ValueType::Scalar(ElementType::F64)) => (ElementType::F64, value.to_bits()),
            (&ModelValue::Real(value), _) => (ElementType::F32, (value as f32).to_bits().into()),
            _ => return Self::from_tensor(value.tensor()?, preferred),
        };
        let element = Element::for_model(element, preferred)?;
        Ok(Self { element, shape: Vec::new(), bytes: bits.to_le_bytes()[..element.size].into() })
    }

    /// NumPy has no packed elements, so those of fewer than 8 bits come as a row of their bytes.
    fn from_tensor(tensor: &Tensor, preferred: impl IntoIterator<Item = Element>) -> Result<Self> {
        let bytes = tensor.to_bytes()?;
        if tensor.element().bits() < 8 {
            return Ok(Self { element: Element::from_name("u8")?, shape: vec![bytes.len()], bytes });
        }
        Ok(Self { element: Element::for_model(tensor.element(), preferred)?, shape: tensor.shape().into(), bytes })
    }
}
