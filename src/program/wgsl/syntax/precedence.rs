//! Reads operators that are mixed without parentheses, as in `a << 2 | b`. The standard rejects that, and naga does not.
//!
//! The parser is shown a `+` in place of every binary operator, and the sums that it builds are then regrouped.

use super::build;
use super::tokens::Placed;
use super::visit::*;
use wgsl_parse::lexer::Token;
use wgsl_parse::syntax::*;

/// Each operator with its rank, as in C.
const OPERATORS: [(Token, BinaryOperator, u8); 18] = [
    (Token::SymOrOr, BinaryOperator::ShortCircuitOr, 1),
    (Token::SymAndAnd, BinaryOperator::ShortCircuitAnd, 2),
    (Token::SymOr, BinaryOperator::BitwiseOr, 3),
    (Token::SymXor, BinaryOperator::BitwiseXor, 4),
    (Token::SymAnd, BinaryOperator::BitwiseAnd, 5),
    (Token::SymEqualEqual, BinaryOperator::Equality, 6),
    (Token::SymNotEqual, BinaryOperator::Inequality, 6),
    (Token::SymLessThan, BinaryOperator::LessThan, 7),
    (Token::SymLessThanEqual, BinaryOperator::LessThanEqual, 7),
    (Token::SymGreaterThan, BinaryOperator::GreaterThan, 7),
    (Token::SymGreaterThanEqual, BinaryOperator::GreaterThanEqual, 7),
    (Token::SymShiftLeft, BinaryOperator::ShiftLeft, 8),
    (Token::SymShiftRight, BinaryOperator::ShiftRight, 8),
    (Token::SymPlus, BinaryOperator::Addition, 9),
    (Token::SymMinus, BinaryOperator::Subtraction, 9),
    (Token::SymStar, BinaryOperator::Multiplication, 10),
    (Token::SymForwardSlash, BinaryOperator::Division, 10),
    (Token::SymModulo, BinaryOperator::Remainder, 10),
];

/// The operators that were hidden, in the order of the source, each with its offset and rank.
pub struct Hidden(Vec<(usize, BinaryOperator, u8)>);

pub fn flatten(tokens: &mut [Placed]) -> Hidden {
    use Token::*;
    let (mut hidden, mut follows_operand) = (Vec::new(), false);
    for (start, token, _) in tokens {
        if let Some(&(_, operator, rank)) = OPERATORS.iter().find(|row| follows_operand && row.0 == *token) {
            hidden.push((*start, operator, rank));
            *token = SymPlus;
        }
        follows_operand = token.is_numeric_literal()
            || matches!(
                token,
                Ident(_) | KwTrue | KwFalse | I64(_) | U64(_) | F64(_) | SymParenRight | SymBracketRight
            );
    }
    Hidden(hidden)
}

pub fn restore(unit: &mut TranslationUnit, mut hidden: Hidden) {
    hidden.unit(unit);
}

impl Hidden {
    /// The operator that comes last before an operand.
    fn before(&self, operand: &ExpressionNode) -> (BinaryOperator, u8) {
        let (_, operator, rank) = self.0[self.0.partition_point(|it| it.0 < operand.span().start) - 1];
        (operator, rank)
    }
}

impl Visitor for Hidden {
    fn expression(&mut self, expression: &mut ExpressionNode) {
        let mut terms = Vec::new();
        while let Expression::Binary(sum) = expression.node_mut()
            && sum.operator == BinaryOperator::Addition
        {
            terms.push((self.before(&sum.right), build::take(&mut sum.right)));
            *expression = build::take(&mut sum.left);
        }
        walk_expression(self, expression);
        // The left operands that wait for their right ones, with rising ranks.
        let mut waiting: Vec<(ExpressionNode, BinaryOperator, u8)> = Vec::new();
        let mut current = build::take(expression);
        for ((operator, rank), mut term) in terms.into_iter().rev() {
            self.expression(&mut term);
            while let Some((left, operator, _)) = waiting.pop_if(|earlier| earlier.2 >= rank) {
                current = build::binary(left, operator, current);
            }
            waiting.push((std::mem::replace(&mut current, term), operator, rank));
        }
        *expression = waiting.into_iter().rfold(current, |right, (left, op, _)| build::binary(left, op, right));
    }
}
