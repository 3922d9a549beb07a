//! The opcodes that turn numbers into a number. The decoder takes their operands' widths from here.

/// The byte before an opcode of the 32-bit float set. Opcodes are written here with their prefix.
pub const F32_PREFIX: u16 = 0xE0;
/// The same for 64-bit floats.
pub const F64_PREFIX: u16 = 0xE1;

/// Takes up to three operands' bits, and gives the result's, or none for a division by zero.
pub type Apply = fn([u64; 3]) -> Option<u64>;

pub struct Operation {
    /// Whether each operand has 64 bits.
    pub wide_operands: &'static [bool],
    pub wide_result: bool,
    pub apply: Apply,
}

/// A type as it lies in registers.
trait Bits {
    fn unpack(bits: u64) -> Self;
    fn pack(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: $unpack:expr, $pack:expr;)*) => {$(
        impl Bits for $type {
            fn unpack(bits: u64) -> Self {
                $unpack(bits)
            }

            fn pack(self) -> u64 {
                $pack(self)
            }
        }
    )*};
}

bits! {
    bool: |bits| bits != 0, u64::from;
    i32: |bits| bits as i32, |value| u64::from(value as u32);
    u32: |bits| bits as u32, u64::from;
    i64: u64::cast_signed, i64::cast_unsigned;
    u64: u64::from, u64::from;
    f32: |bits| f32::from_bits(bits as u32), |value: f32| u64::from(value.to_bits());
    f64: f64::from_bits, f64::to_bits;
}

/// An operation from its typed operands, its result's type, and an expression of that type or an option of it.
macro_rules! operation {
    ($($name:ident: $type:ty),+ => $result:ty, $body:expr) => {
        Operation {
            wide_operands: &[$(size_of::<$type>() == 8),+],
            wide_result: size_of::<$result>() == 8,
            apply: |[$($name),+, ..]| {
                $(let $name = <$type>::unpack($name);)+
                Option::<$result>::from($body).map(Bits::pack)
            },
        }
    };
}

/// The integer operations, given each one's opcode for one width.
macro_rules! integers {
    (
        $opcode:expr, $signed:ty, $unsigned:ty,
        add $add:literal, not $not:literal, shift $shift:literal, equal $equal:literal,
        leading_zeros $zeros:literal, abs $abs:literal, min $min:literal
    ) => {{
        type S = $signed;
        type U = $unsigned;
        let groups = [($add, 8), ($not, 4), ($shift, 3), ($equal, 5), ($zeros, 1), ($abs, 1), ($min, 4)];
        let place = groups.iter().find(|&&(first, count)| (first..first + count).contains(&$opcode));
        match place.map(|&(first, _)| (first, $opcode - first)) {
            Some(($add, 0)) => Some(operation!(a: U, b: U => U, a.wrapping_add(b))),
            Some(($add, 1)) => Some(operation!(a: U, b: U => U, a.wrapping_sub(b))),
            Some(($add, 2)) => Some(operation!(a: U, b: U => U, a.wrapping_mul(b))),
            Some(($add, 3)) => Some(operation!(a: S, b: S => S, (b != 0).then(|| a.wrapping_div(b)))),
            Some(($add, 4)) => Some(operation!(a: U, b: U => U, a.checked_div(b))),
            Some(($add, 5)) => Some(operation!(a: S, b: S => S, (b != 0).then(|| a.wrapping_rem(b)))),
            Some(($add, 6)) => Some(operation!(a: U, b: U => U, a.checked_rem(b))),
            Some(($add, 7)) => Some(operation!(a: U, b: U, c: U => U, a.wrapping_mul(b).wrapping_add(c))),
            Some(($not, 0)) => Some(operation!(a: U => U, !a)),
            Some(($not, 1)) => Some(operation!(a: U, b: U => U, a & b)),
            Some(($not, 2)) => Some(operation!(a: U, b: U => U, a | b)),
            Some(($not, 3)) => Some(operation!(a: U, b: U => U, a ^ b)),
            Some(($shift, 0)) => Some(operation!(a: U, amount: u32 => U, a.wrapping_shl(amount))),
            Some(($shift, 1)) => Some(operation!(a: S, amount: u32 => S, a.wrapping_shr(amount))),
            Some(($shift, 2)) => Some(operation!(a: U, amount: u32 => U, a.wrapping_shr(amount))),
            Some(($equal, 0)) => Some(operation!(a: U, b: U => bool, a == b)),
            Some(($equal, 1)) => Some(operation!(a: U, b: U => bool, a != b)),
            Some(($equal, 2)) => Some(operation!(a: S, b: S => bool, a < b)),
            Some(($equal, 3)) => Some(operation!(a: U, b: U => bool, a < b)),
            Some(($equal, 4)) => Some(operation!(a: U => bool, a != 0)),
            Some(($zeros, _)) => Some(operation!(a: U => U, U::from(a.leading_zeros()))),
            Some(($abs, _)) => Some(operation!(a: S => S, a.wrapping_abs())),
            Some(($min, 0)) => Some(operation!(a: S, b: S => S, a.min(b))),
            Some(($min, 1)) => Some(operation!(a: U, b: U => U, a.min(b))),
            Some(($min, 2)) => Some(operation!(a: S, b: S => S, a.max(b))),
            Some(($min, 3)) => Some(operation!(a: U, b: U => U, a.max(b))),
            _ => None,
        }
    }};
}

/// The operations that both float sets have, by their opcodes in the 32-bit set.
macro_rules! floats {
    ($opcode:expr, $float:ty) => {{
        type F = $float;
        type Libm = libm::Libm<F>;
        Some(match $opcode {
            0x08 => operation!(condition: bool, a: F, b: F => F, if condition { a } else { b }),
            0x0A => operation!(a: F, b: F => F, a + b),
            0x0B => operation!(a: F, b: F => F, a - b),
            0x0C => operation!(a: F, b: F => F, a * b),
            0x0D => operation!(a: F, b: F => F, a / b),
            0x0E => operation!(a: F, b: F => F, Libm::remainder(a, b)),
            0x0F => operation!(a: F, b: F, c: F => F, a.mul_add(b, c)),
            0x10 => operation!(a: F => F, a.abs()),
            0x11 => operation!(a: F => F, -a),
            0x12 => operation!(a: F => F, a.ceil()),
            0x13 => operation!(a: F => F, a.floor()),
            0x1A => operation!(a: F => F, a.atan()),
            0x1B => operation!(y: F, x: F => F, y.atan2(x)),
            0x1C => operation!(a: F => F, a.cos()),
            0x1D => operation!(a: F => F, a.sin()),
            0x1E => operation!(a: F => F, a.exp()),
            0x1F => operation!(a: F => F, a.exp2()),
            0x20 => operation!(a: F => F, a.exp_m1()),
            0x21 => operation!(a: F => F, a.ln()),
            0x22 => operation!(a: F => F, a.log10()),
            0x23 => operation!(a: F => F, a.ln_1p()),
            0x24 => operation!(a: F => F, a.log2()),
            0x25 => operation!(a: F, b: F => F, a.powf(b)),
            0x26 => operation!(a: F => F, a.sqrt().recip()),
            0x27 => operation!(a: F => F, a.sqrt()),
            0x28 => operation!(a: F => F, a.tanh()),
            0x29 => operation!(a: F => F, Libm::erf(a)),
            0x2A => operation!(a: F, b: F => bool, a == b),
            0x2B => operation!(a: F, b: F => bool, a.partial_cmp(&b).is_none_or(|order| order.is_eq())),
            0x2C => operation!(a: F, b: F => bool, a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
            0x2D => operation!(a: F, b: F => bool, a != b),
            0x2E => operation!(a: F, b: F => bool, a < b),
            0x2F => operation!(a: F, b: F => bool, a.partial_cmp(&b).is_none_or(|order| order.is_lt())),
            0x30 => operation!(a: F, b: F => bool, a <= b),
            0x31 => operation!(a: F, b: F => bool, a.partial_cmp(&b).is_none_or(|order| order.is_le())),
            0x32 => operation!(a: F => bool, a.is_nan()),
            0x36 => operation!(a: F => F, a.round()),
            0x37 => operation!(a: F, b: F => F, if b < a { b } else { a }),
            0x38 => operation!(a: F, b: F => F, if a < b { b } else { a }),
            0x39 => operation!(a: F => F, a.round_ties_even()),
            _ => return None,
        })
    }};
}

pub fn find(opcode: u16) -> Option<Operation> {
    particular(opcode).or_else(|| match (opcode >> 8, opcode & 0xFF) {
        (F32_PREFIX, low) => floats!(low, f32),
        (F64_PREFIX, low @ ..=0x13) => floats!(low, f64),
        // The 64-bit set has six more conversions before these.
        (F64_PREFIX, low @ 0x20..) => floats!(low - 6, f64),
        (F64_PREFIX, _) => None,
        _ => integers!(
            opcode, i32, u32, add 0x22, not 0x32, shift 0x3A, equal 0x49, leading_zeros 0x75, abs 0x77, min 0x7A
        )
        .or(integers!(
            opcode, i64, u64, add 0x2A, not 0x36, shift 0x3D, equal 0x4E, leading_zeros 0x76, abs 0x78, min 0x7E
        )),
    })
}

/// Selections, conversions and powers. As in IREE, a float becomes the nearest integer, with halves away
/// from zero. One that is out of range, which IREE leaves undefined, becomes the nearest that fits.
fn particular(opcode: u16) -> Option<Operation> {
    Some(match opcode {
        0x1C => operation!(condition: bool, a: u32, b: u32 => u32, if condition { a } else { b }),
        0x1D => operation!(condition: bool, a: u64, b: u64 => u64, if condition { a } else { b }),
        0x40 | 0x44 => operation!(a: u32 => u32, a & 0xFF),
        0x41 | 0x46 => operation!(a: u32 => u32, a & 0xFFFF),
        0x42 => operation!(a: u64 => u32, a as u32),
        0x43 => operation!(a: i32 => i32, i32::from(a as i8)),
        0x45 => operation!(a: i32 => i32, i32::from(a as i16)),
        0x47 => operation!(a: i32 => i64, i64::from(a)),
        0x48 => operation!(a: u32 => u64, u64::from(a)),

        0xE014 => operation!(a: i32 => f32, a as f32),
        0xE015 => operation!(a: u32 => f32, a as f32),
        0xE016 => operation!(a: f32 => i32, a.round() as i32),
        0xE017 => operation!(a: f32 => u32, a.round() as u32),
        0xE018 | 0xE019 => operation!(bits: u32 => u32, bits),
        0xE03A => operation!(a: f32 => i64, a.round() as i64),
        0xE03B => operation!(a: f32 => u64, a.round() as u64),
        0xE03C => operation!(a: i64 => f32, a as f32),
        0xE03D => operation!(a: u64 => f32, a as f32),
        0xE03E => operation!(a: f32, power: i32 => f32, integer_power(a.into(), power) as f32),

        0xE114 => operation!(a: f64 => f32, a as f32),
        0xE115 => operation!(a: f32 => f64, f64::from(a)),
        0xE116 => operation!(a: i32 => f64, f64::from(a)),
        0xE117 => operation!(a: u32 => f64, f64::from(a)),
        0xE118 => operation!(a: f64 => i32, a.round() as i32),
        0xE119 => operation!(a: f64 => u32, a.round() as u32),
        0xE11A => operation!(a: i64 => f64, a as f64),
        0xE11B => operation!(a: u64 => f64, a as f64),
        0xE11C => operation!(a: f64 => i64, a.round() as i64),
        0xE11D => operation!(a: f64 => u64, a.round() as u64),
        0xE11E | 0xE11F => operation!(bits: u64 => u64, bits),
        0xE140 => operation!(a: f64, power: i32 => f64, integer_power(a, power)),
        _ => return None,
    })
}

/// `powi` loses a bit of precision with each multiplication.
fn integer_power(base: f64, power: i32) -> f64 {
    base.powf(power.into())
}
