//! Taking one kernel out of a module, without what only describes it.

use super::{Editor, Fields};
use crate::base::Result;
use crate::program::spirv::{SpirvView, words};
use crate::program::{EntryPoint, Subgroups};
use naga::FastHashMap;
use rspirv::binary::{Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, Op, StorageClass, Word};

struct Instructions(Vec<Instruction>);

impl Consumer for Instructions {
    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.0.push(instruction);
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        self.initialize()
    }

    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        self.initialize()
    }
}

impl Editor {
    /// An `OpSpecConstantOp` becomes its operation, still among the globals, as rspirv cannot read all of them.
    pub fn read(code: SpirvView, kernel: &EntryPoint, is_for_metal: bool) -> Result<Self> {
        let entry = code.kernel(&kernel.symbol)?.function;
        let mut module = code.words[..words::HEADER_WORDS].to_vec();
        let mut this = Self { entry, is_for_metal, glsl: module[3], bound: module[3] + 1, ..Self::default() };
        for line in code.closure([entry]).into_iter().map(|position| code.at(position)) {
            match (line.op, line.words) {
                (Op::Name, [_, _, text @ ..]) if words::string(text).contains(super::FOREIGN_PREFIX) => {}
                (Op::Name, [_, target, text @ ..]) => drop(this.names.insert(*target, words::string(text))),
                (Op::String | Op::Line | Op::NoLine | Op::Nop | Op::MemberName, _) => {}
                (Op::SpecConstantOp, [first, ty, id, op, operands @ ..]) => {
                    module.extend([((first >> 16) - 1) << 16 | op & 0xFFFF, *ty, *id].iter().chain(operands));
                }
                _ => module.extend(line.words),
            }
        }
        let mut parsed = Instructions(Vec::new());
        rspirv::binary::parse_words(module, &mut parsed)
            .map_err(|cause| error!(InvalidArgument, "the SPIR-V cannot be parsed: {cause}"))?;
        let mut sets = FastHashMap::default();
        for instruction in parsed.0 {
            ensure!(instruction.id() < this.glsl, InvalidArgument, "%{} is past the id bound", instruction.id());
            this.file(instruction, &mut sets, kernel.subgroups != Subgroups::Unused)?;
        }
        Ok(this)
    }

    fn file(
        &mut self,
        mut instruction: Instruction,
        sets: &mut FastHashMap<Word, String>,
        uses_subgroups: bool,
    ) -> Result<()> {
        match (instruction.op(), &instruction.operands[..]) {
            (Op::ExtInstImport, [Operand::LiteralString(name)]) => drop(sets.insert(instruction.id(), name.clone())),
            (Op::ExecutionMode | Op::ExecutionModeId, [_, Operand::ExecutionMode(mode), ..]) => {
                use ExecutionMode::*;
                self.has_float_controls |= *mode == FPFastMathDefault;
                let known = match mode {
                    LocalSize | LocalSizeId | LocalSizeHint => true,
                    MaximallyReconvergesKHR | SubgroupUniformControlFlowKHR => !uses_subgroups,
                    // Metal's safe maths keeps those values.
                    SignedZeroInfNanPreserve | FPFastMathDefault => self.is_for_metal,
                    _ => false,
                };
                ensure!(known, Unimplemented, "the execution mode {mode:?} cannot be translated");
            }
            (Op::Decorate | Op::DecorateId | Op::DecorateString, [_, Operand::Decoration(kind), ..]) => {
                self.decorate(instruction.word(0), None, *kind, instruction.word(2))?;
            }
            (Op::MemberDecorate | Op::MemberDecorateString, [_, _, Operand::Decoration(kind), ..]) => {
                self.decorate(instruction.word(0), Some(instruction.word(1)), *kind, instruction.word(3))?;
            }
            (Op::ExtInst, _) => match sets.get(&instruction.word(0)).map_or("", String::as_str) {
                "GLSL.std.450" => {
                    instruction.operands[0] = Operand::IdRef(self.glsl);
                    self.append(instruction);
                }
                "SPV_AMD_shader_trinary_minmax" => {
                    self.trinary_set = Some(instruction.word(0));
                    self.append(instruction);
                }
                name if name.starts_with("NonSemantic.") => {}
                name => fail!(Unimplemented, "the instruction set {name} cannot be translated"),
            },
            (op, _) if op == Op::Function || !self.code.is_empty() => self.append(instruction),
            (Op::Variable, [Operand::StorageClass(StorageClass::Workgroup), _]) => {
                // Its initialiser can only be zeros, which whoever runs the translation provides.
                instruction.operands.truncate(1);
                self.declare(instruction);
            }
            (op, _) => {
                let built_in =
                    self.decoration(instruction.id(), None, Decoration::BuiltIn).filter(|_| op == Op::Variable);
                self.built_ins.extend(built_in.map(|which| (which, instruction.id())));
                self.declare(instruction);
            }
        }
        Ok(())
    }

    fn append(&mut self, instruction: Instruction) {
        self.types.extend(instruction.result_id.zip(instruction.result_type));
        self.code.push(instruction);
    }

    fn decorate(&mut self, target: Word, member: Option<u32>, kind: Decoration, value: u32) -> Result<()> {
        use Decoration::*;
        match kind {
            ArrayStride | Binding | Block | BufferBlock | BuiltIn | Coherent | DescriptorSet | FPFastMathMode
            | MatrixStride | NoContraction | Offset | RowMajor | SpecId | Volatile => {
                self.decorations.insert((target, member, kind), value);
            }
            // Promises and hints, what naga assumes anyway, and what `aliasing` looks at.
            Aliased | AliasedPointer | Alignment | ColMajor | CounterBuffer | Flat | Invariant | NoSignedWrap
            | NoUnsignedWrap | NonReadable | NonUniform | NonWritable | RelaxedPrecision | Restrict
            | RestrictPointer | Uniform | UniformId | UserSemantic | UserTypeGOOGLE => {}
            _ => fail!(Unimplemented, "the decoration {kind:?} cannot be translated"),
        }
        Ok(())
    }
}
