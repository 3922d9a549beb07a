//! Turns a function's bytes into instructions. This is the verifier: the interpreter checks only values.
//!
//! Operands are read in the order that the fields are written here, which is their order in the file.

use super::arithmetic::{self, F32_PREFIX, F64_PREFIX};
use super::convention::{Argument, Convention, Kind};
use super::instruction::*;
use super::operands::{Operands, check_index, is_wide};
use crate::base::{Context, Result};
use std::collections::HashMap;

/// The opcode that starts each block.
const BLOCK: u16 = 0x79;
/// In a callee's number.
const IMPORT_BIT: usize = 1 << 31;
/// The order in which the core set has each family of opcodes.
const CORE_KINDS: [Kind; 3] = [Kind::I32, Kind::I64, Kind::Reference];

/// What a function may refer to.
pub struct Tables<'a> {
    pub types: &'a [Type],
    pub imports: &'a [&'a Convention],
    pub functions: &'a [&'a Convention],
    pub segment_count: usize,
    pub global_bytes: usize,
    pub global_references: usize,
}

struct Decoder<'a> {
    read: Operands<'a>,
    tables: &'a Tables<'a>,
    convention: &'a Convention,
    code: Vec<Instruction>,
}

pub fn function(read: Operands, convention: &Convention, tables: &Tables) -> Result<Function> {
    let arguments = read.landing_registers(&convention.fixed_arguments()?).context(|| "for the arguments".into())?;
    let mut decoder = Decoder { read, tables, convention, code: Vec::new() };
    let mut blocks = HashMap::new();
    while decoder.read.offset < decoder.read.code.len() {
        let offset = decoder.read.offset;
        let decoded = decoder.opcode().and_then(|opcode| {
            if opcode == BLOCK {
                ensure!(offset == 0 || decoder.has_ended_block(), InvalidArgument, "the block before does not end");
                blocks.insert(offset, decoder.code.len());
                return Ok(());
            }
            ensure!(offset > 0, InvalidArgument, "the function does not start with a block");
            decoder.instruction(opcode).map(|instruction| decoder.code.push(instruction))
        });
        decoded.context(|| format!("at byte {offset}"))?;
    }
    ensure!(decoder.has_ended_block(), InvalidArgument, "the function's last block does not end");

    let Decoder { read: Operands { word_count, reference_count, .. }, mut code, .. } = decoder;
    let count = code.len();
    for instruction in &mut code {
        let Instruction::Branch { edges, .. } = instruction else { continue };
        for Edge { target, .. } in edges {
            let block = blocks.get(target).filter(|&&first| first < count);
            *target =
                *block.ok_or_else(|| error!(InvalidArgument, "a branch goes to byte {target}, which is no block"))?;
        }
    }
    Ok(Function { arguments, code, word_count, reference_count })
}

impl Decoder<'_> {
    fn has_ended_block(&self) -> bool {
        matches!(self.code.last(), Some(Instruction::Branch { .. } | Instruction::Return(_) | Instruction::Fail { .. }))
    }

    fn opcode(&mut self) -> Result<u16> {
        Ok(match self.read.immediate(1)? as u16 {
            prefix @ (F32_PREFIX | F64_PREFIX) => prefix << 8 | self.read.immediate(1)? as u16,
            opcode => opcode,
        })
    }

    fn instruction(&mut self, opcode: u16) -> Result<Instruction> {
        if let Some(operation) = arithmetic::find(opcode) {
            let first = self.read.number(operation.wide_operands[0])?;
            let mut operands = [first; 3];
            for (operand, &wide) in operands.iter_mut().zip(operation.wide_operands).skip(1) {
                *operand = self.read.number(wide)?;
            }
            let result = self.read.number(operation.wide_result)?;
            return Ok(Instruction::Compute { apply: operation.apply, operands, result });
        }
        let low = usize::from(opcode & 0xFF);
        let float = if opcode >> 8 == F64_PREFIX { Kind::F64 } else { Kind::F32 };
        match opcode {
            0x00..=0x0B => self.global(low % 4, CORE_KINDS[low / 4]),
            0xE000..=0xE003 | 0xE100..=0xE103 => self.global(low, float),
            0x0C..=0x0F => self.constant(opcode.is_multiple_of(2), opcode >= 0x0E),
            0xE004 | 0xE005 | 0xE104 | 0xE105 => self.constant(opcode.is_multiple_of(2), is_wide(float)),
            0x12..=0x15 => self.whole_list(opcode).map(Instruction::List),
            0x16..=0x1B => {
                self.list_element(opcode.is_multiple_of(2), CORE_KINDS[(low - 0x16) / 2]).map(Instruction::List)
            }
            0xE006 | 0xE007 | 0xE106 | 0xE107 => {
                self.list_element(opcode.is_multiple_of(2), float).map(Instruction::List)
            }
            0x1F..=0x21 => self.switch(CORE_KINDS[low - 0x1F]),
            0xE009 | 0xE109 => self.switch(float),
            0x10 | 0x11 | 0x1E | 0x53..=0x55 | 0x82 | 0x85 | 0x86 => self.on_references(opcode),
            0x56..=0x61 | 0x83 | 0x87 | 0x88 => self.control(opcode),
            0x62..=0x74 | 0x84 | 0xE033..=0xE035 | 0xE139..=0xE13B => self.on_bytes(opcode).map(Instruction::Bytes),
            _ => fail!(
                Unimplemented,
                "opcode {opcode:#04X} is unknown; those supported are 0x00 to 0x88, 0xE000 to 0xE03E and 0xE100 to 0xE140"
            ),
        }
    }

    fn r#type(&mut self) -> Result<Type> {
        self.read.index("type", self.tables.types.len()).map(|index| self.tables.types[index].clone())
    }

    /// The four forms are a load and a store, and then the same with the global's place in a register.
    fn global(&mut self, form: usize, kind: Kind) -> Result<Instruction> {
        let global = if form >= 2 {
            Global::Indirect(self.read.i32()?)
        } else if kind == Kind::Reference {
            Global::Fixed(self.read.index("global", self.tables.global_references)? as u32)
        } else {
            let offset = self.read.immediate(4)?;
            let last = offset as usize + if is_wide(kind) { 7 } else { 3 };
            check_index("global byte", last, self.tables.global_bytes)?;
            Global::Fixed(offset as u32)
        };
        if kind == Kind::Reference {
            self.r#type()?;
        }
        let register = self.read.register(kind)?;
        Ok(match form % 2 {
            0 => Instruction::LoadGlobal { global, result: register },
            _ => Instruction::StoreGlobal { global, value: register },
        })
    }

    fn constant(&mut self, is_zero: bool, wide: bool) -> Result<Instruction> {
        let bits = if is_zero { 0 } else { self.read.immediate(if wide { 8 } else { 4 })? };
        Ok(Instruction::Constant { bits, result: self.read.number(wide)? })
    }

    fn switch(&mut self, kind: Kind) -> Result<Instruction> {
        let index = self.read.i32()?;
        if kind == Kind::Reference {
            self.r#type()?;
        }
        let default = self.read.register(kind)?;
        let choices = self.read.list(1)?.iter().map(|&bits| self.read.check(bits, kind)).collect::<Result<_>>()?;
        Ok(Instruction::Switch { index, choices, default, result: self.read.register(kind)? })
    }

    fn on_references(&mut self, opcode: u16) -> Result<Instruction> {
        Ok(match opcode {
            0x10 => Instruction::Clear([self.read.reference()?].into()),
            0x11 => Instruction::Segment {
                index: self.read.index("constant", self.tables.segment_count)?,
                result: self.read.reference()?,
            },
            0x1E => {
                let index = self.read.i32()?;
                self.r#type()?;
                let (if_true, if_false) = (self.read.reference()?.into(), self.read.reference()?.into());
                let result = self.read.reference()?.into();
                Instruction::Switch { index, choices: [if_false].into(), default: if_true, result }
            }
            0x53..=0x55 => Instruction::CompareReferences {
                left: self.read.reference()?,
                right: if opcode == 0x55 { None } else { Some(self.read.reference()?) },
                equal: opcode == 0x53,
                result: self.read.i32()?,
            },
            0x85 => {
                let list = self.read.list(1)?;
                Instruction::Clear(list.iter().map(|&bits| self.read.check_reference(bits)).collect::<Result<_>>()?)
            }
            _ => Instruction::Cast {
                source: self.read.reference()?,
                wanted: if opcode == 0x82 { self.r#type()? } else { Type::Any },
                result: self.read.reference()?,
            },
        })
    }

    fn whole_list(&mut self, opcode: u16) -> Result<ListInstruction> {
        if opcode == 0x12 {
            let element = self.r#type()?;
            return Ok(ListInstruction::Create { element, capacity: self.read.i32()?, result: self.read.reference()? });
        }
        let (list, number) = (self.read.reference()?, self.read.i32()?);
        Ok(match opcode {
            0x13 => ListInstruction::Reserve { list, capacity: number },
            0x14 => ListInstruction::Size { list, result: number },
            _ => ListInstruction::Resize { list, size: number },
        })
    }

    fn list_element(&mut self, is_get: bool, kind: Kind) -> Result<ListInstruction> {
        let (list, index) = (self.read.reference()?, self.read.i32()?);
        Ok(match (is_get, kind) {
            (true, Kind::Reference) => {
                ListInstruction::GetReference { list, index, wanted: self.r#type()?, result: self.read.reference()? }
            }
            (true, _) => ListInstruction::GetNumber { list, index, kind, result: self.read.number(is_wide(kind))? },
            (false, _) => ListInstruction::Set { list, index, kind, value: self.read.register(kind)? },
        })
    }

    fn on_bytes(&mut self, opcode: u16) -> Result<BytesInstruction> {
        use BytesInstruction::*;
        let read = &mut self.read;
        let size = match opcode {
            0x62 | 0x63 | 0x68 | 0x71 => 1,
            0x64 | 0x65 | 0x69 | 0x72 => 2,
            0x66 | 0x6A | 0x73 | 0xE033..=0xE035 => 4,
            _ => 8,
        };
        let wide = size == 8;
        Ok(match opcode {
            0x62..=0x67 | 0xE033 | 0xE139 => Load {
                source: read.position()?,
                size,
                signed: matches!(opcode, 0x63 | 0x65),
                result: read.number(wide)?,
            },
            0x68..=0x6B | 0xE034 | 0xE13A => {
                Fill { target: read.position()?, count: None, size, value: read.number(wide)? }
            }
            0x6C => {
                let (length, _alignment) = (read.i64()?, read.i32()?);
                Create { length, result: read.reference()? }
            }
            0x6D => {
                let (source, length, _alignment) = (read.position()?, read.i64()?, read.i32()?);
                Clone { source, length, result: read.reference()? }
            }
            0x6E => Length { buffer: read.reference()?, result: read.i64()? },
            0x6F => Copy { source: read.position()?, target: read.position()?, length: read.i64()? },
            0x70 => {
                Compare { left: read.position()?, right: read.position()?, length: read.i64()?, result: read.i32()? }
            }
            0x84 => Hash { source: read.position()?, length: read.i64()?, result: read.i64()? },
            _ => Fill { target: read.position()?, count: Some(read.i64()?), size, value: read.number(wide)? },
        })
    }

    fn control(&mut self, opcode: u16) -> Result<Instruction> {
        let read = &mut self.read;
        Ok(match opcode {
            // A yield goes straight on, and there is no debugger for a break to stop in.
            0x56 | 0x5D | 0x61 => jump(read.edge()?),
            0x60 => read.i32().and_then(|_| read.edge()).map(jump)?,
            0x57 => {
                let (condition, if_true, if_false) = (read.i32()?, read.edge()?, read.edge()?);
                Instruction::Branch { index: Some(condition), edges: [if_false, if_true].into() }
            }
            0x83 => {
                let (index, default, count) = (read.i32()?, read.edge()?, read.immediate(2)?);
                let edges = (0..count).map(|_| read.edge()).chain([Ok(default)]).collect::<Result<_>>()?;
                Instruction::Branch { index: Some(index), edges }
            }
            0x5A => {
                let list = read.list(1)?;
                Instruction::Return(read.check_all("results", &list, &self.convention.results)?.into())
            }
            0x5B => self.failure()?,
            0x5C => match self.callee()? {
                Callee::Import(import) => Instruction::IsImportResolved { import, result: self.read.i32()? },
                Callee::Function(index) => fail!(InvalidArgument, "function {index} is asked about as an import"),
            },
            // Tracing and printing do nothing in IREE either, but for ending their operands' use.
            0x5E | 0x5F => {
                read.text()?;
                let mut ended = Vec::new();
                for bits in read.list(1)? {
                    if let Register::Reference(register) = read.check_untyped(bits)? {
                        ended.extend(register.last_use.then_some(register));
                    }
                }
                Instruction::Clear(ended.into())
            }
            _ => self.call(matches!(opcode, 0x59 | 0x88), opcode >= 0x87)?,
        })
    }

    fn failure(&mut self) -> Result<Instruction> {
        Ok(Instruction::Fail { code: self.read.i32()?, message: self.read.text()? })
    }

    fn callee(&mut self) -> Result<Callee> {
        let number = self.read.immediate(4)? as usize;
        let index = number & !IMPORT_BIT;
        if number == index {
            check_index("function", index, self.tables.functions.len()).map(|()| Callee::Function(index))
        } else {
            check_index("import", index, self.tables.imports.len()).map(|()| Callee::Import(index))
        }
    }

    /// A yieldable call blocks like any other, so it becomes a call and a jump.
    fn call(&mut self, is_variadic: bool, is_yieldable: bool) -> Result<Instruction> {
        let callee = self.callee()?;
        let convention = match callee {
            Callee::Function(index) => self.tables.functions[index],
            Callee::Import(index) => self.tables.imports[index],
        };
        let sizes = if is_variadic { Some(self.read.list(1)?) } else { None };
        let arguments = self.read.list(1)?;
        let target = if is_yieldable { Some(self.read.immediate(4)? as usize) } else { None };
        let results = self.read.list(1)?;
        let (kinds, tuple_counts) = match sizes {
            Some(sizes) => expand(convention, &sizes, arguments.len())?,
            None => (convention.fixed_arguments()?, Vec::new()),
        };
        let call = Instruction::Call(Box::new(Call {
            callee,
            arguments: self.read.check_all("arguments", &arguments, &kinds)?,
            tuple_counts,
            results: self.read.check_all("results", &results, &convention.results)?,
        }));
        let Some(target) = target else { return Ok(call) };
        self.code.push(call);
        Ok(jump(Edge { target, ..Edge::default() }))
    }
}

fn jump(edge: Edge) -> Instruction {
    Instruction::Branch { index: None, edges: [edge].into() }
}

/// The kinds of a variadic call's `given` arguments, and how many tuples each variadic argument has.
fn expand(convention: &Convention, sizes: &[u16], given: usize) -> Result<(Vec<Kind>, Vec<usize>)> {
    let declared = convention.arguments.len();
    ensure!(sizes.len() == declared, InvalidArgument, "the call has {} sizes for {declared} arguments", sizes.len());
    let (mut kinds, mut tuple_counts) = (Vec::new(), Vec::new());
    for (argument, &size) in convention.arguments.iter().zip(sizes) {
        match argument {
            Argument::One(kind) => kinds.push(*kind),
            Argument::Variadic(tuple) => {
                let (count, length) = (usize::from(size), usize::from(size) * tuple.len());
                ensure!(
                    kinds.len() + length <= given,
                    InvalidArgument,
                    "{count} tuples do not fit in {given} arguments"
                );
                kinds.extend(tuple.iter().cycle().take(length));
                tuple_counts.push(count);
            }
        }
    }
    Ok((kinds, tuple_counts))
}
