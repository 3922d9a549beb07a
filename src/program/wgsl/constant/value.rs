//! Constants' values, and the conversions between their types.

use super::{Evaluated, Failure, Kind, Shape, StructType, Type, invalid, require};
use smallvec::SmallVec;
use std::rc::Rc;

/// One component. A boolean is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i128),
    Real(f64),
}

impl Number {
    pub fn integer(self) -> i128 {
        match self {
            Self::Integer(value) => value,
            Self::Real(value) => value as i128,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// As a value of `kind`. Floats are rounded, and concrete integers wrap.
    fn fit(self, kind: Kind) -> Evaluated<Self> {
        let name = kind.name().unwrap_or("an abstract number");
        if kind.is_float() {
            let rounded = match self {
                // Rounding to a double first could give another result.
                Self::Integer(value) if kind == Kind::F32 => (value as f32).into(),
                _ => kind.round(self.real()),
            };
            return if rounded.is_finite() { Ok(Self::Real(rounded)) } else { out_of_range(self.real(), name) };
        }
        match (kind, self.integer()) {
            (Kind::AbstractInt, value) if !kind.range().contains(&value) => out_of_range(value, name),
            (Kind::Bool, _) => Ok((self.real() != 0.0).into()),
            (_, value) => Ok(Self::Integer(kind.wrap(value))),
        }
    }

    fn convert(self, from: Kind, to: Kind) -> Evaluated<Self> {
        let range = to.range();
        match self {
            Self::Integer(value) if from == Kind::AbstractInt && to.is_integer() && !range.contains(&value) => {
                out_of_range(value, to.name().unwrap_or_default())
            }
            Self::Real(value) if to.is_integer() => {
                // The largest result is one that the float type can hold too.
                let digits = if from == Kind::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
                let dropped = (range.end().ilog2() + 1).saturating_sub(digits);
                Ok(Self::Integer((value as i128).clamp(*range.start(), range.end() >> dropped << dropped)))
            }
            _ => Ok(self),
        }
    }
}

fn out_of_range<T>(value: impl std::fmt::Debug, name: &str) -> Evaluated<T> {
    invalid(format!("a constant expression comes to {value:?}, which {name} cannot hold"))
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self::Integer(value.into())
    }
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers {
    pub kind: Kind,
    pub shape: Shape,
    /// Column by column.
    pub components: SmallVec<[Number; 4]>,
}

impl Numbers {
    pub fn new(kind: Kind, shape: Shape, components: impl IntoIterator<Item = Number>) -> Evaluated<Self> {
        let components: SmallVec<_> = components.into_iter().map(|it| it.fit(kind)).collect::<Evaluated<_>>()?;
        require(components.len() == shape.count())?;
        Ok(Self { kind, shape, components })
    }

    pub fn from_reals(kind: Kind, shape: Shape, reals: impl IntoIterator<Item = f64>) -> Evaluated<Self> {
        Self::new(kind, shape, reals.into_iter().map(Number::Real))
    }

    pub fn scalar(kind: Kind, value: Number) -> Evaluated<Self> {
        Self::new(kind, Shape::SCALAR, [value])
    }

    pub fn reals(&self) -> impl Iterator<Item = f64> + Clone {
        self.components.iter().map(|it| it.real())
    }

    /// A scalar stands for each of a vector's components.
    pub fn at(&self, index: usize) -> Number {
        self.components[index % self.components.len()]
    }

    /// Computes each component from its index.
    pub fn generate(kind: Kind, shape: Shape, each: impl Fn(usize) -> Evaluated<Number>) -> Evaluated<Self> {
        Self::new(kind, shape, (0..shape.count()).map(each).collect::<Evaluated<SmallVec<[_; 4]>>>()?)
    }

    /// As `u32(x)` does.
    pub fn cast(&self, kind: Kind) -> Evaluated<Self> {
        Self::generate(kind, self.shape, |index| self.at(index).convert(self.kind, kind))
    }

    /// As happens to an abstract value where a `kind` is wanted.
    pub fn convert(&self, kind: Kind) -> Evaluated<Self> {
        require(self.kind.converts_to(kind)).and_then(|()| self.cast(kind))
    }

    pub fn column(&self, index: usize) -> Self {
        let components = self.components[index * self.shape.rows..][..self.shape.rows].into();
        Self { kind: self.kind, shape: Shape::vector(self.shape.rows), components }
    }

    /// A vector's components at these indices.
    pub fn pick(&self, indices: &[usize]) -> Evaluated<Self> {
        require(self.shape.is_vector() && indices.iter().all(|&index| index < self.shape.rows))?;
        Self::new(self.kind, Shape::vector(indices.len()), indices.iter().map(|&index| self.at(index)))
    }
}

/// Converts all to the one type that they have in common, and that `least` converts to.
pub fn unify(all: &[&Numbers], least: Option<Kind>) -> Evaluated<Vec<Numbers>> {
    let kinds = all.iter().map(|it| Some(it.kind)).chain(least.map(Some));
    let kind = kinds.reduce(|first, second| first?.common(second?)).flatten().ok_or(Failure::Unknown)?;
    all.iter().map(|it| it.convert(kind)).collect()
}

#[derive(Clone)]
pub enum Value {
    Numbers(Numbers),
    Array(Rc<[Value]>),
    Struct(Rc<StructType>, Rc<[Value]>),
    /// An array or a structure that is all zeros. It may be far too large to write out.
    Zeros(Type),
    /// What `modf` or `frexp` gives, which has no constructor.
    Split(Rc<Split>),
}

pub struct Split {
    pub function: &'static str,
    pub argument: Numbers,
    pub members: [(&'static str, Numbers); 2],
}

impl Value {
    pub fn zero(ty: &Type) -> Evaluated {
        match *ty {
            Type::Numbers(kind, shape) => Numbers::generate(kind, shape, |_| Ok(false.into())).map(Self::Numbers),
            Type::Array(_, None) => Err(Failure::Unknown),
            _ => Ok(Self::Zeros(ty.clone())),
        }
    }

    pub fn numbers(&self) -> Evaluated<&Numbers> {
        if let Self::Numbers(numbers) = self { Ok(numbers) } else { Err(Failure::Unknown) }
    }

    /// An integer scalar that is not negative.
    pub fn as_size(&self) -> Option<usize> {
        let numbers = self.numbers().ok().filter(|it| it.kind.is_integer() && it.shape == Shape::SCALAR)?;
        numbers.at(0).integer().try_into().ok()
    }

    pub fn ty(&self) -> Evaluated<Type> {
        Ok(match self {
            Self::Numbers(numbers) => Type::Numbers(numbers.kind, numbers.shape),
            Self::Array(elements) => Type::Array(elements[0].ty()?.into(), Some(elements.len())),
            Self::Struct(declared, _) => Type::Struct(declared.clone()),
            Self::Zeros(ty) => ty.clone(),
            Self::Split(_) => return Err(Failure::Unknown),
        })
    }

    /// As happens to an abstract value where a `ty` is wanted.
    pub fn convert(&self, ty: &Type) -> Evaluated {
        match (self, ty) {
            (Self::Numbers(it), &Type::Numbers(kind, shape)) if it.shape == shape => {
                it.convert(kind).map(Self::Numbers)
            }
            _ if is_same(&self.ty()?, ty) => Ok(self.clone()),
            (Self::Array(elements), Type::Array(element, length)) if *length == Some(elements.len()) => {
                elements.iter().map(|it| it.convert(element)).collect::<Evaluated<_>>().map(Self::Array)
            }
            _ => Err(Failure::Unknown),
        }
    }

    pub fn member(&self, name: &str, swizzle: Option<Vec<usize>>) -> Evaluated {
        match self {
            Self::Numbers(vector) => swizzle.map(|indices| vector.pick(&indices).map(Self::Numbers)),
            Self::Struct(declared, values) => declared.member(name).map(|(index, _)| Ok(values[index].clone())),
            Self::Zeros(Type::Struct(declared)) => declared.member(name).map(|(_, ty)| Self::zero(ty)),
            Self::Split(split) => {
                split.members.iter().find(|it| it.0 == name).map(|it| Ok(Self::Numbers(it.1.clone())))
            }
            _ => None,
        }
        .unwrap_or(Err(Failure::Unknown))
    }

    pub fn element(&self, index: usize) -> Evaluated {
        match self {
            Self::Numbers(it) if it.shape.is_matrix() && index < it.shape.columns => {
                Ok(Self::Numbers(it.column(index)))
            }
            Self::Numbers(vector) => vector.pick(&[index]).map(Self::Numbers),
            Self::Array(elements) => elements.get(index).cloned().ok_or(Failure::Unknown),
            Self::Zeros(Type::Array(element, Some(length))) if index < *length => Self::zero(element),
            _ => Err(Failure::Unknown),
        }
    }
}

fn is_same(first: &Type, second: &Type) -> bool {
    match (first, second) {
        (Type::Numbers(kind, shape), Type::Numbers(other, other_shape)) => (kind, shape) == (other, other_shape),
        (Type::Array(first, length), Type::Array(second, other)) => length == other && is_same(first, second),
        (Type::Struct(first), Type::Struct(second)) => Rc::ptr_eq(first, second),
        _ => false,
    }
}
