//! The operations that `OpSpecConstantOp` can apply to numbers.

use rspirv::spirv::Op;

pub enum Folded {
    /// It may have stray bits above the result's width.
    Bits(u64),
    /// SPIR-V gives the operation no value for these operands, as for a division by zero.
    Undefined,
}

impl Folded {
    pub fn defined(self) -> Option<u64> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }
}

/// One component, from operands of `width` bits that are zero-extended. A unary operation ignores `b`. None for any other
/// operation.
pub fn fold(op: Op, a: u64, b: u64, width: u32) -> Option<Folded> {
    let unused = 64 - width.clamp(1, 64);
    let (x, y) = ((a << unused) as i64 >> unused, (b << unused) as i64 >> unused);
    let shift = u32::try_from(b).ok().filter(|&shift| shift < width);
    let with_divisors_sign = |rest: i64| if rest != 0 && (rest < 0) != (y < 0) { rest + y } else { rest };
    let partial = match op {
        Op::UDiv => a.checked_div(b),
        Op::UMod => a.checked_rem(b),
        Op::SDiv => x.checked_div(y).map(i64::cast_unsigned),
        Op::SRem => x.checked_rem(y).map(i64::cast_unsigned),
        Op::SMod => x.checked_rem(y).map(with_divisors_sign).map(i64::cast_unsigned),
        Op::ShiftLeftLogical => shift.map(|shift| a << shift),
        Op::ShiftRightLogical => shift.map(|shift| a >> shift),
        Op::ShiftRightArithmetic => shift.map(|shift| (x >> shift) as u64),
        _ => Some(fold_total(op, (a, b), (x, y))?),
    };
    Some(partial.map_or(Folded::Undefined, Folded::Bits))
}

/// The operations that have a value for all operands, which are given as unsigned and as signed.
fn fold_total(op: Op, (a, b): (u64, u64), (x, y): (i64, i64)) -> Option<u64> {
    Some(match op {
        Op::QuantizeToF16 => {
            let rounded = half::f16::from_f32(f32::from_bits(a as u32));
            if rounded.is_normal() || !rounded.is_finite() { rounded.to_f32().to_bits().into() } else { a & (1 << 31) }
        }
        Op::UConvert => a,
        Op::SConvert => x as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::LogicalNot => (a == 0).into(),
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x < y).into(),
        Op::SLessThanEqual => (x <= y).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        _ => return None,
    })
}
