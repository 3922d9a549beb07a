//! Calls of functions that only MSL can define. naga sees an empty function, whose body is filled in afterwards.

use super::{Editor, Shape, ids};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{FunctionControl, Op, Word};

/// No name of the user's starts with this.
pub const PREFIX: &str = "halyard";

#[derive(Clone, Debug)]
pub struct Foreign {
    pub name: String,
    /// MSL, in which `$0`, `$1` and so on stand for the arguments.
    pub body: String,
    /// The version of MSL that it needs is 3 and this.
    pub minor_version: u8,
    id: Word,
    /// The result's type, and then the parameters'.
    types: Vec<Word>,
}

impl Editor {
    pub fn call_foreign(&mut self, body: &str, minor_version: u8, result: Option<Shape>, arguments: &[Word]) -> Word {
        let result = result.map_or(self.type_of(self.entry), |shape| self.ty(shape));
        let types: Vec<_> = [result].into_iter().chain(arguments.iter().map(|&it| self.type_of(it))).collect();
        let known = self.foreign.iter().find(|it| it.body == body && it.types == types).map(|it| it.id);
        let id = known.unwrap_or_else(|| {
            // naga would change a name that ends in a digit.
            let (id, name) = (self.fresh(), format!("{PREFIX}{}_function", self.foreign.len()));
            self.foreign.push(Foreign { name, body: body.into(), minor_version, id, types });
            id
        });
        self.emit(Op::FunctionCall, result, ids(&[&[id], arguments].concat()))
    }

    pub fn define_foreign(&mut self) {
        for Foreign { name, id, types, .. } in self.foreign.clone() {
            let signature = self.intern(Op::TypeFunction, None, ids(&types));
            let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
            self.code.push(Instruction::new(Op::Function, Some(types[0]), Some(id), operands));
            types[1..].iter().for_each(|&ty| _ = self.emit(Op::FunctionParameter, ty, Vec::new()));
            let start = self.fresh();
            self.label(start);
            if self.op_of(types[0]) == Op::TypeVoid {
                self.statement(Op::Return, &[]);
            } else {
                let zero = self.null(types[0]);
                self.statement(Op::ReturnValue, &[zero]);
            }
            self.statement(Op::FunctionEnd, &[]);
            self.names.insert(id, name);
        }
    }
}
