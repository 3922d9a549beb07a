//! One kernel's instructions, with what a pass needs to read types and to write new code.
//!
//! The result is for naga only. It is not valid for Vulkan: a type may be declared twice, say.

mod emit;
mod foreign;
mod read;
mod shape;
mod write;

pub use foreign::{Foreign, PREFIX as FOREIGN_PREFIX};
pub use shape::{Kind, Shape};

use crate::base::Result;
use naga::FastHashMap;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op, StorageClass, Word};

/// What passes may grow a kernel to.
const MAX_INSTRUCTIONS: usize = 1 << 22;

#[derive(Default)]
pub struct Editor {
    /// Types, constants and variables, each after what it refers to.
    pub globals: Vec<Instruction>,
    /// Every function, from `OpFunction` to `OpFunctionEnd`.
    pub code: Vec<Instruction>,
    /// A decoration's first operand, or 0, by target and member.
    pub decorations: FastHashMap<(Word, Option<u32>, Decoration), u32>,
    pub names: FastHashMap<Word, String>,
    /// The entry point's function.
    pub entry: Word,
    /// How many parts of composites have been copied to work out constants.
    pub copied_parts: u64,
    /// The kernel is on its way to MSL, which can do what naga cannot, through the functions in `foreign`.
    pub is_for_metal: bool,
    pub foreign: Vec<Foreign>,
    /// It says how floats may be optimised, and what it does not allow is forbidden.
    pub has_float_controls: bool,
    /// The id of the instruction set `SPV_AMD_shader_trinary_minmax`.
    pub trinary_set: Option<Word>,
    built_ins: FastHashMap<u32, Word>,
    glsl: Word,
    bound: Word,
    positions: FastHashMap<Word, usize>,
    types: FastHashMap<Word, Word>,
    interned: FastHashMap<Vec<u32>, Word>,
    /// Variables that the function being rewritten has yet to declare.
    locals: Vec<Instruction>,
}

/// What becomes of an instruction, after any that the pass has emitted.
pub enum Step {
    Keep,
    Drop,
    /// It is dropped, and this value is used for its result.
    Value(Word),
}

/// An instruction's fields. What is absent reads as 0, which is never an id.
pub trait Fields {
    fn op(&self) -> Op;
    fn id(&self) -> Word;
    fn ty(&self) -> Word;
    /// An operand that is one word long.
    fn word(&self, index: usize) -> u32;
    fn words_from(&self, index: usize) -> Vec<u32>;
    /// The operation of an `OpExtInst`, whose arguments start at operand 2.
    fn glsl(&self) -> Option<Glsl>;
}

impl Fields for Instruction {
    fn op(&self) -> Op {
        self.class.opcode
    }

    fn id(&self) -> Word {
        self.result_id.unwrap_or(0)
    }

    fn ty(&self) -> Word {
        self.result_type.unwrap_or(0)
    }

    fn word(&self, index: usize) -> u32 {
        self.operands.get(index).map_or(0, |operand| operand.id_ref_any().unwrap_or_else(|| operand.assemble()[0]))
    }

    fn words_from(&self, index: usize) -> Vec<u32> {
        (index..self.operands.len()).map(|index| self.word(index)).collect()
    }

    fn glsl(&self) -> Option<Glsl> {
        (self.op() == Op::ExtInst).then(|| Glsl::from_u32(self.word(1)))?
    }
}

pub fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

/// An `OpConstant`'s or an `OpSwitch`'s number.
pub fn literal(operand: &Operand) -> u64 {
    match *operand {
        Operand::LiteralBit32(bits) => bits.into(),
        Operand::LiteralBit64(bits) => bits,
        _ => 0,
    }
}

pub fn substitute(instruction: &mut Instruction, values: &FastHashMap<Word, Word>) {
    for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
        *id = *values.get(id).unwrap_or(id);
    }
}

impl Editor {
    /// Puts every instruction through `pass`, which may change it. Replaced results keep their ids
    /// and types until the pass is over.
    pub fn rewrite(&mut self, mut pass: impl FnMut(&mut Self, &mut Instruction) -> Result<Step>) -> Result<()> {
        let mut values = FastHashMap::default();
        let mut start = 0;
        for mut instruction in std::mem::take(&mut self.code) {
            let op = instruction.op();
            if op == Op::Function {
                start = self.code.len();
            }
            match pass(self, &mut instruction)? {
                Step::Keep => self.code.push(instruction),
                Step::Drop => {}
                Step::Value(value) => drop(values.insert(instruction.id(), *values.get(&value).unwrap_or(&value))),
            }
            self.check_size()?;
            if op == Op::FunctionEnd
                && let Some(label) = self.code[start..].iter().position(|it| it.op() == Op::Label)
            {
                self.code.splice(start + label + 1..start + label + 1, self.locals.drain(..));
            }
        }
        if !values.is_empty() {
            self.code.iter_mut().for_each(|instruction| substitute(instruction, &values));
        }
        Ok(())
    }

    pub fn check_size(&self) -> Result<()> {
        ensure!(
            self.code.len() + self.globals.len() <= MAX_INSTRUCTIONS,
            ResourceExhausted,
            "translated, the kernel has more than the limit of {MAX_INSTRUCTIONS} instructions"
        );
        Ok(())
    }

    pub fn fresh(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    pub fn declare(&mut self, instruction: Instruction) {
        self.positions.insert(instruction.id(), self.globals.len());
        self.types.extend(instruction.result_id.zip(instruction.result_type));
        self.globals.push(instruction);
    }

    /// For a pass that declares them all anew.
    pub fn take_globals(&mut self) -> Vec<Instruction> {
        self.positions.clear();
        self.interned.clear();
        std::mem::take(&mut self.globals)
    }

    /// A type or constant, declared the first time that it is asked for.
    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let mut instruction = Instruction::new(op, ty, None, operands);
        let key = instruction.assemble();
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.fresh();
        instruction.result_id = Some(id);
        self.interned.insert(key, id);
        self.declare(instruction);
        id
    }

    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.positions.get(&id).map(|&position| &self.globals[position])
    }

    /// The opcode that defines a global, or `OpNop`.
    pub fn op_of(&self, id: Word) -> Op {
        self.global(id).map_or(Op::Nop, Fields::op)
    }

    pub fn operand_of(&self, global: Word, index: usize) -> u32 {
        self.global(global).map_or(0, |definition| definition.word(index))
    }

    pub fn type_of(&self, value: Word) -> Word {
        self.types.get(&value).copied().unwrap_or(0)
    }

    pub fn decoration(&self, id: Word, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration)).copied()
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(pointee)])
    }

    /// The type that a pointer points to.
    pub fn pointee(&self, pointer: Word) -> Word {
        self.operand_of(self.type_of(pointer), 1)
    }

    pub fn class_of(&self, pointer: Word) -> Option<StorageClass> {
        let ty = self.global(self.type_of(pointer)).filter(|ty| ty.op() == Op::TypePointer)?;
        StorageClass::from_u32(ty.word(0))
    }

    /// The type of a composite type's part.
    pub fn part_type(&self, ty: Word, index: u32) -> Word {
        self.operand_of(ty, if self.op_of(ty) == Op::TypeStruct { index as usize } else { 0 })
    }

    /// How many parts a type has, which is none for a scalar or a runtime-sized array.
    pub fn part_count(&self, ty: Word) -> u32 {
        match self.global(ty) {
            Some(ty) if ty.op() == Op::TypeStruct => ty.operands.len() as u32,
            Some(ty) if ty.op() == Op::TypeArray => self.number(ty.word(1)).unwrap_or(0) as u32,
            Some(ty) if matches!(ty.op(), Op::TypeVector | Op::TypeMatrix) => ty.word(1),
            _ => 0,
        }
    }

    pub fn is_constant(&self, id: Word) -> bool {
        use Op::*;
        matches!(self.op_of(id), Constant | ConstantTrue | ConstantFalse | ConstantNull | ConstantComposite)
    }

    /// A scalar constant's bits, zero-extended.
    pub fn number(&self, id: Word) -> Option<u64> {
        let constant = self.global(id)?;
        let shape = self.shape(constant.ty());
        match constant.op() {
            Op::Constant => Some(literal(constant.operands.first()?) & shape.mask()),
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse | Op::ConstantNull if shape.lanes == 1 => Some(0),
            _ => None,
        }
    }
}
