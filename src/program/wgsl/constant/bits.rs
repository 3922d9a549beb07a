//! The built-in functions that work on numbers' bits: counting, fields, packing and `bitcast`.

use super::*;
use half::f16;

pub fn is_about_bits(name: &str) -> bool {
    ["count", "first", "pack", "unpack", "dot4"].iter().any(|start| name.starts_with(start)) || name.ends_with("Bits")
}

pub fn call(name: &str, arguments: &[&Numbers]) -> Evaluated<Numbers> {
    let word = |argument: &Numbers| {
        require(argument.shape == Shape::SCALAR)?;
        Ok(argument.convert(Kind::U32)?.at(0).integer() as u32)
    };
    match (name, arguments) {
        ("dot4U8Packed" | "dot4I8Packed", [a, b]) => {
            let format = if name == "dot4U8Packed" { "4xU8" } else { "4xI8" };
            operators::dot(&unpack(format, word(a)?)?, &unpack(format, word(b)?)?)
        }
        ("extractBits", [value, offset, count]) => field(value, None, word(offset)?, word(count)?),
        ("insertBits", [value, new, offset, count]) => field(value, Some(new), word(offset)?, word(count)?),
        (_, [value]) => match (name.strip_prefix("pack"), name.strip_prefix("unpack")) {
            (Some(format), _) => pack(format, value),
            (_, Some(format)) => unpack(format, word(value)?),
            _ => count(name, &value.convert(value.kind.concrete())?),
        },
        _ => Err(Failure::Unknown),
    }
}

fn count(name: &str, value: &Numbers) -> Evaluated<Numbers> {
    require(matches!(value.kind, Kind::I32 | Kind::U32))?;
    Numbers::generate(value.kind, value.shape, |index| {
        let number = value.at(index).integer();
        let word = number as u32;
        let result = match name {
            "countOneBits" => word.count_ones(),
            "countLeadingZeros" => word.leading_zeros(),
            "countTrailingZeros" => word.trailing_zeros(),
            "reverseBits" => word.reverse_bits(),
            "firstLeadingBit" => (if number < 0 { !word } else { word }).checked_ilog2().unwrap_or(u32::MAX),
            "firstTrailingBit" if word == 0 => u32::MAX,
            "firstTrailingBit" => word.trailing_zeros(),
            _ => return Err(Failure::Unknown),
        };
        Ok(Number::Integer(result.into()))
    })
}

/// Reads `count` bits from `offset`, or else replaces them with `new`.
fn field(value: &Numbers, new: Option<&Numbers>, offset: u32, count: u32) -> Evaluated<Numbers> {
    let both = unify(&[value, new.unwrap_or(value)], None)?;
    let kind = both[0].kind.concrete();
    require(matches!(kind, Kind::I32 | Kind::U32) && both[0].shape == both[1].shape)?;
    if offset.saturating_add(count) > 32 {
        return invalid(format!("a field of {count} bits at bit {offset} does not fit in 32"));
    }
    let (value, inserted, mask) = (both[0].convert(kind)?, both[1].convert(kind)?, (1i128 << count) - 1);
    Numbers::generate(kind, value.shape, |index| {
        let (old, inserted) = (value.at(index).integer(), inserted.at(index).integer());
        Ok(Number::Integer(match old >> offset & mask {
            _ if new.is_some() => old & !(mask << offset) | (inserted & mask) << offset,
            bits if kind == Kind::I32 && bits > mask / 2 => bits - mask - 1,
            bits => bits,
        }))
    })
}

/// How a word holds a vector.
struct Packing {
    count: usize,
    /// The vector's type, and the range of each field in the word.
    kind: Kind,
    range: std::ops::RangeInclusive<i128>,
}

impl Packing {
    fn from_name(format: &str) -> Evaluated<Self> {
        let (count, kind, range) = match format {
            "4x8snorm" => (4, Kind::F32, -128..=127),
            "4x8unorm" => (4, Kind::F32, 0..=255),
            "2x16snorm" => (2, Kind::F32, -32768..=32767),
            "2x16unorm" | "2x16float" => (2, Kind::F32, 0..=65535),
            "4xI8" => (4, Kind::I32, -128..=127),
            "4xU8" => (4, Kind::U32, 0..=255),
            _ => return Err(Failure::Unknown),
        };
        Ok(Self { count, kind, range })
    }

    fn bits(&self) -> usize {
        32 / self.count
    }

    /// The least real number that a field stands for. The greatest is 1.
    fn least_real(&self) -> f64 {
        self.range.start().signum() as f64
    }
}

fn pack(format: &str, vector: &Numbers) -> Evaluated<Numbers> {
    let clamped = format.strip_suffix("8Clamp").map(|_| &format[..4]);
    let packing = Packing::from_name(clamped.unwrap_or(format))?;
    require(vector.shape == Shape::vector(packing.count))?;
    let vector = vector.convert(packing.kind)?;
    let vector = if format == "2x16float" { vector.cast(Kind::F16)? } else { vector };
    let (least, most) = (*packing.range.start(), *packing.range.end());
    let encode = |component: Number| match component {
        Number::Integer(value) if clamped.is_some() => value.clamp(least, most),
        Number::Integer(value) => value,
        Number::Real(value) if vector.kind == Kind::F16 => f16::from_f64(value).to_bits().into(),
        Number::Real(value) => (0.5 + most as f64 * value.clamp(packing.least_real(), 1.0)).floor() as i128,
    };
    let fields = vector.components.iter().map(|&component| encode(component) & (most - least));
    Numbers::scalar(Kind::U32, Number::Integer(fields.rfold(0, |word, field| word << packing.bits() | field)))
}

fn unpack(format: &str, word: u32) -> Evaluated<Numbers> {
    let packing = Packing::from_name(format)?;
    let (least, most) = (*packing.range.start(), *packing.range.end());
    Numbers::generate(packing.kind, Shape::vector(packing.count), |index| {
        let field = ((i128::from(word >> (index * packing.bits())) - least) & (most - least)) + least;
        Ok(match packing.kind {
            Kind::F32 if format == "2x16float" => Number::Real(f16::from_bits(field as u16).into()),
            Kind::F32 => Number::Real((field as f64 / most as f64).max(-1.0)),
            _ => Number::Integer(field),
        })
    })
}

pub fn bitcast(value: &Numbers, kind: Kind, shape: Shape) -> Evaluated<Numbers> {
    // An abstract integer may be any `u32` when that is what it becomes.
    let value = value
        .convert(value.kind.concrete())
        .or_else(|failure| if kind == Kind::U32 { value.convert(kind) } else { Err(failure) })?;
    let size = |kind: Kind, shape: Shape| {
        (kind != Kind::Bool && !shape.is_matrix()).then_some(kind.bits() * shape.rows as u32)
    };
    require(size(kind, shape).is_some() && size(kind, shape) == size(value.kind, value.shape))?;
    let encode = |component: &Number| match (value.kind, *component) {
        (Kind::F16, Number::Real(real)) => f16::from_f64(real).to_bits().into(),
        (Kind::F32, Number::Real(real)) => (real as f32).to_bits().into(),
        (_, Number::Real(real)) => real.to_bits(),
        (_, Number::Integer(integer)) => integer as u64,
    };
    let width = |kind: Kind| kind.bits() as usize / 8;
    let bytes = value.components.iter().flat_map(|it| encode(it).to_le_bytes().into_iter().take(width(value.kind)));
    let decode = |bytes: &[u8]| match (kind, bytes.iter().rfold(0u64, |bits, &byte| bits << 8 | u64::from(byte))) {
        (Kind::F16, bits) => Number::Real(f16::from_bits(bits as u16).into()),
        (Kind::F32, bits) => Number::Real(f32::from_bits(bits as u32).into()),
        (Kind::F64, bits) => Number::Real(f64::from_bits(bits)),
        (_, bits) => Number::Integer(bits.into()),
    };
    Numbers::new(kind, shape, bytes.collect::<Vec<_>>().chunks(width(kind)).map(decode))
}
