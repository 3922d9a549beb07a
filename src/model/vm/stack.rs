//! The registers of all the calls that are under way. Calls do not use the host's own stack.

use crate::base::Result;
use crate::model::bytecode::instruction::{Function, NumberRegister, ReferenceRegister, Register};
use crate::model::limits;
use crate::model::objects::value::{Object, Value};

/// Where one call's registers begin.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    words: usize,
    references: usize,
}

#[derive(Default)]
pub struct Stack {
    words: Vec<u32>,
    references: Vec<Option<Object>>,
    current: Frame,
}

impl Stack {
    /// Makes a frame of zeros and nulls, and gives the caller's.
    pub fn enter(&mut self, function: &Function) -> Result<Frame> {
        let frame = Frame { words: self.words.len(), references: self.references.len() };
        let (words, references) = (frame.words + function.word_count, frame.references + function.reference_count);
        limits::check("the number of registers on the stack", words + references, limits::STACK_REGISTERS)?;
        self.words.resize(words, 0);
        self.references.resize(references, None);
        Ok(std::mem::replace(&mut self.current, frame))
    }

    pub fn leave(&mut self, caller: Frame) {
        self.words.truncate(self.current.words);
        self.references.truncate(self.current.references);
        self.current = caller;
    }

    pub fn number(&self, register: NumberRegister) -> u64 {
        let words = &self.words[self.current.words + usize::from(register.index)..];
        u64::from(words[0]) | if register.wide { u64::from(words[1]) << 32 } else { 0 }
    }

    /// An offset, length or index. A negative one is too large for anything.
    pub fn size(&self, register: NumberRegister) -> usize {
        self.number(register) as usize
    }

    pub fn set_number(&mut self, register: NumberRegister, bits: u64) {
        let words = &mut self.words[self.current.words + usize::from(register.index)..];
        words[0] = bits as u32;
        if register.wide {
            words[1] = (bits >> 32) as u32;
        }
    }

    pub fn reference(&self, register: ReferenceRegister) -> Option<&Object> {
        self.references[self.current.references + usize::from(register.index)].as_ref()
    }

    pub fn set_reference(&mut self, register: ReferenceRegister, object: Option<Object>) {
        self.references[self.current.references + usize::from(register.index)] = object;
    }

    pub fn set(&mut self, register: Register, value: Value) {
        match (register, value) {
            (Register::Reference(register), Value::Reference(object)) => self.set_reference(register, object),
            (Register::Reference(register), Value::Number(_)) => self.set_reference(register, None),
            (Register::Number(register), value) => self.set_number(register, value.bits()),
        }
    }

    pub fn set_all(&mut self, registers: &[Register], values: impl IntoIterator<Item = Value>) {
        registers.iter().zip(values).for_each(|(&register, value)| self.set(register, value));
    }

    pub fn get(&self, register: Register) -> Value {
        match register {
            Register::Number(register) => Value::Number(self.number(register)),
            Register::Reference(register) => Value::Reference(self.reference(register).cloned()),
        }
    }

    /// Empties a register if this was its last use.
    pub fn end_use(&mut self, register: Register) {
        if let Register::Reference(register @ ReferenceRegister { last_use: true, .. }) = register {
            self.set_reference(register, None);
        }
    }

    pub fn take(&mut self, register: Register) -> Value {
        let value = self.get(register);
        self.end_use(register);
        value
    }

    /// Reads them all before it empties any, since a list may name a register twice.
    pub fn take_all(&mut self, registers: &[Register], values: &mut Vec<Value>) {
        values.extend(registers.iter().map(|&register| self.get(register)));
        registers.iter().for_each(|&register| self.end_use(register));
    }
}
