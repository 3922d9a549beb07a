//! Where a part of a buffer is, by the original decorations.

use crate::translate::portable::editor::Editor;
use rspirv::spirv::{Decoration, Op, Word};

/// A value's type, and its offset as the sum of three terms.
#[derive(Clone, Copy, Default)]
pub struct TypedOffset {
    pub ty: Word,
    /// Bytes known now.
    fixed: u32,
    /// Words known only when the kernel runs.
    words: Option<Word>,
    /// Bytes known only when the kernel runs.
    bytes: Option<Word>,
    /// Of the member that this is in.
    matrix_stride: u32,
    row_major: bool,
}

fn add(m: &mut Editor, sum: Option<Word>, term: Word) -> Word {
    match sum {
        Some(sum) if m.number(term) == Some(0) => sum,
        Some(sum) => m.binary(Op::IAdd, sum, term),
        None => term,
    }
}

impl TypedOffset {
    pub fn new(ty: Word) -> Self {
        Self { ty, ..Self::default() }
    }

    /// The bytes from one part of an array, matrix or vector to the next.
    pub fn stride(&self, m: &Editor) -> u32 {
        let part = m.shape(m.part_type(self.ty, 0));
        match (m.op_of(self.ty), self.row_major) {
            (Op::TypeMatrix, false) | (Op::TypeVector, true) => self.matrix_stride,
            (Op::TypeMatrix | Op::TypeVector, _) => part.bits / 8,
            _ => m.decoration(self.ty, None, Decoration::ArrayStride).unwrap_or(0),
        }
    }

    pub fn part(mut self, m: &Editor, index: u32) -> Self {
        let offset = if m.op_of(self.ty) == Op::TypeStruct {
            let decoration = |kind| m.decoration(self.ty, Some(index), kind);
            self.matrix_stride = decoration(Decoration::MatrixStride).unwrap_or(0);
            self.row_major = self.matrix_stride != 0 && decoration(Decoration::RowMajor).is_some();
            decoration(Decoration::Offset).unwrap_or(0)
        } else {
            self.stride(m).saturating_mul(index)
        };
        Self { ty: m.part_type(self.ty, index), fixed: self.fixed.saturating_add(offset), ..self }
    }

    /// As [`part`](Self::part), by an access chain's index.
    pub fn step(mut self, m: &mut Editor, index: Word) -> Self {
        if let Some(index) = m.number(index) {
            return self.part(m, index as u32);
        }
        let stride = self.stride(m);
        let (sum, factor) =
            if stride.is_multiple_of(4) { (&mut self.words, stride / 4) } else { (&mut self.bytes, stride) };
        let term = if factor == 1 { index } else { m.with(Op::IMul, index, factor.into()) };
        *sum = Some(add(m, *sum, term));
        self.part(m, 0)
    }

    /// The bytes that are known now, and the place without them.
    pub fn take_offset(self) -> (u32, Self) {
        (self.fixed, Self { fixed: 0, ..self })
    }

    /// The same place, this many bytes on.
    pub fn after(self, bytes: u32) -> Self {
        Self { fixed: self.fixed.saturating_add(bytes), ..self }
    }

    /// How many words a scalar or vector fills, if it fills up to four exactly.
    pub fn whole_words(&self, m: &Editor) -> Option<u32> {
        let shape = m.shape(self.ty);
        let bits = shape.bits * shape.lanes;
        let is_aligned = shape.bits >= 32 || (self.bytes.is_none() && self.fixed.is_multiple_of(4));
        let is_tight = shape.lanes == 1 || !self.row_major;
        (is_aligned && is_tight && matches!(bits, 32 | 64 | 96 | 128)).then_some(bits / 32)
    }

    /// The index of the word that holds the first byte, and the position in it of that byte's lowest bit.
    pub fn locate(&self, m: &mut Editor) -> (Word, Word) {
        let (word, shift) = match self.bytes {
            None => (m.word(self.fixed / 4), m.word(self.fixed % 4 * 8)),
            bytes => {
                let fixed = m.word(self.fixed);
                let bytes = add(m, bytes, fixed);
                let within = m.with(Op::BitwiseAnd, bytes, 3);
                (m.with(Op::ShiftRightLogical, bytes, 2), m.with(Op::ShiftLeftLogical, within, 3))
            }
        };
        (add(m, self.words, word), shift)
    }

    /// The offset of the byte after the last.
    pub fn extent(self, m: &Editor) -> u64 {
        let count = m.part_count(self.ty);
        let first = if m.op_of(self.ty) == Op::TypeStruct { 0 } else { count.saturating_sub(1) };
        let parts = (first..count).map(|index| self.part(m, index).extent(m));
        parts.max().unwrap_or(u64::from(self.fixed) + u64::from(m.shape(self.ty).bits / 8))
    }
}
