//! The cooperative matrices that a kernel has.

use super::evaluate::{Evaluation, scalar};
use super::outline::SpirvView;
use crate::base::Result;
use crate::program::{ScalarKind, SpecValues};
use rspirv::spirv::Op;
use std::collections::BTreeSet;
use std::fmt;

/// A matrix's type. Integers have no sign, since each operation states that for itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Matrix {
    /// SPIR-V's `CooperativeMatrixUse`: 0 for A, 1 for B and 2 for an accumulator.
    pub role: u64,
    pub rows: u64,
    pub columns: u64,
    pub is_float: bool,
    pub bits: u8,
    /// SPIR-V's `Scope`, which Vulkan numbers alike.
    pub scope: u64,
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{} {}{}", self.rows, self.columns, if self.is_float { 'f' } else { 'i' }, self.bits)
    }
}

#[derive(Default)]
pub struct Matrices {
    pub types: BTreeSet<Matrix>,
    /// Each multiplication's A, B, C and result.
    pub products: BTreeSet<[Matrix; 4]>,
}

pub fn matrices(code: SpirvView, symbol: &str, values: &SpecValues) -> Result<Matrices> {
    let positions = code.closure([code.kernel(symbol)?.function]);
    let globals = positions.iter().copied().filter(|&position| position < code.outline.globals_end);
    let evaluation = Evaluation::new(code, globals, values);
    let matrix = |id: u32| {
        let ty = code.definition(id)?;
        let [scope, rows, columns, role] = [3, 4, 5, 6].map(|word| evaluation.number(ty.word(word)));
        let element = scalar(code, ty.word(2))?;
        let (is_float, bits) = (element.kind == ScalarKind::Float, element.bytes * 8);
        Some(Matrix { role: role?, rows: rows?, columns: columns?, is_float, bits, scope: scope? })
    };
    let known =
        |id| matrix(id).ok_or_else(|| error!(InvalidArgument, "the cooperative matrix %{id} has no defined size"));
    let mut found = Matrices::default();
    for instruction in positions.iter().map(|&position| code.at(position)) {
        let operand = |word| known(code.type_of(instruction.word(word)).map_or(0, |ty| ty.result));
        match instruction.op {
            Op::TypeCooperativeMatrixKHR => found.types.insert(known(instruction.result)?),
            Op::CooperativeMatrixMulAddKHR => {
                found.products.insert([operand(3)?, operand(4)?, operand(5)?, known(instruction.result_type)?])
            }
            _ => continue,
        };
    }
    Ok(found)
}
