//! The types of arguments that are passed by value, which the reflection gives only on request.

use crate::program::fields::Field;
use crate::program::spirv::evaluate::Evaluation;
use crate::program::spirv::outline::{Instruction, SpirvView};
use crate::program::{Scalar, ScalarKind};
use rspirv::spirv::Op;
use std::collections::BTreeMap;

const TYPES: [(&str, ScalarKind, u8); 11] = [
    ("char", ScalarKind::Signed, 1),
    ("uchar", ScalarKind::Unsigned, 1),
    ("short", ScalarKind::Signed, 2),
    ("ushort", ScalarKind::Unsigned, 2),
    ("int", ScalarKind::Signed, 4),
    ("uint", ScalarKind::Unsigned, 4),
    ("long", ScalarKind::Signed, 8),
    ("ulong", ScalarKind::Unsigned, 8),
    ("half", ScalarKind::Float, 2),
    ("float", ScalarKind::Float, 4),
    ("double", ScalarKind::Float, 8),
];

/// The elements of a type such as `int` or `float4`, if a value of it has `size` bytes.
pub fn named(type_name: &str, size: u32) -> Option<(Scalar, u32)> {
    let word = type_name.trim_end_matches(|character: char| character.is_ascii_digit());
    let &(_, kind, bytes) = TYPES.iter().find(|(name, ..)| *name == word)?;
    let count = if word == type_name { 1 } else { type_name[word.len()..].parse().ok()? };
    let fits = |count: u32| count.checked_mul(bytes.into()) == Some(size);
    (fits(count) || count == 3 && fits(4)).then_some((Scalar { kind, bytes }, count))
}

/// The values in a block. clspv wraps them in a structure, which may follow what the runtime supplies.
#[derive(Default)]
pub struct Values {
    /// By offset, outermost first, and whether each is a structure.
    fields: BTreeMap<u32, Vec<(Field, bool)>>,
    /// In the push constants that kernels share, values of every type are declared as 32-bit words.
    may_be_words: bool,
    /// Where the block's own members start.
    starts: Vec<u32>,
}

impl Values {
    pub fn new<'a>(code: SpirvView<'a>, evaluation: &Evaluation, block: Instruction<'a>, is_pushed: bool) -> Self {
        let mut values = Self { fields: BTreeMap::new(), may_be_words: is_pushed, starts: Vec::new() };
        let word = Some((Scalar { kind: ScalarKind::Unsigned, bytes: 4 }, 1));
        for (outer, ty) in evaluation.members(code, block) {
            let start = outer.offset;
            values.starts.push(start);
            values.fields.entry(start).or_default().push((outer, ty.op == Op::TypeStruct));
            for (inner, ty) in evaluation.members(code, ty) {
                values.may_be_words &= inner.elements == word;
                values
                    .fields
                    .entry(start.saturating_add(inner.offset))
                    .or_default()
                    .push((inner, ty.op == Op::TypeStruct));
            }
        }
        values
    }

    fn at(&self, offset: u32) -> impl Iterator<Item = &(Field, bool)> {
        self.fields.get(&offset).into_iter().flatten()
    }

    /// Whether the code may have a value that starts at `offset`.
    pub fn may_start_at(&self, offset: u32) -> bool {
        let Some((&start, fields)) = self.fields.range(..=offset).next_back() else { return self.may_be_words };
        let is_within_array = |(field, is_structure): &(Field, bool)| {
            !is_structure && field.elements.is_none() && offset - start < field.size
        };
        self.may_be_words || start == offset || fields.iter().any(is_within_array)
    }

    /// How much too far on the reflection puts a kernel's values, given that it puts the first at `first`.
    ///
    /// In the shared push constants, clspv's code reads them from the start of their structure of
    /// words, but its reflection first rounds that start up to the values' own alignment.
    pub fn overshoot(&self, first: u32) -> u32 {
        let start = self.starts.iter().copied().filter(|&start| start <= first).max().unwrap_or(first);
        let is_rounded = [8, 16, 32, 64, 128].iter().any(|&unit| start.checked_next_multiple_of(unit) == Some(first));
        if self.may_be_words && is_rounded { first - start } else { 0 }
    }

    /// The elements of the value that the code has at `offset`. Every integer is unsigned there.
    pub fn elements(&self, offset: u32, size: u32) -> Option<(Scalar, u32)> {
        let (scalar, count) = self.at(offset).find_map(|(field, _)| field.elements).filter(|_| !self.may_be_words)?;
        // A vector of three may be declared as one of four.
        let given = size / u32::from(scalar.bytes);
        (size.is_multiple_of(scalar.bytes.into()) && (given == count || (given, count) == (3, 4)))
            .then_some((scalar, given))
    }

    /// Whether a value is a structure of the code's, but for the padding at its end.
    pub fn is_padded_structure(&self, offset: u32, size: u32) -> bool {
        let alignment = 1 << size.trailing_zeros().min(7);
        self.at(offset)
            .any(|(field, is_structure)| *is_structure && field.size.checked_next_multiple_of(alignment) == Some(size))
    }
}

/// The name of a real type. An integer's sign is not known, so it has none.
pub fn name((scalar, count): (Scalar, u32)) -> Option<String> {
    let (word, ..) =
        TYPES.iter().find(|&&(_, kind, bytes)| kind == ScalarKind::Float && scalar == Scalar { kind, bytes })?;
    Some(if count == 1 { (*word).into() } else { format!("{word}{count}") })
}
