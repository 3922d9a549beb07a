//! Keeps a sum in a register while a loop adds to it.
//!
//! IREE writes some convolutions as `c[i] += a[k] * b[k]`, with a load and a store of `c[i]` at every turn. Once
//! `read_only` has removed the hints, the driver must assume that each store changes `a` and `b`, so it waits for
//! one turn's loads before it starts the next's. This makes the change that the hints allowed: it loads `c[i]`
//! before the loop, and stores it afterwards if the loop assigned to it.

use naga::{FastHashMap, FastHashSet};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Block, Builder, Function, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, SelectionControl, StorageClass, Word};

/// In one kernel. Each takes a pass over its function.
const MAX_ACCUMULATORS: usize = 16;
/// Instructions in the computation of an accumulator's address.
const MAX_ADDRESS_STEPS: usize = 64;

/// An element of a buffer that is all that a loop writes, and is the same at every turn.
struct Accumulator {
    function: usize,
    /// Labels: the loop's blocks, the first of them, and the blocks just before and after it.
    blocks: FastHashSet<Word>,
    header: Word,
    before: Word,
    after: Word,
    pointer: Word,
    element_type: Word,
    /// The results in the loop that `pointer` is computed from.
    address: FastHashSet<Word>,
}

struct Analysis<'a> {
    /// With the label of each one's block, or 0 for a global.
    definitions: FastHashMap<Word, (&'a Instruction, Word)>,
    blocks: FastHashMap<Word, &'a Block>,
    read_only: FastHashSet<Word>,
}

fn id(instruction: &Instruction, operand: usize) -> Option<Word> {
    instruction.operands.get(operand)?.id_ref_any()
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

fn loop_merge(block: &Block) -> Option<&Instruction> {
    block.instructions.iter().rev().nth(1).filter(|it| it.class.opcode == Op::LoopMerge)
}

pub fn keep_in_registers(words: &mut Vec<u32>) {
    let Ok(module) = dr::load_words(&*words) else { return };
    let found = find(&module);
    if !found.is_empty() {
        let mut builder = Builder::new_from_module(module);
        found.iter().for_each(|accumulator| promote(&mut builder, accumulator));
        *words = builder.module().assemble();
    }
}

fn find(module: &dr::Module) -> Vec<Accumulator> {
    let has = |it: &Instruction, decoration| it.operands.contains(&Operand::Decoration(decoration));
    let orders_memory =
        |it| [Decoration::Aliased, Decoration::Coherent, Decoration::Volatile].map(|what| has(it, what));
    if module.annotations.iter().flat_map(orders_memory).any(|is_there| is_there) {
        return Vec::new();
    }
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let blocks: FastHashMap<_, _> = blocks.filter_map(|block| Some((block.label_id()?, block))).collect();
    let parameters = module.functions.iter().flat_map(|function| &function.parameters);
    let globals = module.types_global_values.iter().chain(parameters).map(|it| (it, 0));
    let locals = blocks.iter().flat_map(|(&label, block)| block.instructions.iter().map(move |it| (it, label)));
    let definitions = globals.chain(locals).filter_map(|it| Some((it.0.result_id?, it))).collect();
    let hints = module.annotations.iter().filter(|it| has(it, Decoration::NonWritable));
    let analysis = Analysis { definitions, blocks, read_only: hints.filter_map(|it| id(it, 0)).collect() };

    let mut found: Vec<Accumulator> = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        // An outer loop comes before those inside it.
        for header in function.blocks.iter().filter(|block| loop_merge(block).is_some()).filter_map(Block::label_id) {
            if found.len() < MAX_ACCUMULATORS && !found.iter().any(|outer| outer.blocks.contains(&header)) {
                found.extend(analysis.accumulator(index, header));
            }
        }
    }
    found
}

impl<'a> Analysis<'a> {
    fn definition(&self, id: Word) -> Option<&'a Instruction> {
        self.definitions.get(&id).map(|it| it.0)
    }

    fn successors(&self, label: Word) -> impl Iterator<Item = Word> {
        self.blocks[&label].instructions.last().into_iter().flat_map(ids).filter(|id| self.blocks.contains_key(id))
    }

    fn is_pointer(&self, value: Word) -> bool {
        let value_type = self.definition(value).and_then(|it| self.definition(it.result_type?));
        value_type.is_some_and(|it| it.class.opcode == Op::TypePointer)
    }

    /// The variable that a pointer is, or is one access chain away from.
    fn variable(&self, pointer: Word) -> Option<(Word, StorageClass)> {
        let chain = self.definition(pointer).filter(|it| it.class.opcode == Op::AccessChain);
        let variable = self.definition(chain.map_or(Some(pointer), |chain| id(chain, 0))?)?;
        match (variable.class.opcode, variable.operands.first()?) {
            (Op::Variable, &Operand::StorageClass(class)) => Some((variable.result_id?, class)),
            _ => None,
        }
    }

    fn is_never_written(&self, pointer: Word) -> bool {
        self.variable(pointer).is_some_and(|(variable, class)| {
            self.read_only.contains(&variable) || matches!(class, StorageClass::Input | StorageClass::PushConstant)
        })
    }

    /// A kernel may store narrower numbers without being allowed to hold them in variables.
    fn is_of_words(&self, element_type: Word) -> bool {
        self.definition(element_type).is_some_and(|it| match it.class.opcode {
            Op::TypeVector => id(it, 0).is_some_and(|component| self.is_of_words(component)),
            Op::TypeFloat | Op::TypeInt => it.operands[0] == Operand::LiteralBit32(32),
            _ => false,
        })
    }

    fn accumulator(&self, function: usize, header: Word) -> Option<Accumulator> {
        let after = id(loop_merge(self.blocks[&header])?, 0)?;
        let blocks = self.loop_blocks(header, after)?;
        // The counter's phi names the block that enters the loop.
        let phi = self.blocks[&header].instructions.first().filter(|it| it.class.opcode == Op::Phi)?;
        let entries: Vec<_> = ids(phi).skip(1).step_by(2).filter(|label| !blocks.contains(label)).collect();
        let [before] = entries[..] else { return None };
        self.blocks.get(&before)?.instructions.last().filter(|it| it.class.opcode == Op::Branch)?;

        let code = || blocks.iter().flat_map(|label| &self.blocks[label].instructions);
        let pointer = id(code().find(|it| it.class.opcode == Op::Store)?, 0)?;
        let element_type = code().find(|it| it.class.opcode == Op::Load && id(it, 0) == Some(pointer))?.result_type?;
        let is_harmless = |it: &Instruction| match (it.class.opcode, &it.operands[..]) {
            (Op::Load, &[Operand::IdRef(source)]) => source == pointer || self.is_never_written(source),
            (Op::Store, &[Operand::IdRef(target), _]) => target == pointer,
            (Op::AccessChain, _) => id(it, 0) != Some(pointer),
            (Op::Branch | Op::BranchConditional | Op::LoopMerge | Op::SelectionMerge, _) => true,
            (op, _) => op != Op::FunctionCall && it.result_id.is_some() && !ids(it).any(|id| self.is_pointer(id)),
        };
        let is_buffer = self.variable(pointer)?.1 == StorageClass::StorageBuffer;
        let address = self.address(pointer, &blocks)?;
        let is_safe = is_buffer && self.is_of_words(element_type) && code().all(is_harmless);
        is_safe.then_some(Accumulator { function, blocks, header, before, after, pointer, element_type, address })
    }

    /// None unless the header's test is the only way out.
    fn loop_blocks(&self, header: Word, after: Word) -> Option<FastHashSet<Word>> {
        self.successors(header).find(|&next| next == after)?;
        let (mut blocks, mut pending) = (FastHashSet::default(), vec![header]);
        while let Some(label) = pending.pop() {
            if label == after {
                return None;
            } else if blocks.insert(label) {
                pending.extend(self.successors(label).filter(|&next| label != header || next != after));
            }
        }
        Some(blocks)
    }

    /// What must move out of the loop for `pointer` to be known before it, or none if it changes from turn to turn.
    fn address(&self, pointer: Word, blocks: &FastHashSet<Word>) -> Option<FastHashSet<Word>> {
        let (mut address, mut pending) = (FastHashSet::default(), vec![pointer]);
        while let Some(value) = pending.pop() {
            let &(step, label) = self.definitions.get(&value)?;
            if blocks.contains(&label) && address.insert(value) {
                let is_pure = matches!(step.class.opcode, Op::AccessChain | Op::IAdd | Op::ISub | Op::IMul);
                if !is_pure || address.len() > MAX_ADDRESS_STEPS {
                    return None;
                }
                pending.extend(ids(step));
            }
        }
        Some(address)
    }
}

fn statement(op: Op, operands: &[Word]) -> Instruction {
    Instruction::new(op, None, None, operands.iter().copied().map(Operand::IdRef).collect())
}

fn load(value_type: Word, result: Word, pointer: Word) -> Instruction {
    Instruction::new(Op::Load, Some(value_type), Some(result), vec![Operand::IdRef(pointer)])
}

fn block(label: Word, instructions: Vec<Instruction>) -> Block {
    Block { label: Some(Instruction::new(Op::Label, None, Some(label), Vec::new())), instructions }
}

fn position(function: &Function, label: Word) -> usize {
    function.blocks.iter().position(|block| block.label_id() == Some(label)).unwrap_or_default()
}

fn replace(instructions: &mut [Instruction], old: Word, new: Word) {
    let ids = instructions.iter_mut().flat_map(|it| &mut it.operands).filter_map(Operand::id_ref_any_mut);
    ids.filter(|id| **id == old).for_each(|id| *id = new);
}

/// The first load happens even if the loop would never reach the element. Robust buffer access makes that safe.
fn promote(builder: &mut Builder, accumulator: &Accumulator) {
    let Accumulator { header, before, after, pointer, element_type, .. } = *accumulator;
    let bool_type = builder.type_bool();
    let (yes, no) = (builder.constant_true(bool_type), builder.constant_false(bool_type));
    let variables = [element_type, bool_type].map(|held| {
        let pointer_type = builder.type_pointer(None, StorageClass::Function, held);
        let class = vec![Operand::StorageClass(StorageClass::Function)];
        Instruction::new(Op::Variable, Some(pointer_type), Some(builder.id()), class)
    });
    let [sum, assigned] = variables.each_ref().map(|it| it.result_id.unwrap_or_default());
    let [first, last, was_assigned, exit, write_back, rejoin] = [(); 6].map(|()| builder.id());
    let function = &mut builder.module_mut().functions[accumulator.function];

    let mut prologue = Vec::new();
    let is_inside = |block: &&mut Block| block.label_id().is_some_and(|label| accumulator.blocks.contains(&label));
    for block in function.blocks.iter_mut().filter(is_inside) {
        for instruction in std::mem::take(&mut block.instructions) {
            if instruction.result_id.is_some_and(|id| accumulator.address.contains(&id)) {
                prologue.push(instruction);
                continue;
            } else if instruction.class.opcode == Op::Store {
                block.instructions.push(statement(Op::Store, &[assigned, yes]));
            }
            block.instructions.push(instruction);
        }
        replace(&mut block.instructions, pointer, sum);
        replace(&mut block.instructions, after, exit);
    }
    prologue.push(load(element_type, first, pointer));
    prologue.extend([statement(Op::Store, &[sum, first]), statement(Op::Store, &[assigned, no])]);
    let (before, after_position) = (position(function, before), position(function, after));
    let end =
        function.blocks[before].instructions.len() - 1 - usize::from(loop_merge(&function.blocks[before]).is_some());
    function.blocks[before].instructions.splice(end..end, prologue);
    function.blocks[0].instructions.splice(..0, variables);

    replace(&mut function.blocks[after_position].instructions, header, rejoin);
    let mut merge = statement(Op::SelectionMerge, &[rejoin]);
    merge.operands.push(Operand::SelectionControl(SelectionControl::NONE));
    let test = statement(Op::BranchConditional, &[was_assigned, write_back, rejoin]);
    let store = statement(Op::Store, &[pointer, last]);
    let epilogue = [
        block(exit, vec![load(bool_type, was_assigned, assigned), merge, test]),
        block(write_back, vec![load(element_type, last, sum), store, statement(Op::Branch, &[rejoin])]),
        block(rejoin, vec![statement(Op::Branch, &[after])]),
    ];
    function.blocks.splice(after_position..after_position, epilogue);
}
