//! The expressions that each of naga's expressions and statements refers to.

use naga::{AtomicFunction, Expression as E, GatherMode, ImageQuery, RayQueryFunction, SampleLevel, Statement as S};

pub fn of_expression(expression: &mut E) -> Vec<&mut Value> {
    match expression {
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: only, .. }
        | E::Splat { value: only, .. }
        | E::Swizzle { vector: only, .. }
        | E::Load { pointer: only }
        | E::Unary { expr: only, .. }
        | E::Derivative { expr: only, .. }
        | E::Relational { argument: only, .. }
        | E::As { expr: only, .. }
        | E::Bitcast { expr: only, .. }
        | E::ArrayLength(only)
        | E::RayQueryVertexPositions { query: only, .. }
        | E::RayQueryGetIntersection { query: only, .. }
        | E::HitObjectQuery { hit_object: only, .. } => vec![only],
        E::Access { base: first, index: second }
        | E::Binary { left: first, right: second, .. }
        | E::ImageQuery { image: first, query: ImageQuery::Size { level: Some(second) } } => vec![first, second],
        E::ImageQuery { image, .. } => vec![image],
        E::Select { condition: a, accept: b, reject: c } | E::CooperativeMultiplyAdd { a, b, c } => vec![a, b, c],
        E::CooperativeLoad { data, .. } => vec![&mut data.pointer, &mut data.stride],
        E::Math { arg, arg1, arg2, arg3, .. } => [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect(),
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).collect()
        }
        E::ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            let level = match level {
                SampleLevel::Auto | SampleLevel::Zero => vec![],
                SampleLevel::Exact(only) | SampleLevel::Bias(only) => vec![only],
                SampleLevel::Gradient { x, y } => vec![x, y],
            };
            [image, sampler, coordinate]
                .into_iter()
                .chain(array_index)
                .chain(offset)
                .chain(depth_ref)
                .chain(level)
                .collect()
        }
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { .. }
        | E::WorkGroupUniformLoadResult { .. }
        | E::RayQueryProceedResult
        | E::SubgroupBallotResult
        | E::SubgroupOperationResult { .. } => vec![],
    }
}

/// As [`of_expression`], for one that must not change.
pub fn read(expression: &E) -> Vec<Value> {
    of_expression(&mut expression.clone()).into_iter().map(|operand| *operand).collect()
}

/// The lane, mask or distance.
pub fn of_gather(mode: &mut GatherMode) -> Option<&mut Value> {
    use GatherMode::*;
    match mode {
        Broadcast(it) | Shuffle(it) | ShuffleDown(it) | ShuffleUp(it) | ShuffleXor(it) | QuadBroadcast(it) => Some(it),
        BroadcastFirst | QuadSwap(_) => None,
    }
}

/// Not those of the statements inside it, nor an `Emit`'s.
pub fn of_statement(statement: &mut S) -> Vec<&mut Value> {
    fn compared(function: &mut AtomicFunction) -> Option<&mut Value> {
        if let AtomicFunction::Exchange { compare } = function { compare.as_mut() } else { None }
    }
    match statement {
        S::If { condition: only, .. } | S::Switch { selector: only, .. } => vec![only],
        S::Loop { break_if: value, .. } | S::Return { value } => value.iter_mut().collect(),
        S::Store { pointer: first, value: second }
        | S::WorkGroupUniformLoad { pointer: first, result: second }
        | S::SubgroupCollectiveOperation { argument: first, result: second, .. }
        | S::SubgroupBallotFindBit { argument: first, result: second, .. } => vec![first, second],
        S::ImageStore { image, coordinate, array_index, value } => {
            [image, coordinate, value].into_iter().chain(array_index).collect()
        }
        S::Atomic { pointer, fun, value, result } => {
            [pointer, value].into_iter().chain(compared(fun)).chain(result).collect()
        }
        S::ImageAtomic { image, coordinate, array_index, fun, value } => {
            [image, coordinate, value].into_iter().chain(array_index).chain(compared(fun)).collect()
        }
        S::Call { arguments, result, .. } => arguments.iter_mut().chain(result).collect(),
        S::DebugPrintf { arguments, .. } => arguments.iter_mut().collect(),
        S::SubgroupBallot { result, predicate } => [result].into_iter().chain(predicate).collect(),
        S::SubgroupGather { mode, argument, result } => [argument, result].into_iter().chain(of_gather(mode)).collect(),
        S::CooperativeStore { target, data } => vec![target, &mut data.pointer, &mut data.stride],
        S::RayQuery { query, fun } => match fun {
            RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                vec![query, acceleration_structure, descriptor]
            }
            RayQueryFunction::Proceed { result: it } | RayQueryFunction::GenerateIntersection { hit_t: it } => {
                vec![query, it]
            }
            _ => vec![query],
        },
        // The first two are only in the stages of ray tracing, which are never translated.
        S::RayPipelineFunction(_)
        | S::HitObject { .. }
        | S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => vec![],
    }
}

pub type Value = naga::Handle<E>;
