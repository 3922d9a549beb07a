//! Loading and storing values of any type in a buffer of words.

use super::{Buffer, Form, TypedOffset, refuse};
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Kind, Shape};
use rspirv::spirv::{Op, Word};

/// A composite is copied part by part, and one instruction puts the parts together.
const MAX_PARTS: u32 = 1 << 14;

pub fn part_count(m: &Editor, place: TypedOffset) -> Result<u32> {
    m.check_size()?;
    match m.part_count(place.ty) {
        count @ ..=MAX_PARTS => Ok(count),
        count => refuse(&format!("copying an array of {count} elements whole, over the limit of {MAX_PARTS},")),
    }
}

impl Buffer {
    pub(super) fn word_pointer(&self, m: &mut Editor, index: Word) -> Word {
        let (ty, zero) = (m.ty(Shape::WORD), m.word(0));
        let indices = match (self.form, m.number(index)) {
            (Form::Members(count), number) => vec![m.word(number.unwrap_or(0).min(u64::from(count) - 1) as u32)],
            (Form::Rows(_), Some(index)) => vec![zero, m.word(index as u32 / 4), m.word(index as u32 % 4)],
            (Form::Rows(_), None) => {
                vec![zero, m.with(Op::ShiftRightLogical, index, 2), m.with(Op::BitwiseAnd, index, 3)]
            }
            _ => vec![zero, index],
        };
        self.chain(m, ty, &indices)
    }

    fn load_word(&self, m: &mut Editor, index: Word) -> Word {
        let pointer = self.word_pointer(m, index);
        let first = if self.coherent { m.atomic(Op::AtomicLoad, pointer, &[]) } else { m.load(pointer) };
        let (Form::Members(count), None) = (self.form, m.number(index)) else { return first };
        (1..count).fold(first, |others, member| {
            let member = m.word(member);
            let (is_wanted, value) = (m.compare(Op::IEqual, index, member), self.load_word(m, member));
            m.select(is_wanted, value, others)
        })
    }

    pub(super) fn load(&self, m: &mut Editor, place: TypedOffset) -> Result<Word> {
        let shape = m.shape(place.ty);
        if let Some(count) = place.whole_words(m) {
            let word = |at: u32| {
                let (index, _) = place.after(4 * at).locate(m);
                self.load_word(m, index)
            };
            let words: Vec<_> = (0..count).map(word).collect();
            let words = m.join(&words);
            return Ok(m.convert(Op::Bitcast, words, shape));
        }
        if shape.lanes == 1 {
            let (index, shift) = place.locate(m);
            let word = self.load_word(m, index);
            let lowered = m.binary(Op::ShiftRightLogical, word, shift);
            let bits = m.convert(Op::UConvert, lowered, shape.kind(Kind::Unsigned));
            return Ok(m.convert(Op::Bitcast, bits, shape));
        }
        let parts = (0..part_count(m, place)?).map(|at| self.load(m, place.part(m, at))).collect::<Result<Vec<_>>>()?;
        Ok(m.construct(place.ty, &parts))
    }

    pub(super) fn store(&self, m: &mut Editor, place: TypedOffset, value: Word) -> Result<()> {
        let shape = m.shape(place.ty);
        if let Some(count) = place.whole_words(m) {
            let words = m.convert(Op::Bitcast, value, Shape::WORD.lanes(count));
            for (at, word) in (0..).zip(m.split(words)) {
                let (index, _) = place.after(4 * at).locate(m);
                let pointer = self.word_pointer(m, index);
                if self.coherent {
                    m.atomic(Op::AtomicStore, pointer, &[word]);
                } else {
                    m.store(pointer, word);
                }
            }
        } else if shape.lanes == 1 {
            // Another invocation may be writing the rest of the word, so neither step touches it.
            let (index, shift) = place.locate(m);
            let bits = m.convert(Op::Bitcast, value, shape.kind(Kind::Unsigned));
            let [mask, bits] = [m.constant(Shape::WORD, shape.mask()), m.in_words(bits)];
            let [mask, bits] = [mask, bits].map(|it| m.binary(Op::ShiftLeftLogical, it, shift));
            let (rest, pointer) = (m.op(Op::Not, Shape::WORD, &[mask]), self.word_pointer(m, index));
            m.atomic(Op::AtomicAnd, pointer, &[rest]);
            m.atomic(Op::AtomicOr, pointer, &[bits]);
        } else {
            for at in 0..part_count(m, place)? {
                let part = m.extract(value, at);
                self.store(m, place.part(m, at), part)?;
            }
        }
        Ok(())
    }
}
