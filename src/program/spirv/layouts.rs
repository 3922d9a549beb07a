//! The layouts of a kernel's blocks, from their decorations.

use super::evaluate::Evaluation;
use super::outline::{Instruction, SpirvView};
use super::reflect::globals;
use crate::base::Result;
use crate::program::SpecValues;
use crate::program::layout::{Layout, Layouts, Part, Shape};
use naga::FastHashMap;
use rspirv::spirv::{Decoration, Op, StorageClass};
use std::sync::Arc;

/// What a structure says of the matrices in one of its members.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: usize,
    is_row_major: bool,
}

struct Reader<'a> {
    code: SpirvView<'a>,
    defaults: Evaluation<'a>,
    structures: FastHashMap<u32, Arc<Layout>>,
}

/// Must run on the large stack.
pub(in crate::program) fn layouts(code: SpirvView, symbol: &str) -> Result<Layouts> {
    let globals = globals(code, code.kernel(symbol)?);
    let defaults = Evaluation::new(code, globals.iter().copied(), &SpecValues::new());
    let (mut reader, mut found) = (Reader { code, defaults, structures: FastHashMap::default() }, Layouts::default());
    for variable in globals.iter().map(|&position| code.at(position)).filter(|it| it.op == Op::Variable) {
        let (slot, is_pushed) = (code.slot(variable.result), variable.word(3) == StorageClass::PushConstant as u32);
        let ty = code.held_type(variable.result).filter(|_| is_pushed || slot.is_some());
        let Some((ty, layout)) = ty.and_then(|ty| Some((ty, reader.layout(ty, Matrices::default())?))) else {
            continue;
        };
        let own_name = Some(code.name(variable.result)).filter(|name| !name.is_empty());
        let block = match (&layout.shape, own_name) {
            // The argument has the name of a nameless block's only member.
            (Shape::Struct(parts), None) if parts.len() == 1 && !is_pushed => parts[0].clone(),
            (_, name) => Part { name: name.unwrap_or_else(|| code.name(ty.result)), offset: 0, layout },
        };
        match slot {
            Some(slot) => drop(found.bound.entry(slot).or_insert(block)),
            None => found.pushed = Some(block),
        }
    }
    Ok(found)
}

impl<'a> Reader<'a> {
    fn layout(&mut self, ty: Instruction<'a>, matrices: Matrices) -> Option<Arc<Layout>> {
        let code = self.code;
        let numbers = |ty, stride: Option<usize>| {
            let (scalar, count) = code.elements(ty)?;
            Some(Shape::Numbers { scalar, count: count as usize, stride: stride.unwrap_or(scalar.bytes.into()) })
        };
        let shape = match ty.op {
            Op::TypeStruct => return self.structure(ty),
            Op::TypePointer => Shape::Address,
            Op::TypeArray | Op::TypeRuntimeArray => {
                // A length that can be specialised has no one layout.
                let length = code.definition(ty.word(3)).filter(|length| length.op == Op::Constant);
                Shape::Array {
                    element: self.layout(code.definition(ty.word(2))?, matrices)?,
                    count: if ty.op == Op::TypeArray { length?.word(3) as usize } else { 0 },
                    stride: code.decoration(ty.result, Decoration::ArrayStride).filter(|&stride| stride > 0)? as usize,
                }
            }
            Op::TypeMatrix => {
                let column = code.definition(ty.word(2))?;
                let width = usize::from(code.elements(column)?.0.bytes);
                let (stride, gap) =
                    if matrices.is_row_major { (width, matrices.stride) } else { (matrices.stride, width) };
                let element = Layout::new(self.defaults.type_name(code, column), numbers(column, Some(gap))?);
                Shape::Array { element, count: ty.word(3) as usize, stride }
            }
            _ => numbers(ty, None)?,
        };
        Some(Layout::new(self.defaults.type_name(code, ty), shape))
    }

    fn structure(&mut self, ty: Instruction<'a>) -> Option<Arc<Layout>> {
        if let Some(known) = self.structures.get(&ty.result) {
            return Some(known.clone());
        }
        let code = self.code;
        let notes = code.notes(ty.result).filter(|note| note.op == Op::MemberDecorate);
        let notes: FastHashMap<_, _> = notes.map(|it| ((it.word(2), it.word(3)), it.word(4) as usize)).collect();
        let (mut names, mut parts) = (code.member_names(ty.result), Vec::new());
        for (index, &member) in (0..).zip(ty.ids) {
            let note = |decoration: Decoration| notes.get(&(index, decoration as u32)).copied();
            let matrices = Matrices {
                stride: note(Decoration::MatrixStride).unwrap_or(0),
                is_row_major: note(Decoration::RowMajor).is_some(),
            };
            let name = names.remove(&index).filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string());
            let layout = self.layout(code.definition(member)?, matrices)?;
            parts.push(Part { name, offset: note(Decoration::Offset)?, layout });
        }
        let layout = match &parts[..] {
            // Slang wraps each array in a structure that the source does not have.
            [Part { offset: 0, layout, .. }] if code.name(ty.result).starts_with("_Array_") => layout.clone(),
            _ => Layout::new(code.name(ty.result), Shape::Struct(parts)),
        };
        self.structures.insert(ty.result, layout.clone());
        Some(layout)
    }
}
