//! The built-in functions that a constant expression may call, apart from those on bits.

use super::operators::{binary, dot, transpose};
use super::*;
use wgsl_parse::syntax::BinaryOperator::{Addition, Division, Multiplication, Subtraction};

/// `template` is the type in `bitcast<T>`.
pub fn call(name: &str, template: Option<&Type>, arguments: &[Value]) -> Evaluated {
    let arguments = arguments.iter().map(Value::numbers).collect::<Evaluated<Vec<_>>>()?;
    let result = match (name, template, &arguments[..]) {
        ("bitcast", Some(&Type::Numbers(kind, shape)), [value]) => bits::bitcast(value, kind, shape),
        (_, Some(_), _) | (_, _, []) => Err(Failure::Unknown),
        ("transpose", _, [matrix]) if matrix.shape.is_matrix() => Ok(transpose(matrix)),
        ("determinant", _, [matrix]) if matrix.shape.is_matrix() && matrix.shape.columns == matrix.shape.rows => {
            let all: Vec<_> = (0..matrix.shape.rows).collect();
            Numbers::scalar(matrix.kind, Number::Real(minor(matrix, &all)))
        }
        _ if arguments.iter().any(|argument| argument.shape.is_matrix()) => Err(Failure::Unknown),
        ("modf" | "frexp", _, [value]) => return split(name == "modf", &floats(&[value])?[0]),
        ("all" | "any", _, [flags]) if flags.kind == Kind::Bool => {
            let count = flags.reals().filter(|&flag| flag != 0.0).count();
            Numbers::scalar(Kind::Bool, (if name == "all" { count == flags.shape.rows } else { count > 0 }).into())
        }
        ("select", _, [reject, accept, condition]) => select(reject, accept, condition),
        ("ldexp", _, [fraction, exponent]) => ldexp(fraction, exponent),
        ("dot", _, [left, right]) => dot(left, right),
        ("abs" | "sign" | "min" | "max" | "clamp", ..) => ordering(name, &unify(&arguments, None)?),
        ("length" | "distance" | "normalize" | "cross" | "reflect" | "refract" | "faceForward", ..) => {
            geometry(name, &floats(&arguments)?)
        }
        _ if bits::is_about_bits(name) => bits::call(name, &arguments),
        _ => by_component(name, &floats(&arguments)?),
    };
    result.map(Value::Numbers)
}

fn floats(arguments: &[&Numbers]) -> Evaluated<Vec<Numbers>> {
    unify(arguments, Some(Kind::AbstractFloat))
}

fn are_alike(arguments: &[Numbers]) -> bool {
    arguments.iter().all(|argument| argument.shape == arguments[0].shape)
}

fn by_component(name: &str, arguments: &[Numbers]) -> Evaluated<Numbers> {
    let (kind, shape) = (arguments[0].kind, arguments[0].shape);
    let has_one_weight = matches!(arguments, [a, b, t] if name == "mix" && a.shape == b.shape && t.shape.rows == 1);
    require(are_alike(arguments) || has_one_weight)?;
    let kind = if name == "quantizeToF16" { arguments[0].convert(Kind::F32)?.kind } else { kind };
    Numbers::generate(kind, shape, |index| {
        let values: Vec<f64> = arguments.iter().map(|argument| argument.at(index).real()).collect();
        let result = match (name, &values[..]) {
            ("smoothstep", &[low, high, _]) if low == high => return invalid("`smoothstep` has two equal edges"),
            ("smoothstep", &[low, high, x]) => {
                let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            }
            ("mix", &[a, b, t]) => a * (1.0 - t) + b * t,
            ("fma", &[a, b, c]) => a.mul_add(b, c),
            ("atan2", &[y, x]) => libm::atan2(y, x),
            ("pow", &[base, exponent]) => libm::pow(base, exponent),
            ("step", &[edge, x]) => f64::from(edge <= x),
            (_, &[x]) => of_one_argument(name).ok_or(Failure::Unknown)?(x),
            _ => return Err(Failure::Unknown),
        };
        if result.is_finite() {
            Ok(Number::Real(result))
        } else {
            invalid(format!("`{name}` has no value at {values:?}"))
        }
    })
}

/// libm's functions give the same results on every host.
fn of_one_argument(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "acos" => libm::acos,
        "acosh" => libm::acosh,
        "asin" => libm::asin,
        "asinh" => libm::asinh,
        "atan" => libm::atan,
        "atanh" => libm::atanh,
        "ceil" => f64::ceil,
        "cos" => libm::cos,
        "cosh" => libm::cosh,
        "degrees" => f64::to_degrees,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "floor" => f64::floor,
        "fract" => |x| x - x.floor(),
        "inverseSqrt" => |x| x.sqrt().recip(),
        "log" => libm::log,
        "log2" => libm::log2,
        "quantizeToF16" => |x| Kind::F16.round(x),
        "radians" => f64::to_radians,
        "round" => f64::round_ties_even,
        "saturate" => |x| x.clamp(0.0, 1.0),
        "sin" => libm::sin,
        "sinh" => libm::sinh,
        "sqrt" => f64::sqrt,
        "tan" => libm::tan,
        "tanh" => libm::tanh,
        "trunc" => f64::trunc,
        _ => return None,
    })
}

fn ordering(name: &str, arguments: &[Numbers]) -> Evaluated<Numbers> {
    let (kind, shape) = (arguments[0].kind, arguments[0].shape);
    require(kind != Kind::Bool && are_alike(arguments))?;
    let (min, max) = (|a, b| if b < a { b } else { a }, |a, b| if a < b { b } else { a });
    Numbers::generate(kind, shape, |index| {
        Ok(match (name, &arguments.iter().map(|argument| argument.at(index)).collect::<Vec<_>>()[..]) {
            ("abs", &[Number::Integer(x)]) => Number::Integer(x.abs()),
            ("abs", &[Number::Real(x)]) => Number::Real(x.abs()),
            ("sign", &[x]) if !kind.is_unsigned() => {
                Number::Integer(i128::from(x.real() > 0.0) - i128::from(x.real() < 0.0))
            }
            ("min", &[a, b]) => min(a, b),
            ("max", &[a, b]) => max(a, b),
            ("clamp", &[_, low, high]) if low > high => return invalid("`clamp` has its low limit above its high one"),
            ("clamp", &[x, low, high]) => min(max(x, low), high),
            _ => return Err(Failure::Unknown),
        })
    })
}

fn select(reject: &Numbers, accept: &Numbers, condition: &Numbers) -> Evaluated<Numbers> {
    let both = unify(&[reject, accept], None)?;
    require(
        are_alike(&both) && condition.kind == Kind::Bool && [Shape::SCALAR, reject.shape].contains(&condition.shape),
    )?;
    Numbers::generate(both[0].kind, reject.shape, |index| Ok(both[condition.at(index).integer() as usize].at(index)))
}

fn ldexp(fraction: &Numbers, exponent: &Numbers) -> Evaluated<Numbers> {
    require(fraction.shape == exponent.shape && exponent.kind.converts_to(Kind::I32))?;
    let fraction = &floats(&[fraction])?[0];
    let kind = if exponent.kind == Kind::AbstractInt { fraction.kind } else { fraction.kind.concrete() };
    let scale = |index| exponent.at(index).integer().clamp(-4096, 4096) as i32;
    let scaled = fraction.convert(kind)?;
    Numbers::generate(kind, fraction.shape, |index| {
        Ok(Number::Real(libm::ldexp(scaled.at(index).real(), scale(index))))
    })
}

fn split(is_modf: bool, argument: &Numbers) -> Evaluated {
    let (kind, shape) = (argument.kind, argument.shape);
    let part = |kind, each: fn(f64) -> f64| Numbers::from_reals(kind, shape, argument.reals().map(each));
    let integer = if kind == Kind::AbstractFloat { Kind::AbstractInt } else { Kind::I32 };
    let (function, members) = if is_modf {
        ("modf", [("fract", part(kind, f64::fract)?), ("whole", part(kind, f64::trunc)?)])
    } else {
        ("frexp", [("fract", part(kind, |x| libm::frexp(x).0)?), ("exp", part(integer, |x| libm::frexp(x).1.into())?)])
    };
    Ok(Value::Split(Split { function, argument: argument.clone(), members }.into()))
}

/// The determinant of these rows of a matrix's last columns.
fn minor(matrix: &Numbers, rows: &[usize]) -> f64 {
    let size = matrix.shape.rows;
    let term = |(position, &row): (usize, &usize)| {
        let others = [&rows[..position], &rows[position + 1..]].concat();
        let sign = if position % 2 == 0 { 1.0 } else { -1.0 };
        sign * matrix.at((size - rows.len()) * size + row).real() * minor(matrix, &others)
    };
    if rows.is_empty() { 1.0 } else { rows.iter().enumerate().map(term).sum() }
}

fn geometry(name: &str, arguments: &[Numbers]) -> Evaluated<Numbers> {
    let (kind, shape) = (arguments[0].kind, arguments[0].shape);
    let scalar = |value| Numbers::scalar(kind, Number::Real(value));
    let length = |vector: &Numbers| scalar(vector.reals().map(|x| x * x).sum::<f64>().sqrt());
    let product = |a, b| dot(a, b).map(|it| it.at(0).real());
    let scaled = |vector, factor| binary(Multiplication, vector, &scalar(factor)?);
    match (name, arguments) {
        ("refract", [incident, normal, ratio]) if ratio.shape == Shape::SCALAR => {
            let (cosine, ratio) = (product(normal, incident)?, ratio.at(0).real());
            match 1.0 - ratio * ratio * (1.0 - cosine * cosine) {
                ..0.0 => Numbers::generate(kind, shape, |_| Ok(Number::Real(0.0))),
                k => binary(Addition, &scaled(incident, ratio)?, &scaled(normal, -(ratio * cosine + k.sqrt()))?),
            }
        }
        _ if !are_alike(arguments) => Err(Failure::Unknown),
        ("length", [vector]) => length(vector),
        ("distance", [a, b]) => length(&binary(Subtraction, a, b)?),
        ("normalize", [vector]) if shape.is_vector() => binary(Division, vector, &length(vector)?),
        ("reflect", [incident, normal]) => {
            binary(Subtraction, incident, &scaled(normal, 2.0 * product(normal, incident)?)?)
        }
        ("faceForward", [vector, a, b]) => scaled(vector, if product(a, b)? < 0.0 { 1.0 } else { -1.0 }),
        ("cross", [a, b]) if shape.rows == 3 => {
            let term = |first, second| a.at(first).real() * b.at(second).real();
            Numbers::from_reals(kind, shape, (0..3).map(|axis| term(axis + 1, axis + 2) - term(axis + 2, axis + 1)))
        }
        _ => Err(Failure::Unknown),
    }
}
