//! The values of constants and the sizes of types, for one choice of specialisation.

use super::folding::fold;
use super::outline::{Instruction, SpirvView};
use crate::base::Result;
use crate::program::{Scalar, ScalarKind, SpecValues};
use naga::FastHashMap;
use rspirv::spirv::{Decoration, Op};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy)]
struct Measure {
    size: u64,
    alignment: u64,
}

/// The bits of a scalar, or of each component of a vector, zero-extended.
type Value = SmallVec<[u64; 4]>;

/// Whatever cannot be worked out is left out, and is an error only if it is asked for.
pub struct Evaluation<'a> {
    code: SpirvView<'a>,
    values: FastHashMap<u32, Value>,
    layouts: FastHashMap<u32, Measure>,
}

/// The scalar that a type is, or is a vector of.
pub fn scalar(code: SpirvView, type_id: u32) -> Option<Scalar> {
    let mut definition = code.definition(type_id)?;
    if definition.op == Op::TypeVector {
        definition = code.definition(definition.word(2))?;
    }
    let kind = match definition.op {
        Op::TypeBool => return Some(Scalar { kind: ScalarKind::Bool, bytes: 4 }),
        Op::TypeFloat => ScalarKind::Float,
        Op::TypeInt if definition.word(3) == 1 => ScalarKind::Signed,
        Op::TypeInt => ScalarKind::Unsigned,
        _ => return None,
    };
    matches!(definition.word(2), 8 | 16 | 32 | 64).then(|| Scalar { kind, bytes: (definition.word(2) / 8) as u8 })
}

fn truncate(bits: u64, scalar: Scalar) -> u64 {
    let bits = bits & (u64::MAX >> (64 - 8 * scalar.bytes));
    if scalar.kind == ScalarKind::Bool { (bits != 0).into() } else { bits }
}

impl<'a> Evaluation<'a> {
    /// Goes through `positions` in order, which has every definition before its uses.
    pub fn new(code: SpirvView<'a>, positions: impl IntoIterator<Item = usize>, given: &SpecValues) -> Self {
        let mut this = Self { code, values: FastHashMap::default(), layouts: FastHashMap::default() };
        for instruction in positions.into_iter().map(|position| code.at(position)) {
            if let Some(scalar) = scalar(code, instruction.result_type) {
                let value = this.constant(instruction, given);
                let value = value.map(|value| value.into_iter().map(|bits| truncate(bits, scalar)).collect());
                this.values.extend(value.map(|value| (instruction.result, value)));
            } else if let Some(layout) = this.layout(instruction) {
                let id =
                    if instruction.op == Op::TypeForwardPointer { instruction.word(1) } else { instruction.result };
                this.layouts.insert(id, layout);
            }
        }
        this
    }

    pub fn value(&self, id: u32) -> Option<&[u64]> {
        self.values.get(&id).map(SmallVec::as_slice)
    }

    pub fn number(&self, id: u32) -> Option<u64> {
        self.value(id)?.first().copied()
    }

    /// The size of what a variable holds, without any runtime-sized array.
    pub fn variable_size(&self, variable: u32) -> Result<u64> {
        let layout = self.code.type_of(variable).and_then(|pointer| self.layouts.get(&pointer.word(3)));
        layout.map(|layout| layout.size).ok_or_else(|| {
            let name = self.code.name(variable);
            error!(
                InvalidArgument,
                "variable %{variable} `{name}` has an array whose length is 0, too large or undefined"
            )
        })
    }

    fn constant(&self, instruction: Instruction, given: &SpecValues) -> Option<Value> {
        let specialized = || given.get(&self.code.decoration(instruction.result, Decoration::SpecId)?).copied();
        let literal = u64::from(instruction.word(3)) | u64::from(instruction.word(4)) << 32;
        Some(match instruction.op {
            Op::Constant => smallvec![literal],
            Op::ConstantTrue => smallvec![1],
            Op::ConstantFalse => smallvec![0],
            Op::SpecConstant => smallvec![specialized().unwrap_or(literal)],
            Op::SpecConstantTrue => smallvec![specialized().unwrap_or(1)],
            Op::SpecConstantFalse => smallvec![specialized().unwrap_or(0)],
            Op::ConstantNull | Op::Undef => {
                let vector = self.code.definition(instruction.result_type).filter(|ty| ty.op == Op::TypeVector);
                smallvec![0; vector.map_or(1, |vector| vector.word(3).min(16) as usize)]
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                instruction.ids.iter().take(16).map(|&id| self.number(id)).collect::<Option<_>>()?
            }
            Op::SpecConstantOp => self.operation(Op::from_u32(instruction.word(3))?, instruction.words_from(4))?,
            _ => return None,
        })
    }

    fn operation(&self, op: Op, operands: &[u32]) -> Option<Value> {
        match (op, operands) {
            (Op::CompositeExtract, [composite, path @ ..]) => self.extract(*composite, path),
            (Op::CompositeInsert, &[part, vector, index]) => {
                let mut vector = Value::from(self.value(vector)?);
                *vector.get_mut(index as usize)? = self.number(part)?;
                Some(vector)
            }
            (Op::VectorShuffle, [first, second, picks @ ..]) => {
                let both = [self.value(*first)?, self.value(*second)?].concat();
                Some(picks.iter().take(16).map(|&pick| both.get(pick as usize).copied().unwrap_or(0)).collect())
            }
            (Op::Select, &[condition, yes, no]) => {
                let pairs = self.value(yes)?.iter().zip(self.value(no)?).zip(self.value(condition)?.iter().cycle());
                Some(pairs.map(|((&yes, &no), &condition)| if condition != 0 { yes } else { no }).collect())
            }
            (_, &[left]) | (_, &[left, _]) => {
                let bytes = scalar(self.code, self.code.definition(left)?.result_type)?.bytes;
                let pairs = self.value(left)?.iter().zip(self.value(*operands.last()?)?);
                pairs.map(|(&left, &right)| fold(op, left, right, u32::from(bytes) * 8)?.defined()).collect()
            }
            _ => None,
        }
    }

    fn extract(&self, mut id: u32, path: &[u32]) -> Option<Value> {
        for &index in path {
            if let Some(vector) = self.value(id) {
                return Some(smallvec![*vector.get(index as usize)?]);
            }
            let composite = self.code.definition(id)?;
            let listed = matches!(composite.op, Op::ConstantComposite | Op::SpecConstantComposite);
            id = *composite.ids.get(index as usize).filter(|_| listed)?;
        }
        self.value(id).map(Value::from)
    }

    /// By the decorations where there are any, and otherwise by Vulkan's rules for storage buffers,
    /// which also bound what workgroup memory takes.
    fn layout(&self, ty: Instruction) -> Option<Measure> {
        let inner = || self.layouts.get(&ty.word(2)).copied();
        let repeated = |count: u64| {
            let Measure { size, alignment } = inner()?;
            let declared = self.code.decoration(ty.result, Decoration::ArrayStride).map(u64::from);
            Some(Measure {
                size: declared.or(size.checked_next_multiple_of(alignment))?.checked_mul(count)?,
                alignment,
            })
        };
        match ty.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => {
                let size = scalar(self.code, ty.result)?.bytes.into();
                Some(Measure { size, alignment: size })
            }
            Op::TypePointer | Op::TypeForwardPointer => Some(Measure { size: 8, alignment: 8 }),
            Op::TypeVector => {
                let size = inner()?.size.checked_mul(ty.word(3).into())?;
                Some(Measure { size, alignment: size.checked_next_power_of_two()? })
            }
            Op::TypeMatrix => repeated(ty.word(3).into()),
            Op::TypeArray => repeated(self.number(ty.word(3)).filter(|&length| length > 0)?),
            Op::TypeRuntimeArray => repeated(0),
            Op::TypeStruct => {
                let size = self.extents(ty)?.iter().map(|(offset, size)| offset + size).max();
                let alignment = ty.ids.iter().filter_map(|id| self.layouts.get(id)).map(|it| it.alignment).max();
                Some(Measure { size: size.unwrap_or(0), alignment: alignment.unwrap_or(1) })
            }
            _ => None,
        }
    }

    /// The offset and size of each of a structure's members.
    pub fn extents(&self, ty: Instruction) -> Option<Vec<(u64, u64)>> {
        let notes = self.code.notes(ty.result).filter(|note| note.op == Op::MemberDecorate);
        let notes: FastHashMap<_, _> =
            notes.map(|note| ((note.word(2), note.word(3)), u64::from(note.word(4)))).collect();
        let (mut extents, mut end) = (Vec::new(), 0u64);
        for (index, &member) in (0..).zip(ty.ids) {
            let note = |decoration: Decoration| notes.get(&(index, decoration as u32)).copied();
            let Measure { mut size, alignment } = *self.layouts.get(&member)?;
            let matrix = self.code.definition(member).filter(|member| member.op == Op::TypeMatrix);
            if let (Some(matrix), Some(stride)) = (matrix, note(Decoration::MatrixStride)) {
                let lines =
                    if note(Decoration::RowMajor).is_some() { self.code.definition(matrix.word(2))? } else { matrix };
                size = stride * u64::from(lines.word(3));
            }
            let offset = note(Decoration::Offset).or(end.checked_next_multiple_of(alignment))?;
            end = end.max(offset.checked_add(size)?);
            extents.push((offset, size));
        }
        Some(extents)
    }
}
