//! Unary and binary operators.

use super::*;
use wgsl_parse::syntax::{BinaryOperator, UnaryOperator};

pub fn unary(operator: UnaryOperator, operand: &Numbers) -> Evaluated<Numbers> {
    let kind = operand.kind;
    require(!operand.shape.is_matrix())?;
    Numbers::generate(kind, operand.shape, |index| match (operator, operand.at(index)) {
        (UnaryOperator::Negation, Number::Real(value)) => Ok(Number::Real(-value)),
        (UnaryOperator::Negation, Number::Integer(value)) if kind.is_integer() && !kind.is_unsigned() => {
            Ok(Number::Integer(-value))
        }
        (UnaryOperator::BitwiseComplement, Number::Integer(value)) if kind.is_integer() => Ok(Number::Integer(!value)),
        (UnaryOperator::LogicalNegation, Number::Integer(value)) if kind == Kind::Bool => Ok((value == 0).into()),
        _ => Err(Failure::Unknown),
    })
}

pub fn binary(operator: BinaryOperator, left: &Numbers, right: &Numbers) -> Evaluated<Numbers> {
    use BinaryOperator::*;
    if matches!(operator, ShiftLeft | ShiftRight) {
        return shift(operator == ShiftLeft, left, &right.convert(Kind::U32)?);
    }
    let both = unify(&[left, right], None)?;
    let (left, right, kind) = (&both[0], &both[1], both[0].kind);
    let has_scalar = left.shape == Shape::SCALAR || right.shape == Shape::SCALAR;
    let shape = if left.shape == Shape::SCALAR { right.shape } else { left.shape };
    let (is_alike, has_matrix) = (left.shape == right.shape, left.shape.is_matrix() || right.shape.is_matrix());
    let (fits, result) = match operator {
        Multiplication if has_matrix && !has_scalar => return matrix_product(left, right),
        Multiplication => (kind != Kind::Bool && (is_alike || has_scalar), kind),
        Addition | Subtraction => (kind != Kind::Bool && (is_alike || (has_scalar && !has_matrix)), kind),
        _ if has_matrix => (false, kind),
        Division | Remainder => (kind != Kind::Bool && (is_alike || has_scalar), kind),
        Equality | Inequality => (is_alike, Kind::Bool),
        LessThan | LessThanEqual | GreaterThan | GreaterThanEqual => (is_alike && kind != Kind::Bool, Kind::Bool),
        ShortCircuitAnd | ShortCircuitOr => (is_alike && has_scalar && kind == Kind::Bool, kind),
        BitwiseXor => (is_alike && kind.is_integer(), kind),
        _ => (is_alike && !kind.is_float(), kind),
    };
    require(fits)?;
    Numbers::generate(result, shape, |index| combine(operator, kind, left.at(index), right.at(index)))
}

fn combine(operator: BinaryOperator, kind: Kind, left: Number, right: Number) -> Evaluated<Number> {
    use BinaryOperator::*;
    let integers = (left.integer(), right.integer());
    let arithmetic = |integer: fn(i128, i128) -> i128, real: fn(f64, f64) -> f64| match kind.is_float() {
        true => Number::Real(real(left.real(), right.real())),
        false => Number::Integer(integer(integers.0, integers.1)),
    };
    Ok(match operator {
        Division | Remainder if right.real() == 0.0 => return invalid("a constant expression divides by zero"),
        Division | Remainder if kind.is_integer() && integers == (*kind.range().start(), -1) => {
            return invalid("a constant expression divides the least integer by -1");
        }
        Addition => arithmetic(|a, b| a + b, |a, b| a + b),
        Subtraction => arithmetic(|a, b| a - b, |a, b| a - b),
        Multiplication => arithmetic(i128::wrapping_mul, |a, b| a * b),
        Division => arithmetic(|a, b| a / b, |a, b| a / b),
        Remainder => arithmetic(|a, b| a % b, |a, b| a % b),
        Equality => (left == right).into(),
        Inequality => (left != right).into(),
        LessThan => (left < right).into(),
        LessThanEqual => (left <= right).into(),
        GreaterThan => (left > right).into(),
        GreaterThanEqual => (left >= right).into(),
        BitwiseAnd | ShortCircuitAnd => Number::Integer(integers.0 & integers.1),
        BitwiseOr | ShortCircuitOr => Number::Integer(integers.0 | integers.1),
        BitwiseXor => Number::Integer(integers.0 ^ integers.1),
        ShiftLeft | ShiftRight => return Err(Failure::Unknown),
    })
}

fn shift(is_left: bool, values: &Numbers, counts: &Numbers) -> Evaluated<Numbers> {
    let kind = values.kind;
    require(kind.is_integer() && values.shape == counts.shape)?;
    Numbers::generate(kind, values.shape, |index| {
        let (value, count) = (values.at(index).integer(), counts.at(index).integer());
        if kind != Kind::AbstractInt && count >= kind.bits().into() {
            return invalid(format!("a constant expression shifts a number of {} bits by {count}", kind.bits()));
        }
        match if is_left { value << count.min(64) } else { value >> count.min(64) } {
            shifted if kind.range().contains(&shifted) => Ok(Number::Integer(shifted)),
            _ => invalid(format!("a constant expression shifts {value} left by {count}, which overflows")),
        }
    })
}

/// The sum of the products of two vectors' components, rounded at each step.
pub fn dot(left: &Numbers, right: &Numbers) -> Evaluated<Numbers> {
    require(left.shape.is_vector() && left.shape == right.shape)?;
    let products = binary(BinaryOperator::Multiplication, left, right)?;
    (1..left.shape.rows)
        .try_fold(products.pick(&[0])?, |sum, index| binary(BinaryOperator::Addition, &sum, &products.pick(&[index])?))
}

pub fn transpose(numbers: &Numbers) -> Numbers {
    let Shape { columns, rows } = numbers.shape;
    let components = (0..columns * rows).map(|index| numbers.at(index % columns * rows + index / columns)).collect();
    Numbers { kind: numbers.kind, shape: Shape { columns: rows, rows: columns }, components }
}

fn matrix_product(left: &Numbers, right: &Numbers) -> Evaluated<Numbers> {
    // A vector on the left is a row.
    let rows = if left.shape.is_matrix() { transpose(left) } else { left.clone() };
    let (height, width) = (rows.shape.columns, right.shape.columns);
    let shape = if height == 1 { Shape::vector(width) } else { Shape { columns: width, rows: height } };
    let each = |index| Ok(dot(&rows.column(index % height), &right.column(index / height))?.at(0));
    Numbers::generate(left.kind, shape, each)
}
