//! Changes to a module that leave the rest of its words as they are.

use super::outline::SpirvView;
use super::words::{self, HEADER_WORDS, instruction};
use naga::FastHashMap;
use rspirv::binary::Assemble;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op};

/// A module, and what is to be added to it and replaced in it.
pub struct Patch<'a> {
    pub code: SpirvView<'a>,
    bound: u32,
    names: Vec<u32>,
    pub annotations: Vec<u32>,
    globals: Vec<u32>,
    pub functions: Vec<u32>,
    /// What stands in place of the instruction at a position.
    pub replaced: FastHashMap<usize, Vec<u32>>,
    /// The id of each type that may be declared only once, by its opcode and operands.
    types: FastHashMap<(Op, Vec<u32>), u32>,
}

impl<'a> Patch<'a> {
    pub fn new(code: SpirvView<'a>) -> Self {
        let globals = (0..code.outline.globals_end).map(|position| code.at(position));
        let unique = globals.filter(|it| {
            matches!(
                it.op,
                Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeFunction
            )
        });
        Self {
            code,
            bound: code.words[3],
            names: Vec::new(),
            annotations: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            replaced: FastHashMap::default(),
            types: unique.map(|it| ((it.op, it.words_from(2).to_vec()), it.result)).collect(),
        }
    }

    pub fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    pub fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        *self.types.entry((op, operands.to_vec())).or_insert_with(|| {
            self.globals.extend(instruction(op, &[&[self.bound], operands].concat()));
            self.bound += 1;
            self.bound - 1
        })
    }

    /// Declares a constant or a variable.
    pub fn global(&mut self, op: Op, ty: u32, operand: u32) -> u32 {
        let id = self.id();
        self.globals.extend(instruction(op, &[ty, id, operand]));
        id
    }

    /// Appends an instruction that has a result to `body`.
    pub fn value(&mut self, body: &mut Vec<u32>, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        body.extend(instruction(op, &[&[ty, id], operands].concat()));
        id
    }

    pub fn name(&mut self, id: u32, name: &str) {
        self.names.extend(instruction(Op::Name, &[vec![id], Operand::from(name).assemble()].concat()));
    }

    pub fn decorate(&mut self, id: u32, decoration: Decoration, operands: &[u32]) {
        self.annotations.extend(instruction(Op::Decorate, &[&[id, decoration as u32], operands].concat()));
    }

    /// Has `change` edit each entry point's list of variables, which has its resources from SPIR-V 1.4.
    pub fn change_interfaces(&mut self, change: impl Fn(&mut Vec<u32>)) {
        let code = self.code;
        let positions = (0..code.outline.globals_end).filter(|_| words::version(code.words) >= (1, 4));
        for (position, entry) in positions.map(|at| (at, code.at(at))).filter(|(_, it)| it.op == Op::EntryPoint) {
            let mut variables = entry.ids[1..].to_vec();
            let head = &entry.words[1..entry.words.len() - variables.len()];
            change(&mut variables);
            self.replaced.insert(position, instruction(Op::EntryPoint, &[head, &variables].concat()));
        }
    }

    pub fn finish(mut self) -> Vec<u32> {
        let mut module = self.code.words[..HEADER_WORDS].to_vec();
        module[3] = self.bound;
        for (position, original) in words::instructions(self.code.words).enumerate() {
            let op = self.code.at(position).op;
            if !is_before_annotations(op) {
                module.append(&mut self.names);
                if op != Op::ModuleProcessed {
                    module.append(&mut self.annotations);
                }
            }
            if position == self.code.outline.globals_end {
                module.append(&mut self.globals);
            }
            module.extend(self.replaced.get(&position).map_or(original, Vec::as_slice));
        }
        module.append(&mut self.functions);
        module
    }
}

fn is_before_annotations(op: Op) -> bool {
    use Op::*;
    matches!(op, Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId)
        || matches!(op, String | SourceExtension | Source | SourceContinued | Name | MemberName)
}

/// One more than the highest binding of each set.
pub fn free_bindings(code: SpirvView) -> FastHashMap<u32, u32> {
    let mut free = FastHashMap::<u32, u32>::default();
    for slot in (0..code.outline.globals_end).filter_map(|position| code.slot(code.at(position).result)) {
        let next = free.entry(slot.set).or_default();
        *next = slot.binding.saturating_add(1).max(*next);
    }
    free
}
