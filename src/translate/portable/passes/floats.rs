//! Floating-point operations whose treatment of NaN naga loses, or that it does not read.

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Step};
use rspirv::dr::Instruction;
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

const INFINITY: u64 = 0x7F80_0000;

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let (a, b) = (instruction.word(0), instruction.word(1));
        let mut opposite = |op| {
            let holds = m.compare(op, a, b);
            m.not(holds)
        };
        Ok(Step::Value(match instruction.op() {
            // naga reads every comparison as ordered. `!=` is ordered in its SPIR-V and not elsewhere.
            Op::FUnordLessThan => opposite(Op::FOrdGreaterThanEqual),
            Op::FUnordLessThanEqual => opposite(Op::FOrdGreaterThan),
            Op::FUnordGreaterThan => opposite(Op::FOrdLessThanEqual),
            Op::FUnordGreaterThanEqual => opposite(Op::FOrdLessThan),
            Op::FUnordNotEqual => opposite(Op::FOrdEqual),
            op @ (Op::FOrdNotEqual | Op::FUnordEqual) => {
                let (less, greater) = (m.compare(Op::FOrdLessThan, a, b), m.compare(Op::FOrdGreaterThan, a, b));
                let differs = m.binary(Op::LogicalOr, less, greater);
                if op == Op::FOrdNotEqual { differs } else { m.not(differs) }
            }
            Op::QuantizeToF16 => quantize(m, a),
            Op::IsNan => classify(m, a, Op::UGreaterThan),
            Op::IsInf => classify(m, a, Op::IEqual),
            Op::OuterProduct => {
                let (factors, column) = (m.split(b), m.shape_of(a));
                let columns: Vec<_> = factors.iter().map(|&it| m.op(Op::VectorTimesScalar, column, &[a, it])).collect();
                m.construct(instruction.ty(), &columns)
            }
            _ => return function(m, instruction),
        }))
    })
}

fn function(m: &mut Editor, instruction: &Instruction) -> Result<Step> {
    let [x, y, z] = [2, 3, 4].map(|index| instruction.word(index));
    Ok(Step::Value(match instruction.glsl() {
        Some(Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32) => m.convert(Op::Bitcast, x, m.shape(instruction.ty())),
        Some(Glsl::NMin) => ignoring_nan(m, Glsl::FMin, x, y),
        Some(Glsl::NMax) => ignoring_nan(m, Glsl::FMax, x, y),
        Some(Glsl::NClamp) => {
            let raised = ignoring_nan(m, Glsl::FMax, x, y);
            ignoring_nan(m, Glsl::FMin, raised, z)
        }
        Some(function @ (Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)) => {
            let parts = if matches!(function, Glsl::Modf | Glsl::ModfStruct) { modf(m, x) } else { frexp(m, x)? };
            if y == 0 {
                m.construct(instruction.ty(), &parts)
            } else {
                m.store(y, parts[1]);
                parts[0]
            }
        }
        _ => return Ok(Step::Keep),
    }))
}

/// Compares a magnitude's bits with infinity's, which no compiler's fast maths can fold away.
fn classify(m: &mut Editor, value: Word, comparison: Op) -> Word {
    let shape = m.shape_of(value);
    if shape.bits == 64 {
        let lane = |m: &mut Editor, lane| {
            let halves = m.convert(Op::Bitcast, lane, shape.words().lanes(2));
            let (low, high) = (m.extract(halves, 0), m.extract(halves, 1));
            let (low, high) = (m.compare_with(Op::INotEqual, low, 0), m.with(Op::ShiftLeftLogical, high, 1));
            let low = m.count(low, shape.words().lanes(1));
            let magnitude = m.binary(Op::BitwiseOr, high, low);
            m.compare_with(comparison, magnitude, 0xFFE0_0000)
        };
        let lanes: Vec<_> = m.split(value).into_iter().map(|it| lane(m, it)).collect();
        return m.join(&lanes);
    }
    let single = m.convert(Op::FConvert, value, shape.bits(32));
    let bits = m.convert(Op::Bitcast, single, shape.words());
    let magnitude = m.with(Op::BitwiseAnd, bits, 0x7FFF_FFFF);
    m.compare_with(comparison, magnitude, INFINITY)
}

/// In WGSL a value that is too large has no defined result, where here it becomes an infinity.
fn quantize(m: &mut Editor, value: Word) -> Word {
    let shape = m.shape_of(value);
    let bits = m.convert(Op::Bitcast, value, shape.words());
    let (sign, magnitude) = (m.with(Op::BitwiseAnd, bits, 1 << 31), m.with(Op::BitwiseAnd, bits, 0x7FFF_FFFF));
    // To the nearest value with 13 bits fewer, and to the even one of two.
    let lowest_kept = m.with(Op::ShiftRightLogical, magnitude, 13);
    let (is_odd, raised) = (m.with(Op::BitwiseAnd, lowest_kept, 1), m.with(Op::IAdd, magnitude, 0xFFF));
    let raised = m.binary(Op::IAdd, raised, is_odd);
    let mut result = m.with(Op::BitwiseAnd, raised, !0x1FFF);
    let (zero, infinity) = (m.constant(shape.words(), 0), m.constant(shape.words(), INFINITY));
    for (test, limit, instead) in [
        (Op::ULessThan, 0x3880_0000, zero),
        (Op::UGreaterThanEqual, 0x477F_F000, infinity),
        (Op::UGreaterThan, INFINITY, magnitude),
    ] {
        let holds = m.compare_with(test, magnitude, limit);
        result = m.select(holds, instead, result);
    }
    let signed = m.binary(Op::BitwiseOr, result, sign);
    m.convert(Op::Bitcast, signed, shape)
}

fn ignoring_nan(m: &mut Editor, function: Glsl, x: Word, y: Word) -> Word {
    let mut result = m.math(function, m.shape_of(x), &[x, y]);
    for (one, other) in [(x, y), (y, x)] {
        let is_nan = classify(m, one, Op::UGreaterThan);
        result = m.select(is_nan, other, result);
    }
    result
}

fn modf(m: &mut Editor, x: Word) -> [Word; 2] {
    let whole = m.math(Glsl::Trunc, m.shape_of(x), &[x]);
    let (fraction, zero) = (m.binary(Op::FSub, x, whole), m.constant(m.shape_of(x), 0));
    let is_infinite = classify(m, x, Op::IEqual);
    [m.select(is_infinite, zero, fraction), whole]
}

/// Vulkan lets a denormal count as zero.
fn frexp(m: &mut Editor, x: Word) -> Result<[Word; 2]> {
    let shape = m.shape_of(x);
    if shape.bits != 32 {
        return refuse(&format!("Frexp of a {}-bit float", shape.bits));
    }
    let bits = m.convert(Op::Bitcast, x, shape.kind(Kind::Unsigned));
    let field = m.with(Op::BitwiseAnd, bits, INFINITY);
    let is_zero = m.compare_with(Op::IEqual, field, 0);
    let (biased, rest) = (m.with(Op::ShiftRightLogical, field, 23), m.binary(Op::BitwiseXor, bits, field));
    let (exponent, scaled) = (m.with(Op::ISub, biased, 126), m.with(Op::BitwiseOr, rest, 126 << 23));
    let sign = m.with(Op::BitwiseAnd, bits, 1 << 31);
    let significand = m.select(is_zero, sign, scaled);
    Ok([m.convert(Op::Bitcast, significand, shape), m.select(is_zero, field, exponent)])
}
