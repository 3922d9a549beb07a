//! Adds the barriers that IREE leaves out of some fused kernels.
//!
//! Where it fuses a product with an operation over other dimensions, as in GPT-2's attention, one invocation
//! writes workgroup memory and another reads it, with no barrier in the kernel. The result is then right only for
//! inputs that fit in one subgroup. A barrier that every invocation reaches does no harm, so in such a kernel one
//! is put after each use of that memory, at the first place where the invocations have come together again.

use super::words;
use naga::{FastHashMap, FastHashSet};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Block, Builder, Instruction, Operand};
use rspirv::spirv::{BuiltIn, MemorySemantics, Op, Scope, StorageClass, Word};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Each takes what differs between invocations once more round the kernel's loops.
const MAX_PASSES: usize = 16;

/// What a module's globals tell.
#[derive(Default)]
struct Globals {
    constants: FastHashMap<Word, u32>,
    workgroup_variables: FastHashSet<Word>,
    /// Variables whose contents may differ between the invocations of a workgroup.
    varying: FastHashSet<Word>,
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

fn code(blocks: &[Block]) -> impl Iterator<Item = &Instruction> {
    blocks.iter().flat_map(|block| &block.instructions)
}

/// Whether a module is IREE's, and has workgroup memory.
pub fn may_lack_barriers(module: &[u32]) -> bool {
    let is_shared =
        |it: &[u32]| words::opcode(it) == Some(Op::Variable) && it.get(3) == Some(&(StorageClass::Workgroup as u32));
    words::is_from_mlir(module) && words::instructions(module).any(is_shared)
}

/// `words` have been validated.
pub fn add_missing_barriers(words: Vec<u32>) -> Vec<u32> {
    let Ok(mut module) = dr::load_words(&words) else { return words };
    let globals = Globals::of(&module);
    let kernels: FastHashSet<_> = module.entry_points.iter().filter_map(|it| ids(it).next()).collect();
    let find = |function: &dr::Function| {
        let has_no_barrier =
            code(&function.blocks).all(|it| !matches!(it.class.opcode, Op::ControlBarrier | Op::FunctionCall));
        (has_no_barrier && kernels.contains(&function.def_id()?)).then(|| barrier_places(&function.blocks, &globals))?
    };
    let places: Vec<_> = module.functions.iter().map(|function| find(function).unwrap_or_default()).collect();
    if places.iter().all(Vec::is_empty) {
        return words;
    }
    log!(Info, "added the barriers that this SPIR-V lacks around its workgroup memory");
    let mut builder = Builder::new_from_module(module);
    let (word, semantics) =
        (builder.type_int(32, 0), MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY);
    let [scope, semantics] =
        [Scope::Workgroup as u32, semantics.bits()].map(|value| builder.constant_bit32(word, value));
    let operands = vec![Operand::IdScope(scope), Operand::IdScope(scope), Operand::IdMemorySemantics(semantics)];
    module = builder.module();
    for (function, places) in module.functions.iter_mut().zip(places) {
        for &(block, position) in places.iter().rev() {
            let barrier = Instruction::new(Op::ControlBarrier, None, None, operands.clone());
            function.blocks[block].instructions.insert(position, barrier);
        }
    }
    module.assemble()
}

impl Globals {
    fn of(module: &dr::Module) -> Self {
        let is_common = |it: &&Instruction| {
            matches!(it.operands.last(), Some(Operand::BuiltIn(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups)))
        };
        let common: FastHashSet<_> = module.annotations.iter().filter(is_common).flat_map(ids).collect();
        let mut this = Self::default();
        for (id, global) in module.types_global_values.iter().filter_map(|it| Some((it.result_id?, it))) {
            match (global.class.opcode, global.operands.first()) {
                (Op::Constant, Some(&Operand::LiteralBit32(value))) => this.constants.extend([(id, value)]),
                (Op::Variable, Some(&Operand::StorageClass(class))) => {
                    this.workgroup_variables.extend((class == StorageClass::Workgroup).then_some(id));
                    this.varying.extend((class != StorageClass::PushConstant && !common.contains(&id)).then_some(id));
                }
                _ => {}
            }
        }
        this
    }
}

/// Each is a block's index and a position in it, in order. None if the kernel's control flow is too hard to follow.
fn barrier_places(blocks: &[Block], globals: &Globals) -> Option<Vec<(usize, usize)>> {
    let shared = Some(shared_pointers(blocks, globals)).filter(|pointers| !pointers.is_empty())?;
    let rejoins = divergent_blocks(blocks, globals)?;
    let mut places = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        for (position, _) in
            block.instructions.iter().enumerate().filter(|(_, it)| ids(it).any(|id| shared.contains(&id)))
        {
            places.push(rejoins.get(&index).map_or((index, position + 1), |&rejoin| {
                (rejoin, blocks[rejoin].instructions.iter().take_while(|it| it.class.opcode == Op::Phi).count())
            }));
        }
    }
    places.sort_unstable();
    places.dedup();
    Some(places)
}

/// The pointers into each workgroup variable whose indices do not all depend on the invocation in the same way.
/// IREE also uses workgroup memory to give each invocation a column of its own, which needs no barrier.
fn shared_pointers(blocks: &[Block], globals: &Globals) -> FastHashSet<Word> {
    let hash = |parts: &[u32]| BuildHasherDefault::<DefaultHasher>::default().hash_one(parts) as u32;
    // The part of a value that depends on the invocation, with a hash standing for each term that is not linear.
    let mut terms: FastHashMap<Word, u32> = globals.varying.iter().map(|&id| (id, hash(&[id]))).collect();
    let mut uses = FastHashMap::<Word, Vec<(Word, u32)>>::default();
    for (result, instruction) in code(blocks).filter_map(|it| Some((it.result_id?, it))) {
        let operands: Vec<_> = ids(instruction).collect();
        let term = |id: &Word| terms.get(id).copied().unwrap_or(0);
        let found = match (instruction.class.opcode, &operands[..]) {
            (Op::Phi, _) => operands.iter().map(term).max().unwrap_or(0),
            (Op::IAdd, [a, b]) => term(a).wrapping_add(term(b)),
            (Op::IMul, [a, b] | [b, a]) if globals.constants.contains_key(b) => {
                term(a).wrapping_mul(globals.constants[b])
            }
            _ if operands.iter().all(|id| term(id) == 0) => 0,
            (op, _) => {
                let part = |it: &Operand| match it.id_ref_any() {
                    Some(id) => globals.constants.get(&id).copied().unwrap_or(term(&id)),
                    None => it.assemble()[0],
                };
                hash(&instruction.operands.iter().map(part).chain([op as u32]).collect::<Vec<_>>())
            }
        };
        if instruction.class.opcode == Op::AccessChain && globals.workgroup_variables.contains(&operands[0]) {
            let indices: Vec<_> = operands[1..].iter().map(term).collect();
            uses.entry(operands[0]).or_default().push((result, hash(&indices)));
        }
        terms.insert(result, found);
    }
    let is_shared = |uses: &Vec<(Word, u32)>| uses.iter().any(|other| other.1 != uses[0].1);
    uses.into_values().filter(is_shared).flatten().map(|(pointer, _)| pointer).collect()
}

/// The blocks that only some invocations may reach, each with the block where all come together again.
fn divergent_blocks(blocks: &[Block], globals: &Globals) -> Option<FastHashMap<usize, usize>> {
    let indices: FastHashMap<_, _> =
        blocks.iter().enumerate().filter_map(|(at, it)| Some((it.label_id()?, at))).collect();
    let successors =
        |block: usize| blocks[block].instructions.last().into_iter().flat_map(ids).filter_map(|id| indices.get(&id));
    let mut varying = globals.varying.clone();
    for _ in 0..MAX_PASSES {
        let (known, mut rejoins, mut joins) = (varying.len(), FastHashMap::default(), FastHashSet::default());
        for (index, block) in blocks.iter().enumerate() {
            let is_divergent = rejoins.contains_key(&index);
            if !is_divergent && ids(block.instructions.last()?).any(|id| varying.contains(&id)) {
                let is_merge = |it: &&Instruction| matches!(it.class.opcode, Op::LoopMerge | Op::SelectionMerge);
                let rejoin = *indices.get(&ids(block.instructions.iter().rev().nth(1).filter(is_merge)?).next()?)?;
                let mut pending: Vec<_> = successors(index).copied().collect();
                while let Some(next) = pending.pop() {
                    if next != rejoin && rejoins.insert(next, rejoin).is_none() {
                        // A break or a return leads to the function's end without passing `rejoin`.
                        successors(next).next()?;
                        pending.extend(successors(next));
                    }
                }
                joins.insert(rejoin);
            }
            for (result, instruction) in block.instructions.iter().filter_map(|it| Some((it.result_id?, it))) {
                let op = instruction.class.opcode;
                let depends_on_path = rejoins.contains_key(&index) || (op == Op::Phi && joins.contains(&index));
                // A variable or a subgroup operation can differ though its operands do not.
                let is_source =
                    op == Op::Variable || instruction.operands.iter().any(|it| matches!(it, Operand::IdScope(_)));
                if depends_on_path || is_source || ids(instruction).any(|id| varying.contains(&id)) {
                    varying.insert(result);
                }
            }
        }
        if varying.len() == known {
            return joins.iter().all(|join| !rejoins.contains_key(join)).then_some(rejoins);
        }
    }
    None
}
