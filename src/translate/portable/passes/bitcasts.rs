//! Bit casts to and from 8-bit and 16-bit integers, which are about to get a word for each lane.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        if instruction.op() != Op::Bitcast {
            return Ok(Step::Keep);
        }
        let (value, to) = (instruction.word(0), m.shape(instruction.ty()));
        let from = m.shape_of(value);
        if from == to {
            return Ok(Step::Value(value));
        }
        if !from.is_narrow() && !to.is_narrow() {
            return Ok(Step::Keep);
        }
        let words: Vec<_> =
            m.split(value).chunks((32 / from.bits).max(1) as usize).flat_map(|it| pack(m, it)).collect();
        let per_lane = (to.bits / 32).max(1) as usize;
        let lanes: Vec<_> = words.chunks(per_lane).flat_map(|words| unpack(m, words, to.lanes(1))).collect();
        Ok(Step::Value(m.join(&lanes[..to.lanes as usize])))
    })
}

/// The words that hold one wide lane, or a word's worth of small ones.
fn pack(m: &mut Editor, lanes: &[Word]) -> Vec<Word> {
    let shape = m.shape_of(lanes[0]);
    if shape.is_narrow() {
        let mut word = m.in_words(lanes[0]);
        for (at, &lane) in (1..).zip(&lanes[1..]) {
            let lane = m.in_words(lane);
            let placed = m.with(Op::ShiftLeftLogical, lane, at * u64::from(shape.bits));
            word = m.binary(Op::BitwiseOr, word, placed);
        }
        return vec![word];
    }
    let whole = if shape.bits == 16 { m.join(&[lanes[0], lanes[lanes.len() - 1]]) } else { lanes[0] };
    let words = m.convert(Op::Bitcast, whole, Shape::WORD.lanes(shape.bits.div_ceil(32)));
    m.split(words)
}

fn unpack(m: &mut Editor, words: &[Word], lane: Shape) -> Vec<Word> {
    let (whole, count) = (m.join(words), (32 / lane.bits).max(1));
    if lane.kind == Kind::Float || count == 1 {
        let lanes = m.convert(Op::Bitcast, whole, lane.lanes(count));
        return m.split(lanes);
    }
    let take = |at| {
        let lowered = m.with(Op::ShiftRightLogical, whole, u64::from(at * lane.bits));
        m.convert(Op::UConvert, lowered, lane)
    };
    (0..count).map(take).collect()
}
