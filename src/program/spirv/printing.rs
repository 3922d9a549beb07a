//! Turns `debugPrintf` into records in a buffer, in the form that OpenCL's `printf` has: word 0 counts the words that
//! were asked for, and each record is a format's id and then its arguments.

use super::outline::{Instruction, SpirvView};
use super::patch::{Patch, free_bindings};
use super::words::{self, instruction};
use crate::base::Result;
use crate::program::{PrintFormat, ScalarKind, Slot};
use naga::FastHashMap;
use rspirv::spirv::{Decoration, MemoryModel, Op, Scope, StorageClass};
use std::collections::BTreeMap;

pub const BUFFER_BYTES: u32 = 1 << 20;
/// SPIR-V's limit on a function's parameters.
const MAX_RECORD_WORDS: usize = 255;

pub struct Printing {
    pub words: Vec<u32>,
    pub slot: Slot,
    pub formats: BTreeMap<u32, PrintFormat>,
}

struct Lowering<'a> {
    patch: Patch<'a>,
    formats: BTreeMap<u32, PrintFormat>,
    uint: u32,
    buffer: u32,
    /// The type of a pointer to one of the buffer's words.
    pointer: u32,
    /// The function that appends a record, by its length.
    appenders: FastHashMap<usize, u32>,
}

/// None if the module does not print.
pub fn lower(code: SpirvView) -> Result<Option<Printing>> {
    let globals = (0..code.outline.globals_end).map(|position| code.at(position));
    let imports = globals.take_while(|it| it.op != Op::MemoryModel).filter(|it| it.op == Op::ExtInstImport);
    let sets = imports.filter(|it| words::string(it.words_from(2)) == "NonSemantic.DebugPrintf");
    let sets: Vec<_> = sets.map(|it| it.result).collect();
    if sets.is_empty() {
        return Ok(None);
    }
    let slot = Slot { set: 0, binding: free_bindings(code).get(&0).copied().unwrap_or(0) };
    let mut lowering = Lowering::new(Patch::new(code), slot);
    for position in code.function_positions() {
        let call = code.at(position);
        if call.op == Op::ExtInst && sets.contains(&call.word(3)) {
            let body = lowering.print(call)?;
            lowering.patch.replaced.insert(position, body);
        }
    }
    Ok(Some(Printing { words: lowering.patch.finish(), slot, formats: lowering.formats }))
}

impl<'a> Lowering<'a> {
    fn new(mut patch: Patch<'a>, slot: Slot) -> Self {
        let (class, block) = match words::version(patch.code.words) {
            (1, ..3) => (StorageClass::Uniform as u32, Decoration::BufferBlock),
            _ => (StorageClass::StorageBuffer as u32, Decoration::Block),
        };
        let uint = patch.ty(Op::TypeInt, &[32, 0]);
        let records = patch.ty(Op::TypeRuntimeArray, &[uint]);
        let structure = patch.ty(Op::TypeStruct, &[uint, records]);
        let [whole, pointer] = [structure, uint].map(|ty| patch.ty(Op::TypePointer, &[class, ty]));
        let buffer = patch.global(Op::Variable, whole, class);
        patch.decorate(records, Decoration::ArrayStride, &[4]);
        patch.decorate(structure, block, &[]);
        for member in 0..2 {
            let offset = [structure, member, Decoration::Offset as u32, 4 * member];
            patch.annotations.extend(instruction(Op::MemberDecorate, &offset));
        }
        patch.decorate(buffer, Decoration::DescriptorSet, &[slot.set]);
        patch.decorate(buffer, Decoration::Binding, &[slot.binding]);
        patch.change_interfaces(|variables| variables.push(buffer));
        Self { patch, formats: BTreeMap::new(), uint, buffer, pointer, appenders: FastHashMap::default() }
    }

    fn constant(&mut self, value: u32) -> u32 {
        self.patch.global(Op::Constant, self.uint, value)
    }

    /// Gives a constant with the format's id.
    fn add_format(&mut self, text: String, argument_sizes: Vec<u32>) -> u32 {
        let id = self.formats.len() as u32;
        self.formats.insert(id, PrintFormat { text, argument_sizes });
        self.constant(id)
    }

    fn string(&self, id: u32) -> Option<String> {
        self.patch.code.definition(id).filter(|it| it.op == Op::String).map(|it| words::string(it.words_from(2)))
    }

    fn print(&mut self, call: Instruction) -> Result<Vec<u32>> {
        let Some(text) = self.string(call.word(5)) else { fail!(InvalidArgument, "a debugPrintf has no format") };
        let (mut body, mut record, mut sizes) = (Vec::new(), vec![0], Vec::new());
        for (index, &argument) in call.words_from(6).iter().enumerate() {
            let Some(words) = self.argument(&mut body, argument) else {
                fail!(Unimplemented, "value {index} of debugPrintf({text:?}) is not a scalar or a vector")
            };
            sizes.push(4 * words.len() as u32);
            record.extend(words);
        }
        ensure!(
            record.len() <= MAX_RECORD_WORDS,
            OutOfRange,
            "debugPrintf({text:?}) prints {} words; the limit is {MAX_RECORD_WORDS}",
            record.len()
        );
        // Each call is a message of its own, and `%ul` is its name for `%lu`.
        record[0] =
            self.add_format(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text).replace("%ul", "%lu")), sizes);
        let head = [call.result_type, call.result, self.appender(record.len())];
        body.extend(instruction(Op::FunctionCall, &[&head[..], &record].concat()));
        Ok(body)
    }

    /// A value as 32-bit words. Smaller numbers are widened.
    fn argument(&mut self, body: &mut Vec<u32>, value: u32) -> Option<Vec<u32>> {
        if let Some(text) = self.string(value) {
            return Some(vec![self.add_format(text, Vec::new())]);
        }
        let ty = self.patch.code.type_of(value)?;
        let ((scalar, count), uint, mut words) = (self.patch.code.elements(ty)?, self.uint, Vec::new());
        for lane in 0..count {
            let (element, number) = match ty.op {
                Op::TypeVector => {
                    (ty.word(2), self.patch.value(body, Op::CompositeExtract, ty.word(2), &[value, lane]))
                }
                _ => (ty.result, value),
            };
            match (scalar.kind, scalar.bytes) {
                _ if element == uint => words.push(number),
                (ScalarKind::Bool, _) => {
                    let choices = [number, self.constant(1), self.constant(0)];
                    words.push(self.patch.value(body, Op::Select, uint, &choices));
                }
                (_, 4) => words.push(self.patch.value(body, Op::Bitcast, uint, &[number])),
                (_, 8) => {
                    let pair = self.patch.ty(Op::TypeVector, &[uint, 2]);
                    let halves = self.patch.value(body, Op::Bitcast, pair, &[number]);
                    words
                        .extend([0, 1].map(|half| self.patch.value(body, Op::CompositeExtract, uint, &[halves, half])));
                }
                (ScalarKind::Float, _) => {
                    let float = self.patch.ty(Op::TypeFloat, &[32]);
                    let wide = self.patch.value(body, Op::FConvert, float, &[number]);
                    words.push(self.patch.value(body, Op::Bitcast, uint, &[wide]));
                }
                (ScalarKind::Signed, _) => words.push(self.patch.value(body, Op::SConvert, uint, &[number])),
                (ScalarKind::Unsigned, _) => words.push(self.patch.value(body, Op::UConvert, uint, &[number])),
            }
        }
        Some(words)
    }

    /// The function that claims room for `length` words, and writes them if they fit.
    fn appender(&mut self, length: usize) -> u32 {
        if let Some(&known) = self.appenders.get(&length) {
            return known;
        }
        let (code, uint, capacity) = (self.patch.code, self.uint, BUFFER_BYTES / 4);
        let mut preamble = code.outline.preamble.iter().map(|&position| code.at(position));
        let is_vulkan_model = preamble.any(|it| it.op == Op::MemoryModel && it.word(2) == MemoryModel::Vulkan as u32);
        let scope = if is_vulkan_model { Scope::QueueFamily } else { Scope::Device } as u32;
        let [zero, one, scope, wanted, full, room] =
            [0, 1, scope, length as u32, capacity, capacity - length as u32].map(|value| self.constant(value));
        let (patch, body) = (&mut self.patch, &mut Vec::new());
        let [void, boolean] = [Op::TypeVoid, Op::TypeBool].map(|op| patch.ty(op, &[]));
        let signature = patch.ty(Op::TypeFunction, &[vec![void], vec![uint; length]].concat());
        let [start, write, end] = [(); 3].map(|()| patch.id());
        let function = patch.value(body, Op::Function, void, &[0, signature]);
        let record: Vec<_> = (0..length).map(|_| patch.value(body, Op::FunctionParameter, uint, &[])).collect();
        body.extend(instruction(Op::Label, &[start]));
        let counter = patch.value(body, Op::AccessChain, self.pointer, &[self.buffer, zero]);
        // A full buffer's count stops growing, so that it never wraps round.
        let before = patch.value(body, Op::AtomicLoad, uint, &[counter, scope, zero]);
        let is_open = patch.value(body, Op::ULessThan, boolean, &[before, full]);
        let claimed = patch.value(body, Op::Select, uint, &[is_open, wanted, zero]);
        let mut index = patch.value(body, Op::AtomicIAdd, uint, &[counter, scope, zero, claimed]);
        let fits = patch.value(body, Op::ULessThan, boolean, &[index, room]);
        body.extend(instruction(Op::SelectionMerge, &[end, 0]));
        body.extend(instruction(Op::BranchConditional, &[fits, write, end]));
        body.extend(instruction(Op::Label, &[write]));
        for word in record {
            let target = patch.value(body, Op::AccessChain, self.pointer, &[self.buffer, one, index]);
            body.extend(instruction(Op::Store, &[target, word]));
            index = patch.value(body, Op::IAdd, uint, &[index, one]);
        }
        for (op, operands) in [(Op::Branch, &[end][..]), (Op::Label, &[end]), (Op::Return, &[]), (Op::FunctionEnd, &[])]
        {
            body.extend(instruction(op, operands));
        }
        patch.functions.append(body);
        self.appenders.insert(length, function);
        function
    }
}
