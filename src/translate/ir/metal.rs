//! What naga's MSL writer needs of a kernel.

use super::parts::Parts;
use super::{each_function, has_expression};
use crate::base::Result;
use crate::program::wgsl::edit::{self, Emitter, Value};
use crate::program::wgsl::walk;
use naga::proc::TypeResolution;
use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, Handle, MathFunction, Module, Scalar, Span, Statement,
};
use naga::{StructMember, Type, TypeInner, UniqueArena, VectorSize};

/// The size of Metal's argument table for threadgroup memory.
const THREADGROUP_ARGUMENTS: usize = 31;

pub fn prepare(ir: &mut Module) -> Result<()> {
    super::shifts::mask_counts(ir)?;
    merge_workgroup_variables(ir)?;
    separate_packed_operands(ir);
    split_halves_as_floats(ir)?;
    unpack_choices(ir)?;
    stay_off_padding(ir)
}

/// naga makes each workgroup variable an argument. Where there are too many, they become one structure.
fn merge_workgroup_variables(ir: &mut Module) -> Result<()> {
    let shared = ir.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
    let shared: Vec<_> = shared.map(|(handle, _)| handle).collect();
    if shared.len() <= THREADGROUP_ARGUMENTS {
        return Ok(());
    }
    let (mut layouts, mut members, mut end) = (naga::proc::Layouter::default(), Vec::new(), 0u32);
    layouts.update(ir.to_ctx()).map_err(|cause| error!(Internal, "{cause}"))?;
    for variable in shared.iter().map(|&handle| &ir.global_variables[handle]) {
        let offset = layouts[variable.ty].alignment.round_up(end);
        end = offset + layouts[variable.ty].to_stride();
        ensure!(end < 1 << 30, ResourceExhausted, "the workgroup memory in bytes is over the limit of {}", 1 << 30);
        members.push(StructMember { name: variable.name.clone(), ty: variable.ty, binding: None, offset });
    }
    let inner = TypeInner::Struct { members, span: end.next_multiple_of(32) };
    let ty = ir.types.insert(Type { name: Some("Workgroup".into()), inner }, Span::UNDEFINED);
    let merged = naga::GlobalVariable { name: Some("workgroup".into()), ty, ..ir.global_variables[shared[0]].clone() };
    let merged = ir.global_variables.append(merged, Span::UNDEFINED);
    for function in walk::functions_mut(ir) {
        edit::rebuild(function, |_, expression, code| match expression {
            Expression::GlobalVariable(variable) if shared.binary_search(&variable).is_ok() => {
                let whole = code.add(Expression::GlobalVariable(merged));
                code.part(whole, shared.partition_point(|&earlier| earlier < variable) as u32)
            }
            other => code.add(other),
        });
    }
    naga::compact::compact(ir, naga::compact::KeepUnused::No);
    Ok(())
}

/// naga declares a variable for each operand of `dot4I8Packed`, named after the operand, so one that is used twice is
/// declared twice.
fn separate_packed_operands(ir: &mut Module) {
    let is_packed_dot = |it: &Expression| {
        matches!(it, Expression::Math { fun: MathFunction::Dot4I8Packed | MathFunction::Dot4U8Packed, .. })
    };
    if !has_expression(ir, is_packed_dot) {
        return;
    }
    for function in walk::functions_mut(ir) {
        edit::rebuild(function, |_, mut expression, code| {
            if is_packed_dot(&expression) {
                for operand in crate::program::wgsl::operands::of_expression(&mut expression) {
                    *operand = code.with_number(*operand, BinaryOperator::InclusiveOr, 0);
                }
            }
            code.add(expression)
        });
    }
}

/// naga gives `select` a structure's packed vector of three as it is, and unpacks it for a swizzle.
fn unpack_choices(ir: &mut Module) -> Result<()> {
    if !has_expression(ir, |it| matches!(it, Expression::Select { .. })) {
        return Ok(());
    }
    each_function(ir, |function, info, types| {
        edit::rebuild(function, |old, mut expression, code| {
            if let Expression::Select { accept, reject, .. } = &mut expression
                && let TypeInner::Vector { size: size @ VectorSize::Tri, .. } = *info[old].ty.inner_with(types)
            {
                for vector in [accept, reject] {
                    *vector =
                        code.add(Expression::Swizzle { size, vector: *vector, pattern: naga::SwizzleComponent::XYZW });
                }
            }
            code.add(expression)
        });
    })
}

/// naga's helpers for `modf` and `frexp` take a `float` where they should take a `half`.
fn split_halves_as_floats(ir: &mut Module) -> Result<()> {
    use naga::PredeclaredType::{FrexpResult, ModfResult};
    let widened = ir.special_types.predeclared_types.iter().filter_map(|(which, &ty)| match *which {
        ModfResult { size, scalar: Scalar::F16 } => Some((ty, ModfResult { size, scalar: Scalar::F32 })),
        FrexpResult { size, scalar: Scalar::F16 } => Some((ty, FrexpResult { size, scalar: Scalar::F32 })),
        _ => None,
    });
    let (narrow, wide): (Vec<_>, Vec<_>) = widened.unzip();
    if narrow.is_empty() {
        return Ok(());
    }
    wide.into_iter().for_each(|which| _ = ir.generate_predeclared_type(which));
    each_function(ir, |function, info, _| {
        edit::rebuild(function, |old, expression, code| match (&expression, info[old].ty.handle()) {
            (&Expression::Math { fun, arg, .. }, Some(ty)) if narrow.contains(&ty) => {
                let float = code.add(Expression::As { expr: arg, target: Scalar::F32 });
                let both = code.math(fun, float, None);
                let mut components = vec![code.part(both, 0), code.part(both, 1)];
                for expr in components.iter_mut().take(if fun == MathFunction::Modf { 2 } else { 1 }) {
                    *expr = code.add(Expression::As { expr: *expr, target: Scalar::F16 });
                }
                code.add(Expression::Compose { ty, components })
            }
            _ => code.add(expression),
        });
    })?;
    ir.special_types.predeclared_types.retain(|_, ty| !narrow.contains(ty));
    Ok(())
}

/// Metal's vectors of three take the room of four, and its structures are copied whole. In WGSL a store leaves the
/// padding as it was, and a buffer may end where the padding would start.
fn stay_off_padding(ir: &mut Module) -> Result<()> {
    let is_vec3 = |ty: &TypeInner| matches!(ty, TypeInner::Vector { size: VectorSize::Tri, .. });
    each_function(ir, |function, info, types| {
        let is_in_buffer = |pointer: Value, types: &UniqueArena<Type>| {
            matches!(
                info[pointer].ty.inner_with(types).pointer_space(),
                Some(AddressSpace::Storage { .. } | AddressSpace::Uniform)
            )
        };
        let (word, mut body) =
            (edit::insert_type(types, TypeInner::Scalar(Scalar::U32)), std::mem::take(&mut function.body));
        let known = function.expressions.len();
        walk::replace_statements(&mut body, &mut |statement, span, block| match statement {
            Statement::Store { pointer, value }
                if is_in_buffer(pointer, types) && has_padding(info[value].ty.inner_with(types), types) =>
            {
                let ty = handle_of(&info[value].ty, types);
                let mut code = Emitter::new(function);
                let copy = code.variable(ty);
                code.push(Statement::Store { pointer: copy, value });
                Parts { types, word }.visit(&mut code, &[pointer, copy], ty, &|code, pointers, leaf| {
                    copy_components(code, pointers[0], pointers[1], &types[leaf].inner);
                });
                block.append(&mut code.block);
            }
            other => block.push(other, span),
        });
        function.body = body;
        edit::rebuild(function, |old, expression, code| match expression {
            Expression::Load { pointer }
                if old.index() < known
                    && matches!(code.expressions[pointer], Expression::GlobalVariable(_))
                    && is_vec3(info[old].ty.inner_with(types)) =>
            {
                let parts = [0, 1, 2].map(|index| code.part(pointer, index));
                let components = parts.map(|pointer| code.add(Expression::Load { pointer })).into();
                code.add(Expression::Compose { ty: handle_of(&info[old].ty, types), components })
            }
            other => code.add(other),
        });
    })
}

fn handle_of(ty: &TypeResolution, types: &mut UniqueArena<Type>) -> Handle<Type> {
    ty.handle().unwrap_or_else(|| edit::insert_type(types, ty.inner_with(types).clone()))
}

fn has_padding(ty: &TypeInner, types: &UniqueArena<Type>) -> bool {
    /// The bytes that hold values, and those from the start to the end.
    fn sizes(ty: &TypeInner, types: &UniqueArena<Type>) -> (u32, u32) {
        let column = |rows: VectorSize, scalar: Scalar| {
            [u32::from(rows), u32::from(rows).next_power_of_two()].map(|it| it * u32::from(scalar.width))
        };
        match *ty {
            TypeInner::Vector { size, scalar } => column(size, scalar).into(),
            TypeInner::Matrix { columns, rows, scalar } => {
                column(rows, scalar).map(|it| it * u32::from(columns)).into()
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
                (sizes(&types[base].inner, types).0 * length.get(), stride * length.get())
            }
            TypeInner::Struct { ref members, span } => {
                (members.iter().map(|it| sizes(&types[it.ty].inner, types).0).sum(), span)
            }
            _ => [ty.scalar_width().map_or(0, u32::from); 2].into(),
        }
    }
    let (held, whole) = sizes(ty, types);
    held != whole
}

fn copy_components(code: &mut Emitter, target: Value, source: Value, ty: &TypeInner) {
    let (count, part) = match *ty {
        TypeInner::Matrix { columns, rows: size @ VectorSize::Tri, scalar } => {
            (columns.into(), TypeInner::Vector { size, scalar })
        }
        TypeInner::Vector { size: VectorSize::Tri, scalar } => (3, TypeInner::Scalar(scalar)),
        _ => {
            let value = code.add(Expression::Load { pointer: source });
            return code.push(Statement::Store { pointer: target, value });
        }
    };
    for index in 0..count {
        let [target, source] = [target, source].map(|base| code.part(base, index));
        copy_components(code, target, source, &part);
    }
}
