//! naga lacks `subgroupElect`, and takes a lane's number only as a `u32`.

use super::Names;
use crate::program::wgsl::syntax::*;

const TAKING_A_LANE: [&str; 6] = [
    "quadBroadcast",
    "subgroupBroadcast",
    "subgroupShuffle",
    "subgroupShuffleDown",
    "subgroupShuffleUp",
    "subgroupShuffleXor",
];

struct Calls<'a>(&'a Names);

pub fn run(unit: &mut TranslationUnit, names: &Names) {
    Calls(names).unit(unit);
}

impl Visitor for Calls<'_> {
    fn expression(&mut self, expression: &mut ExpressionNode) {
        walk_expression(self, expression);
        let span = expression.span();
        let Expression::FunctionCall(call) = expression.node_mut() else { return };
        match (self.0.predeclared(&call.ty).as_deref(), &mut call.arguments[..]) {
            // The elected invocation is the active one that has no other before it.
            (Some("subgroupElect"), []) => {
                let [zero, one] = [0, 1].map(|value| build::literal(LiteralExpression::U32(value), span));
                let earlier = build::call(build::predeclared("subgroupExclusiveAdd", None), vec![one], span);
                *expression = build::parenthesized(build::binary(earlier, BinaryOperator::Equality, zero));
            }
            (Some(name), [_, lane]) if TAKING_A_LANE.contains(&name) => {
                build::wrap(lane, build::predeclared("u32", None))
            }
            _ => {}
        }
    }
}
