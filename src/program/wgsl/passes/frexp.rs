//! naga makes `frexp`'s exponent as wide as its argument. In WGSL and in SPIR-V it is always an `i32`.

use super::typing::Typer;
use crate::program::wgsl::syntax::*;
use naga::{PredeclaredType, Scalar, TypeInner};

/// Converts `r.exp`, so that naga gives the right type to the code around it.
pub fn convert_exponent(expression: &mut ExpressionNode, typer: &Typer) {
    if let Expression::NamedComponent(NamedComponentExpression { base, component }) = expression.node()
        && *component.name() == "exp"
        && let Some(shape) = typer.shape_of(base)
    {
        let vector = shape.is_vector().then(|| build::predeclared(&shape.name(), Some("i32")));
        build::wrap(expression, vector.unwrap_or_else(|| build::predeclared("i32", None)));
    }
}

pub fn widen_exponents(ir: &mut naga::Module) {
    for (which, &handle) in &ir.special_types.predeclared_types {
        let &PredeclaredType::FrexpResult { size, scalar: Scalar::F16 | Scalar::F64 } = which else { continue };
        let inner = size.map_or(TypeInner::Scalar(Scalar::I32), |size| TypeInner::Vector { size, scalar: Scalar::I32 });
        let mut result = ir.types[handle].clone();
        let TypeInner::Struct { members, span } = &mut result.inner else { continue };
        // The member's type must come before the structure, so it takes the place of the wrong one. Only its name
        // keeps it apart from any `i32` that is there already.
        let name = Some(format!("exponent{}", handle.index()));
        (members[1].offset, *span) = (32, 64);
        ir.types.replace(members[1].ty, naga::Type { name, inner });
        ir.types.replace(handle, result);
    }
}
