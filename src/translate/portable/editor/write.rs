//! Putting a rewritten kernel together again.

use super::{Editor, Fields, ids};
use naga::FastHashSet;
use rspirv::binary::Assemble;
use rspirv::dr::Operand::{IdRef, LiteralBit32, LiteralString};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

/// Layouts are left out: every buffer now has the one that naga assumes.
const DECORATIONS: [Decoration; 5] = {
    use Decoration::*;
    [DescriptorSet, Binding, BuiltIn, NonReadable, NonWritable]
};

impl Editor {
    pub fn write(&self, symbol: &str, workgroup_size: [u32; 3]) -> Vec<u32> {
        let globals = self.live_globals();
        let variables = || globals.iter().filter(|global| global.op() == Op::Variable).map(|variable| variable.id());
        let mut words = ModuleHeader::new(self.bound).assemble();
        let mut put = |op, id, operands| Instruction::new(op, None, id, operands).assemble_into(&mut words);
        put(Op::ExtInstImport, Some(self.glsl), vec![LiteralString("GLSL.std.450".into())]);
        let inputs: Vec<_> = variables().filter(|&id| self.class_of(id) == Some(StorageClass::Input)).collect();
        let entry = vec![ExecutionModel::GLCompute.into(), IdRef(self.entry), LiteralString(symbol.into())];
        put(Op::EntryPoint, None, [entry, ids(&inputs)].concat());
        let mode = [IdRef(self.entry), ExecutionMode::LocalSize.into()];
        put(Op::ExecutionMode, None, [&mode[..], &workgroup_size.map(LiteralBit32)].concat());
        let functions = self.code.iter().filter(|it| it.op() == Op::Function).map(Fields::id);
        for id in variables().chain(functions) {
            if let Some(name) = self.names.get(&id).filter(|name| !name.is_empty() && name.len() <= 256) {
                put(Op::Name, None, vec![IdRef(id), LiteralString(name.clone())]);
            }
        }
        for (id, kind) in variables().flat_map(|id| DECORATIONS.map(|kind| (id, kind))) {
            if let Some(value) = self.decoration(id, None, kind) {
                let mut operands = vec![IdRef(id), kind.into()];
                let is_flag = matches!(kind, Decoration::NonReadable | Decoration::NonWritable);
                operands.extend((!is_flag).then_some(LiteralBit32(value)));
                put(Op::Decorate, None, operands);
            }
        }
        globals.iter().copied().chain(&self.code).for_each(|instruction| instruction.assemble_into(&mut words));
        words
    }

    /// Passes leave behind what they replace, which naga would refuse even unused.
    pub fn live_globals(&self) -> Vec<&Instruction> {
        fn references(instruction: &Instruction) -> impl Iterator<Item = Word> {
            instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
        }
        let mut live: FastHashSet<Word> = self.code.iter().flat_map(references).collect();
        let mut kept = Vec::new();
        for global in self.globals.iter().rev() {
            if live.contains(&global.id()) {
                live.extend(references(global));
                kept.push(global);
            }
        }
        kept.reverse();
        kept
    }
}
