//! Reads a function's operands, and checks each against its frame.

use super::convention::Kind;
use super::instruction::{Edge, NumberRegister, Position, ReferenceRegister, Register};
use crate::base::Result;

const REFERENCE_BIT: u16 = 0x8000;
const LAST_USE_BIT: u16 = 0x4000;

pub struct Operands<'a> {
    pub code: &'a [u8],
    pub offset: usize,
    pub word_count: usize,
    pub reference_count: usize,
    /// Version 15 has the last-use bit in places where its own interpreter ignored it.
    pub trusts_last_use: bool,
}

impl<'a> Operands<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let bytes = self.code.get(self.offset..).and_then(|rest| rest.get(..length));
        self.offset += length;
        bytes.ok_or_else(|| error!(InvalidArgument, "the instruction runs past the end of the function"))
    }

    /// An integer of `size` bytes.
    pub fn immediate(&mut self, size: usize) -> Result<u64> {
        Ok(little_endian(self.take(size)?))
    }

    fn half_word(&mut self) -> Result<u16> {
        self.immediate(2).map(|value| value as u16)
    }

    /// An index into a table of `count` entries.
    pub fn index(&mut self, table: &str, count: usize) -> Result<usize> {
        let index = self.immediate(4)? as usize;
        check_index(table, index, count).map(|()| index)
    }

    pub fn text(&mut self) -> Result<Box<str>> {
        let length = self.half_word()?;
        Ok(String::from_utf8_lossy(self.take(length.into())?).into())
    }

    /// Registers or counts that are yet to be checked, `per_entry` to each entry of the list.
    pub fn list(&mut self, per_entry: usize) -> Result<Vec<u16>> {
        self.offset = self.offset.next_multiple_of(2);
        let count = usize::from(self.half_word()?);
        Ok(self.take(2 * per_entry * count)?.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect())
    }

    fn check_number(&self, index: u16, wide: bool) -> Result<NumberRegister> {
        ensure!(index & REFERENCE_BIT == 0, InvalidArgument, "a reference register stands where a number is needed");
        ensure!(!wide || index.is_multiple_of(2), InvalidArgument, "a 64-bit value is in the odd register {index}");
        check_index("register", usize::from(index) + usize::from(wide), self.word_count)?;
        Ok(NumberRegister { index, wide })
    }

    pub fn check_reference(&self, bits: u16) -> Result<ReferenceRegister> {
        ensure!(bits & REFERENCE_BIT != 0, InvalidArgument, "a number register stands where a reference is needed");
        let index = bits & !(REFERENCE_BIT | LAST_USE_BIT);
        check_index("reference register", index.into(), self.reference_count)?;
        Ok(ReferenceRegister { index, last_use: self.trusts_last_use && bits & LAST_USE_BIT != 0 })
    }

    pub fn check(&self, bits: u16, kind: Kind) -> Result<Register> {
        Ok(match kind {
            Kind::Reference => self.check_reference(bits)?.into(),
            _ => self.check_number(bits, is_wide(kind))?.into(),
        })
    }

    /// A register whose kind only its own bits tell.
    pub fn check_untyped(&self, bits: u16) -> Result<Register> {
        self.check(bits, if bits & REFERENCE_BIT == 0 { Kind::I32 } else { Kind::Reference })
    }

    pub fn check_all(&self, what: &str, list: &[u16], kinds: &[Kind]) -> Result<Vec<Register>> {
        let (given, wanted) = (list.len(), kinds.len());
        ensure!(given == wanted, InvalidArgument, "there are {given} {what} where the signature has {wanted}");
        list.iter().zip(kinds).map(|(&bits, &kind)| self.check(bits, kind)).collect()
    }

    /// Where a function's arguments land: from word 0 and from reference 0, with 64-bit values at even words.
    pub fn landing_registers(&self, kinds: &[Kind]) -> Result<Vec<Register>> {
        let (mut words, mut references) = (0usize, 0usize);
        let land = |&kind: &Kind| {
            if kind == Kind::Reference {
                check_index("reference register", references, self.reference_count)?;
                references += 1;
                return self.check((references - 1) as u16 | REFERENCE_BIT, kind);
            }
            let size = 1 + usize::from(is_wide(kind));
            let first = words.next_multiple_of(size);
            words = first + size;
            check_index("register", words - 1, self.word_count)?;
            self.check(first as u16, kind)
        };
        kinds.iter().map(land).collect()
    }

    pub fn register(&mut self, kind: Kind) -> Result<Register> {
        self.half_word().and_then(|bits| self.check(bits, kind))
    }

    pub fn number(&mut self, wide: bool) -> Result<NumberRegister> {
        self.half_word().and_then(|bits| self.check_number(bits, wide))
    }

    pub fn i32(&mut self) -> Result<NumberRegister> {
        self.number(false)
    }

    pub fn i64(&mut self) -> Result<NumberRegister> {
        self.number(true)
    }

    pub fn reference(&mut self) -> Result<ReferenceRegister> {
        self.half_word().and_then(|bits| self.check_reference(bits))
    }

    pub fn position(&mut self) -> Result<Position> {
        Ok(Position { buffer: self.reference()?, offset: self.i64()? })
    }

    pub fn edge(&mut self) -> Result<Edge> {
        let target = self.immediate(4)? as usize;
        let pairs = self.list(2)?;
        let copy = |&[from, to]: &[u16; 2]| {
            let from = self.check_untyped(from)?;
            let kind = if matches!(from, Register::Reference(_)) { Kind::Reference } else { Kind::I32 };
            Ok((from, self.check(to, kind)?))
        };
        Ok(Edge { target, copies: pairs.as_chunks().0.iter().map(copy).collect::<Result<_>>()? })
    }
}

pub fn is_wide(kind: Kind) -> bool {
    matches!(kind, Kind::I64 | Kind::F64)
}

pub fn check_index(table: &str, index: usize, count: usize) -> Result<()> {
    ensure!(index < count, InvalidArgument, "there is no {table} {index}; there are {count}");
    Ok(())
}

/// The integer in up to eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
