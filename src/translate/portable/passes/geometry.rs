//! A matrix's inverse, which MSL lacks, and the functions of vectors that GLSL has for scalars too.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let shape = m.shape(instruction.ty());
        Ok(Step::Value(match instruction.glsl() {
            Some(Glsl::MatrixInverse) => inverse(m, instruction.word(2)),
            // A second component of zero changes nothing.
            Some(function @ (Glsl::Normalize | Glsl::FaceForward | Glsl::Reflect | Glsl::Refract))
                if shape.lanes == 1 =>
            {
                let (mut arguments, zero) = (instruction.words_from(2), m.constant(shape, 0));
                let vectors = if function == Glsl::Refract { 2 } else { arguments.len() };
                arguments[..vectors].iter_mut().for_each(|argument| *argument = m.join(&[*argument, zero]));
                let result = m.math(function, shape.lanes(2), &arguments);
                m.extract(result, 0)
            }
            _ => return Ok(Step::Keep),
        }))
    })
}

fn without(items: &[usize], position: usize) -> Vec<usize> {
    [&items[..position], &items[position + 1..]].concat()
}

/// The determinant of some columns and as many rows.
fn minor(m: &mut Editor, cells: &[Vec<Word>], columns: &[usize], rows: &[usize]) -> Word {
    let mut sum = cells[columns[0]][rows[0]];
    for (position, &row) in rows.iter().enumerate().filter(|_| rows.len() > 1) {
        let rest = minor(m, cells, &columns[1..], &without(rows, position));
        let term = m.binary(Op::FMul, cells[columns[0]][row], rest);
        sum =
            if position == 0 { term } else { m.binary(if position % 2 == 0 { Op::FAdd } else { Op::FSub }, sum, term) };
    }
    sum
}

fn inverse(m: &mut Editor, matrix: Word) -> Word {
    let (ty, all): (_, Vec<_>) = (m.type_of(matrix), (0..m.part_count(m.type_of(matrix)) as usize).collect());
    let columns: Vec<_> = all.iter().map(|&column| m.extract(matrix, column as u32)).collect();
    let cells: Vec<_> = columns.into_iter().map(|column| m.split(column)).collect();
    let determinant = minor(m, &cells, &all, &all);
    let column = |&column: &usize| {
        let cell = |&row: &usize| {
            let minor = minor(m, &cells, &without(&all, row), &without(&all, column));
            let cofactor = if (row + column) % 2 == 0 { minor } else { m.op(Op::FNegate, m.shape_of(minor), &[minor]) };
            m.binary(Op::FDiv, cofactor, determinant)
        };
        let cells: Vec<_> = all.iter().map(cell).collect();
        m.join(&cells)
    };
    let columns: Vec<_> = all.iter().map(column).collect();
    m.construct(ty, &columns)
}
