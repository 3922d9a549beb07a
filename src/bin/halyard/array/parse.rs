//! Scalars, to and from text.

use super::Element;
use halyard::Result;
use halyard::program::{Scalar, ScalarKind};

impl Element {
    /// A kernel's booleans have four bytes.
    pub fn scalar(self) -> Scalar {
        let (kind, bytes) = match self.kind {
            'b' => (ScalarKind::Bool, 4),
            'i' => (ScalarKind::Signed, self.size as u8),
            'u' => (ScalarKind::Unsigned, self.size as u8),
            _ => (ScalarKind::Float, self.size as u8),
        };
        Scalar { kind, bytes }
    }

    /// None for a type that only arrays have.
    pub fn as_scalar(self) -> Option<Scalar> {
        Self::from_name(self.name).ok().map(Self::scalar)
    }

    pub fn of(scalar: Scalar) -> Result<Self> {
        Self::from_name(&scalar_name(scalar))
    }

    /// The bytes of a scalar, or of a vector's elements in turn.
    pub fn encode(self, numbers: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for text in numbers {
            let text = text.as_ref().trim();
            let bits = self.bits(text).ok_or_else(|| error!(InvalidArgument, "`{text}` is not of type {}", self.name));
            bytes.extend(&bits?.to_le_bytes()[..self.scalar().bytes.into()]);
        }
        Ok(bytes)
    }

    fn bits(self, text: &str) -> Option<u64> {
        match (self.kind, text) {
            ('b', "true" | "1") => Some(1),
            ('b', "false" | "0") => Some(0),
            ('b', _) => None,
            ('f', _) => {
                let value: f64 = text.parse().ok()?;
                let bits = match self.size {
                    2 => half::f16::from_f64(value).to_bits().into(),
                    4 => text.parse::<f32>().ok()?.to_bits().into(),
                    _ => value.to_bits(),
                };
                let kept = self.decode(&bits.to_le_bytes()[..self.size]).as_double();
                // Infinity must be asked for by name, and not come of overflow.
                (kept.is_finite() || !text.contains(|c: char| c.is_ascii_digit())).then_some(bits)
            }
            _ => {
                let whole = text.strip_suffix(".0").unwrap_or(text);
                let value = whole.strip_prefix("0x").map_or_else(|| whole.parse(), |hex| i128::from_str_radix(hex, 16));
                let span = 1i128 << (8 * self.size);
                let least = if self.kind == 'i' { -span / 2 } else { 0 };
                value.ok().filter(|value| (least..least + span).contains(value)).map(|value| value as u64)
            }
        }
    }
}

/// As case files write it.
pub fn scalar_name(Scalar { kind, bytes }: Scalar) -> String {
    let letter = match kind {
        ScalarKind::Bool => return "bool".into(),
        ScalarKind::Signed => 'i',
        ScalarKind::Unsigned => 'u',
        ScalarKind::Float => 'f',
    };
    format!("{letter}{}", 8 * u32::from(bytes))
}

pub fn scalar_text(scalar: Scalar, bits: u64) -> String {
    match Element::of(scalar) {
        Ok(Element { kind: 'b', .. }) => (bits != 0).to_string(),
        Ok(element) => element.decode(&bits.to_le_bytes()[..element.size]).to_string(),
        Err(_) => format!("{bits:#x}"),
    }
}
