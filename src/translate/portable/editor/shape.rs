//! Scalar and vector types by what they are, since several ids may name one type.

use super::{Editor, Fields, ids};
use rspirv::dr::Operand::{IdRef, LiteralBit32, LiteralBit64};
use rspirv::spirv::{Op, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Not a scalar or vector.
    Other,
    Bool,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: Kind,
    pub bits: u32,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl Shape {
    pub const WORD: Self = Self { kind: Kind::Unsigned, bits: 32, lanes: 1 };
    pub const BOOL: Self = Self::WORD.bools();

    pub const fn bools(self) -> Self {
        Self { kind: Kind::Bool, bits: 1, ..self }
    }

    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// As many 32-bit unsigned integers as this has lanes.
    pub fn words(self) -> Self {
        Self::WORD.lanes(self.lanes)
    }

    /// All of one lane's bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits.clamp(1, 64))
    }

    pub fn is_narrow(self) -> bool {
        self.kind == Kind::Unsigned && self.bits < 32
    }
}

impl Editor {
    pub fn shape(&self, ty: Word) -> Shape {
        let lanes = (self.op_of(ty) == Op::TypeVector).then(|| self.operand_of(ty, 1));
        let scalar = if lanes.is_some() { self.operand_of(ty, 0) } else { ty };
        let shape = Shape::WORD.lanes(lanes.unwrap_or(1));
        match self.global(scalar).map(|scalar| (scalar.op(), scalar)) {
            Some((Op::TypeBool, _)) => shape.bools(),
            Some((Op::TypeInt, int)) if int.word(1) == 0 => shape.bits(int.word(0)),
            Some((Op::TypeInt, int)) => shape.bits(int.word(0)).kind(Kind::Signed),
            Some((Op::TypeFloat, float)) => shape.bits(float.word(0)).kind(Kind::Float),
            _ => Shape { kind: Kind::Other, bits: 0, lanes: 0 },
        }
    }

    pub fn shape_of(&self, value: Word) -> Shape {
        self.shape(self.type_of(value))
    }

    pub fn ty(&mut self, shape: Shape) -> Word {
        if shape.lanes > 1 {
            let scalar = self.ty(shape.lanes(1));
            return self.intern(Op::TypeVector, None, vec![IdRef(scalar), LiteralBit32(shape.lanes)]);
        }
        let bits = LiteralBit32(shape.bits);
        match shape.kind {
            Kind::Bool | Kind::Other => self.intern(Op::TypeBool, None, Vec::new()),
            Kind::Float => self.intern(Op::TypeFloat, None, vec![bits]),
            kind => self.intern(Op::TypeInt, None, vec![bits, LiteralBit32((kind == Kind::Signed).into())]),
        }
    }

    /// A constant with these bits in every lane.
    pub fn constant(&mut self, shape: Shape, bits: u64) -> Word {
        let ty = Some(self.ty(shape));
        if shape.lanes > 1 {
            let lane = self.constant(shape.lanes(1), bits);
            return self.intern(Op::ConstantComposite, ty, ids(&vec![lane; shape.lanes as usize]));
        }
        match (shape.kind, shape.bits) {
            (Kind::Bool, _) => self.intern(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, vec![]),
            (_, 64) => self.intern(Op::Constant, ty, vec![LiteralBit64(bits)]),
            _ => self.intern(Op::Constant, ty, vec![LiteralBit32((bits & shape.mask()) as u32)]),
        }
    }

    pub fn word(&mut self, value: u32) -> Word {
        self.constant(Shape::WORD, value.into())
    }

    pub fn null(&mut self, ty: Word) -> Word {
        self.intern(Op::ConstantNull, Some(ty), Vec::new())
    }
}
