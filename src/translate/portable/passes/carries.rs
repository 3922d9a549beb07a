//! Additions, subtractions and multiplications that give their high part too.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let (a, b) = (instruction.word(0), instruction.word(1));
        let parts = match instruction.op() {
            Op::IAddCarry => {
                let sum = m.binary(Op::IAdd, a, b);
                let wrapped = m.compare(Op::ULessThan, sum, a);
                [sum, m.count(wrapped, m.shape_of(a))]
            }
            Op::ISubBorrow => {
                let wrapped = m.compare(Op::ULessThan, a, b);
                [m.binary(Op::ISub, a, b), m.count(wrapped, m.shape_of(a))]
            }
            Op::UMulExtended => [m.binary(Op::IMul, a, b), high_product(m, a, b)],
            Op::SMulExtended => {
                // Read as unsigned, a negative factor is too large by one unit of the high part.
                let mut high = high_product(m, a, b);
                for (one, other) in [(a, b), (b, a)] {
                    let sign = m.with(Op::ShiftRightArithmetic, one, u64::from(m.shape_of(a).bits) - 1);
                    let excess = m.binary(Op::BitwiseAnd, sign, other);
                    high = m.binary(Op::ISub, high, excess);
                }
                [m.binary(Op::IMul, a, b), high]
            }
            _ => return Ok(Step::Keep),
        };
        Ok(Step::Value(m.construct(instruction.ty(), &parts)))
    })
}

/// Long multiplication with two digits, in which no sum can overflow.
fn high_product(m: &mut Editor, a: Word, b: Word) -> Word {
    let half = u64::from(m.shape_of(a).bits / 2);
    let digits =
        |m: &mut Editor, x| (m.with(Op::BitwiseAnd, x, (1 << half) - 1), m.with(Op::ShiftRightLogical, x, half));
    let multiply_add = |m: &mut Editor, x, y, z| {
        let product = m.binary(Op::IMul, x, y);
        m.binary(Op::IAdd, product, z)
    };
    let ((a0, a1), (b0, b1)) = (digits(m, a), digits(m, b));
    let lowest = m.binary(Op::IMul, a0, b0);
    let carry = m.with(Op::ShiftRightLogical, lowest, half);
    let first = multiply_add(m, a1, b0, carry);
    let (first_low, first_high) = digits(m, first);
    let second = multiply_add(m, a0, b1, first_low);
    let carry = m.with(Op::ShiftRightLogical, second, half);
    let high = multiply_add(m, a1, b1, first_high);
    m.binary(Op::IAdd, high, carry)
}
