//! Appending instructions to the function that is being rewritten.

use super::{Editor, Glsl, Shape, ids};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, LoopControl, Op, SelectionControl, StorageClass, Word};

impl Editor {
    pub fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.fresh();
        self.types.insert(id, ty);
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// The same operation, with a result of another shape.
    pub fn emit_as(&mut self, instruction: &Instruction, shape: Shape) -> Word {
        let ty = self.ty(shape);
        self.emit(instruction.class.opcode, ty, instruction.operands.clone())
    }

    pub fn statement(&mut self, op: Op, operands: &[Word]) {
        self.code.push(Instruction::new(op, None, None, ids(operands)));
    }

    pub fn op(&mut self, op: Op, shape: Shape, operands: &[Word]) -> Word {
        let ty = self.ty(shape);
        self.emit(op, ty, ids(operands))
    }

    /// An operation whose result is shaped like its first operand.
    pub fn binary(&mut self, op: Op, left: Word, right: Word) -> Word {
        self.op(op, self.shape_of(left), &[left, right])
    }

    /// As [`binary`](Self::binary), with a constant on the right.
    pub fn with(&mut self, op: Op, left: Word, right: u64) -> Word {
        let right = self.constant(self.shape_of(left), right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, op: Op, left: Word, right: Word) -> Word {
        self.op(op, self.shape_of(left).bools(), &[left, right])
    }

    pub fn compare_with(&mut self, op: Op, left: Word, right: u64) -> Word {
        let right = self.constant(self.shape_of(left), right);
        self.compare(op, left, right)
    }

    pub fn not(&mut self, condition: Word) -> Word {
        self.op(Op::LogicalNot, self.shape_of(condition), &[condition])
    }

    pub fn select(&mut self, condition: Word, yes: Word, no: Word) -> Word {
        self.emit(Op::Select, self.type_of(yes), ids(&[condition, yes, no]))
    }

    /// 1 where the condition holds, and otherwise 0.
    pub fn count(&mut self, condition: Word, shape: Shape) -> Word {
        let (one, zero) = (self.constant(shape, 1), self.constant(shape, 0));
        self.select(condition, one, zero)
    }

    /// Applies a conversion or a bit cast, unless the value has that shape already.
    pub fn convert(&mut self, op: Op, value: Word, shape: Shape) -> Word {
        match self.number(value) {
            _ if self.shape_of(value) == shape => value,
            Some(bits) if matches!(op, Op::UConvert | Op::Bitcast) && shape.lanes == 1 => self.constant(shape, bits),
            _ => self.op(op, shape, &[value]),
        }
    }

    pub fn in_words(&mut self, value: Word) -> Word {
        self.convert(Op::UConvert, value, self.shape_of(value).words())
    }

    pub fn math(&mut self, function: Glsl, shape: Shape, arguments: &[Word]) -> Word {
        let mut operands = vec![Operand::IdRef(self.glsl), Operand::LiteralExtInstInteger(function as u32)];
        operands.extend(ids(arguments));
        let ty = self.ty(shape);
        self.emit(Op::ExtInst, ty, operands)
    }

    pub fn extract(&mut self, composite: Word, index: u32) -> Word {
        let ty = self.part_type(self.type_of(composite), index);
        self.emit(Op::CompositeExtract, ty, vec![Operand::IdRef(composite), Operand::LiteralBit32(index)])
    }

    /// A vector's components, or a scalar itself.
    pub fn split(&mut self, value: Word) -> Vec<Word> {
        match self.shape_of(value).lanes {
            1 => vec![value],
            lanes => (0..lanes).map(|lane| self.extract(value, lane)).collect(),
        }
    }

    /// The opposite of [`split`](Self::split).
    pub fn join(&mut self, lanes: &[Word]) -> Word {
        match *lanes {
            [scalar] => scalar,
            _ => self.op(Op::CompositeConstruct, self.shape_of(lanes[0]).lanes(lanes.len() as u32), lanes),
        }
    }

    pub fn splat(&mut self, scalar: Word, lanes: u32) -> Word {
        self.join(&vec![scalar; lanes as usize])
    }

    /// Loads a built-in value of this many words, declaring it if the kernel has not.
    pub fn built_in(&mut self, which: BuiltIn, lanes: u32) -> Word {
        let variable = self.built_ins.get(&(which as u32)).copied().unwrap_or_else(|| {
            let (ty, id) = (self.ty(Shape::WORD.lanes(lanes)), self.fresh());
            let pointer = self.pointer_type(StorageClass::Input, ty);
            self.declare(Instruction::new(Op::Variable, Some(pointer), Some(id), vec![StorageClass::Input.into()]));
            self.decorations.insert((id, None, Decoration::BuiltIn), which as u32);
            self.built_ins.insert(which as u32, id);
            id
        });
        self.load(variable)
    }

    pub fn construct(&mut self, ty: Word, parts: &[Word]) -> Word {
        self.emit(Op::CompositeConstruct, ty, ids(parts))
    }

    /// Declares a variable of the current function, under an id from [`fresh`](Self::fresh).
    pub fn declare_local(&mut self, id: Word, ty: Word) {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        self.types.insert(id, pointer);
        self.locals.push(Instruction::new(Op::Variable, Some(pointer), Some(id), vec![StorageClass::Function.into()]));
    }

    pub fn local(&mut self, ty: Word) -> Word {
        let id = self.fresh();
        self.declare_local(id, ty);
        id
    }

    pub fn load(&mut self, pointer: Word) -> Word {
        self.emit(Op::Load, self.pointee(pointer), ids(&[pointer]))
    }

    pub fn store(&mut self, pointer: Word, value: Word) {
        self.statement(Op::Store, &[pointer, value]);
    }

    /// The same value, read back from a variable so that no compiler takes it for part of an expression.
    pub fn opaque(&mut self, value: Word) -> Word {
        let variable = self.local(self.type_of(value));
        self.store(variable, value);
        self.load(variable)
    }

    /// A relaxed atomic operation. naga reads neither the scope nor the semantics.
    pub fn atomic(&mut self, op: Op, pointer: Word, values: &[Word]) -> Word {
        let (device, relaxed) = (self.word(1), self.word(0));
        let mut operands = vec![Operand::IdRef(pointer), Operand::IdScope(device), Operand::IdMemorySemantics(relaxed)];
        operands.extend((op == Op::AtomicCompareExchange).then_some(Operand::IdMemorySemantics(relaxed)));
        operands.extend(ids(values));
        if op == Op::AtomicStore {
            self.code.push(Instruction::new(op, None, None, operands));
            return 0;
        }
        self.emit(op, self.pointee(pointer), operands)
    }

    pub fn label(&mut self, id: Word) {
        self.code.push(Instruction::new(Op::Label, None, Some(id), Vec::new()));
    }

    pub fn branch(&mut self, target: Word) {
        self.statement(Op::Branch, &[target]);
    }

    pub fn selection_merge(&mut self, merge: Word) {
        let operands = vec![Operand::IdRef(merge), SelectionControl::NONE.into()];
        self.code.push(Instruction::new(Op::SelectionMerge, None, None, operands));
    }

    /// Ends the block with a selection. Gives the labels of its two arms and its merge block.
    pub fn begin_if(&mut self, condition: Word) -> [Word; 3] {
        let [yes, no, merge] = [(); 3].map(|()| self.fresh());
        self.selection_merge(merge);
        self.statement(Op::BranchConditional, &[condition, yes, no]);
        [yes, no, merge]
    }

    /// Opens a loop's body. Gives the labels of its header, continue target and merge block.
    pub fn begin_loop(&mut self) -> [Word; 3] {
        let [header, body, next, merge] = [(); 4].map(|()| self.fresh());
        self.branch(header);
        self.label(header);
        let operands = vec![Operand::IdRef(merge), Operand::IdRef(next), LoopControl::NONE.into()];
        self.code.push(Instruction::new(Op::LoopMerge, None, None, operands));
        self.branch(body);
        self.label(body);
        [header, next, merge]
    }
}
