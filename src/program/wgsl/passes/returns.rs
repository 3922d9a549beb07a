//! naga ends a function with a `return` that has no value, even where the end cannot be reached, as after a loop that
//! only a `return` leaves. It then refuses that statement. Here it is given a value, which nothing ever receives.

use crate::program::wgsl::walk;
use naga::{Block, Expression, Handle, Span, Statement};

/// The ways in which a statement can end, other than by returning.
#[derive(Clone, Copy, Default)]
struct Endings {
    goes_on: bool,
    breaks: bool,
    continues: bool,
}

impl Endings {
    fn or(self, other: Self) -> Self {
        Self {
            goes_on: self.goes_on | other.goes_on,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
        }
    }
}

pub fn run(ir: &mut naga::Module) {
    for function in walk::functions_mut(ir) {
        let Some(result) = &function.result else { continue };
        if walk::statements(function).any(|statement| matches!(statement, Statement::Return { value: None })) {
            let zero = function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
            visit(&mut function.body, true, zero);
        }
    }
}

fn visit(block: &mut Block, is_reached: bool, zero: Handle<Expression>) -> Endings {
    let mut all = Endings { goes_on: is_reached, ..Endings::default() };
    for statement in block.iter_mut() {
        let (is_reached, none) = (std::mem::take(&mut all.goes_on), Endings::default());
        all = all.or(match statement {
            Statement::Return { value } => {
                *value = value.or((!is_reached).then_some(zero));
                none
            }
            Statement::Break => Endings { breaks: is_reached, ..none },
            Statement::Continue => Endings { continues: is_reached, ..none },
            Statement::Block(inner) => visit(inner, is_reached, zero),
            Statement::If { accept, reject, .. } => visit(accept, is_reached, zero).or(visit(reject, is_reached, zero)),
            Statement::Switch { cases, .. } => {
                let mut endings = none;
                for case in cases {
                    let inner = visit(&mut case.body, is_reached, zero);
                    let goes_on = inner.breaks || (inner.goes_on && !case.fall_through);
                    endings = endings.or(Endings { goes_on, breaks: false, ..inner });
                }
                endings
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = visit(body, is_reached, zero);
                Endings { goes_on: inner.breaks || (break_if.is_some() && (inner.goes_on || inner.continues)), ..none }
            }
            _ => Endings { goes_on: is_reached, ..none },
        });
    }
    all
}
