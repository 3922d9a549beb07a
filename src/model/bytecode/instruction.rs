//! Verified code. Every register, target, callee and table index in it is in range.

use super::arithmetic::Apply;
use super::convention::Kind;
use std::sync::Arc;

/// A register that holds a number: one 32-bit word of the frame, or two if it is wide.
#[derive(Clone, Copy, Debug, Default)]
pub struct NumberRegister {
    pub index: u16,
    pub wide: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ReferenceRegister {
    pub index: u16,
    /// The register is not read again, so it may let go of its object.
    pub last_use: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Register {
    Number(NumberRegister),
    Reference(ReferenceRegister),
}

/// An entry in a module's table of types.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    /// With this many bits.
    Integer(u32),
    F32,
    F64,
    /// By IREE's name for it, such as `hal.buffer`.
    Object(Arc<str>),
}

/// A jump, and the copies between registers that come before it, in order.
#[derive(Debug, Default)]
pub struct Edge {
    /// An instruction's index. While its function is being decoded, a byte offset.
    pub target: usize,
    pub copies: Box<[(Register, Register)]>,
}

/// A scalar global's byte offset, or a reference global's index.
#[derive(Clone, Copy, Debug)]
pub enum Global {
    Fixed(u32),
    Indirect(NumberRegister),
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Function(usize),
    Import(usize),
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Register>,
    /// How many tuples each variadic argument has.
    pub tuple_counts: Vec<usize>,
    pub results: Vec<Register>,
}

#[derive(Debug)]
pub enum Instruction {
    Constant {
        bits: u64,
        result: NumberRegister,
    },
    /// Operands that `apply` does not take repeat the first.
    Compute {
        apply: Apply,
        operands: [NumberRegister; 3],
        result: NumberRegister,
    },
    LoadGlobal {
        global: Global,
        result: Register,
    },
    StoreGlobal {
        global: Global,
        value: Register,
    },
    /// Gives a byte buffer for one of the module's constant segments.
    Segment {
        index: usize,
        result: ReferenceRegister,
    },
    /// Sets each to null.
    Clear(Box<[ReferenceRegister]>),
    /// Fails if the object is not of the type.
    Cast {
        source: ReferenceRegister,
        wanted: Type,
        result: ReferenceRegister,
    },
    /// Copies the choice at `index`, or `default` if there is none.
    Switch {
        index: NumberRegister,
        choices: Box<[Register]>,
        default: Register,
        result: Register,
    },
    /// With no `right`, compares with null.
    CompareReferences {
        left: ReferenceRegister,
        right: Option<ReferenceRegister>,
        equal: bool,
        result: NumberRegister,
    },
    List(ListInstruction),
    Bytes(BytesInstruction),
    IsImportResolved {
        import: usize,
        result: NumberRegister,
    },
    Call(Box<Call>),
    /// Takes the edge at `index`, or the last if there is none.
    Branch {
        index: Option<NumberRegister>,
        edges: Box<[Edge]>,
    },
    Return(Box<[Register]>),
    /// Goes on if the code is 0.
    Fail {
        code: NumberRegister,
        message: Box<str>,
    },
}

#[derive(Debug)]
pub enum ListInstruction {
    Create {
        element: Type,
        capacity: NumberRegister,
        result: ReferenceRegister,
    },
    Reserve {
        list: ReferenceRegister,
        capacity: NumberRegister,
    },
    Size {
        list: ReferenceRegister,
        result: NumberRegister,
    },
    Resize {
        list: ReferenceRegister,
        size: NumberRegister,
    },
    GetNumber {
        list: ReferenceRegister,
        index: NumberRegister,
        kind: Kind,
        result: NumberRegister,
    },
    /// Gives null for an object of another type.
    GetReference {
        list: ReferenceRegister,
        index: NumberRegister,
        wanted: Type,
        result: ReferenceRegister,
    },
    Set {
        list: ReferenceRegister,
        index: NumberRegister,
        kind: Kind,
        value: Register,
    },
}

/// A place in a byte buffer.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub buffer: ReferenceRegister,
    pub offset: NumberRegister,
}

/// Offsets and lengths count elements where there is a `size`, and otherwise bytes.
#[derive(Debug)]
pub enum BytesInstruction {
    Create {
        length: NumberRegister,
        result: ReferenceRegister,
    },
    Clone {
        source: Position,
        length: NumberRegister,
        result: ReferenceRegister,
    },
    Length {
        buffer: ReferenceRegister,
        result: NumberRegister,
    },
    Copy {
        source: Position,
        target: Position,
        length: NumberRegister,
    },
    Compare {
        left: Position,
        right: Position,
        length: NumberRegister,
        result: NumberRegister,
    },
    Hash {
        source: Position,
        length: NumberRegister,
        result: NumberRegister,
    },
    Load {
        source: Position,
        size: u8,
        signed: bool,
        result: NumberRegister,
    },
    /// With no `count`, stores one element.
    Fill {
        target: Position,
        count: Option<NumberRegister>,
        size: u8,
        value: NumberRegister,
    },
}

#[derive(Debug)]
pub struct Function {
    /// Where the arguments land.
    pub arguments: Vec<Register>,
    /// It ends with an instruction that does not go on to the next.
    pub code: Vec<Instruction>,
    pub word_count: usize,
    pub reference_count: usize,
}

impl Register {
    pub fn index(self) -> usize {
        match self {
            Self::Number(register) => register.index.into(),
            Self::Reference(register) => register.index.into(),
        }
    }
}

impl From<NumberRegister> for Register {
    fn from(register: NumberRegister) -> Self {
        Self::Number(register)
    }
}

impl From<ReferenceRegister> for Register {
    fn from(register: ReferenceRegister) -> Self {
        Self::Reference(register)
    }
}

impl Instruction {
    /// The register that it sets, if it sets just one.
    pub fn result(&self) -> Option<Register> {
        use {BytesInstruction as Bytes, ListInstruction as List};
        match *self {
            Self::LoadGlobal { result, .. } | Self::Switch { result, .. } => Some(result),
            Self::Constant { result, .. }
            | Self::Compute { result, .. }
            | Self::CompareReferences { result, .. }
            | Self::IsImportResolved { result, .. }
            | Self::List(List::Size { result, .. } | List::GetNumber { result, .. })
            | Self::Bytes(
                Bytes::Length { result, .. }
                | Bytes::Compare { result, .. }
                | Bytes::Hash { result, .. }
                | Bytes::Load { result, .. },
            ) => Some(result.into()),
            Self::Segment { result, .. }
            | Self::Cast { result, .. }
            | Self::List(List::Create { result, .. } | List::GetReference { result, .. })
            | Self::Bytes(Bytes::Create { result, .. } | Bytes::Clone { result, .. }) => Some(result.into()),
            Self::List(List::Reserve { .. } | List::Resize { .. } | List::Set { .. })
            | Self::Bytes(Bytes::Copy { .. } | Bytes::Fill { .. })
            | Self::StoreGlobal { .. }
            | Self::Clear(_)
            | Self::Call(_)
            | Self::Branch { .. }
            | Self::Return(_)
            | Self::Fail { .. } => None,
        }
    }
}
