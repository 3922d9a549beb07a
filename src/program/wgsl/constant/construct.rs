//! Constructors and conversions, such as `vec3(1, x)`, `f32(n)` and `array(1, 2)`.

use super::*;

/// A call of a type.
pub fn of_type(ty: &Type, arguments: &[Value]) -> Evaluated {
    match ty {
        _ if arguments.is_empty() => Value::zero(ty),
        &Type::Numbers(kind, shape) => numbers(Some(kind), shape, arguments),
        Type::Array(element, length) => {
            require(*length == Some(arguments.len()))?;
            arguments.iter().map(|it| it.convert(element)).collect::<Evaluated<_>>().map(Value::Array)
        }
        Type::Struct(declared) => {
            require(declared.members.len() == arguments.len())?;
            let members = arguments.iter().zip(&declared.members).map(|(value, (_, ty))| value.convert(ty));
            Ok(Value::Struct(declared.clone(), members.collect::<Evaluated<_>>()?))
        }
    }
}

/// A scalar, a vector or a matrix. Without a `kind`, the arguments decide it.
pub fn numbers(kind: Option<Kind>, shape: Shape, arguments: &[Value]) -> Evaluated {
    let parts = arguments.iter().map(Value::numbers).collect::<Evaluated<Vec<_>>>()?;
    let least = if shape.is_matrix() { kind.or(Some(Kind::AbstractFloat)) } else { kind };
    let built = match (&parts[..], kind) {
        ([], _) if shape.is_vector() => return Value::zero(&Type::Numbers(Kind::AbstractInt, shape)),
        ([whole], Some(kind)) if whole.shape == shape => whole.cast(kind)?,
        _ => {
            let parts = unify(&parts, least)?;
            let (first, is_uniform) = (&parts[0], parts.iter().all(|part| part.shape == parts[0].shape));
            require(kind.is_none_or(|kind| kind == first.kind))?;
            require(match shape.is_matrix() {
                true => is_uniform && [Shape::SCALAR, Shape::vector(shape.rows), shape].contains(&first.shape),
                false => parts.iter().all(|part| !part.shape.is_matrix()),
            })?;
            if shape.is_vector() && parts.len() == 1 && first.shape == Shape::SCALAR {
                Numbers::generate(first.kind, shape, |_| Ok(first.at(0)))?
            } else {
                Numbers::new(first.kind, shape, parts.iter().flat_map(|part| part.components.iter().copied()))?
            }
        }
    };
    Ok(Value::Numbers(built))
}

/// `array(...)`, whose elements decide its type.
pub fn inferred_array(elements: &[Value]) -> Evaluated {
    let mut common = elements.first().ok_or(Failure::Unknown)?.ty()?;
    for element in elements {
        common = common_type(&common, &element.ty()?).ok_or(Failure::Unknown)?;
    }
    of_type(&Type::Array(common.into(), Some(elements.len())), elements)
}

fn common_type(first: &Type, second: &Type) -> Option<Type> {
    Some(match (first, second) {
        (Type::Numbers(kind, shape), Type::Numbers(other, _)) => Type::Numbers(kind.common(*other)?, *shape),
        (Type::Array(first, length), Type::Array(second, _)) => {
            Type::Array(common_type(first, second)?.into(), *length)
        }
        _ => first.clone(),
    })
}
