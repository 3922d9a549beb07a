//! The features and subgroup size that WGSL functions need.

use super::{lanes, walk};
use crate::base::Result;
use crate::program::subgroups::Evidence;
use crate::program::{Scalar, ScalarKind, WgslModule, features, limits};
use naga::proc::TypeResolution;
use naga::valid::FunctionInfo;
use naga::{AddressSpace, AtomicFunction, BuiltIn, Expression, Function, GatherMode, Handle, Statement, TypeInner};
use rspirv::spirv::Capability;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Needs {
    pub features: BTreeSet<String>,
    pub subgroups: Evidence,
}

/// The needs of each type and each function, with all that they contain or call.
pub struct Survey<'a> {
    module: &'a WgslModule,
    types: Vec<Needs>,
    functions: Vec<Needs>,
    /// The highest lane that each function names.
    lanes: Vec<Option<u64>>,
}

pub fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    let kind = match scalar.kind {
        naga::ScalarKind::Bool => return Some(Scalar { kind: ScalarKind::Bool, bytes: 4 }),
        naga::ScalarKind::Sint => ScalarKind::Signed,
        naga::ScalarKind::Uint => ScalarKind::Unsigned,
        naga::ScalarKind::Float => ScalarKind::Float,
        naga::ScalarKind::AbstractInt | naga::ScalarKind::AbstractFloat => return None,
    };
    Some(Scalar { kind, bytes: scalar.width })
}

fn parts(ty: &TypeInner) -> Vec<Handle<naga::Type>> {
    match ty {
        TypeInner::Pointer { base, .. } | TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
            vec![*base]
        }
        TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
        _ => Vec::new(),
    }
}

pub fn check_types(ir: &naga::Module) -> Result<()> {
    let (mut depths, mut counts) = (Vec::new(), Vec::new());
    for parts in ir.types.iter().map(|(_, ty)| parts(&ty.inner)) {
        let depth = parts.iter().map(|part| depths[part.index()] + 1).max().unwrap_or(0);
        let count = parts.iter().map(|part| counts[part.index()] + 1).sum();
        limits::check("the nesting of WGSL types", depth, limits::TYPE_DEPTH)?;
        limits::check("the number of members in one type", count, limits::TYPE_PARTS)?;
        depths.push(depth);
        counts.push(count);
    }
    // To copy a uniform array of small matrices, naga writes code for each element.
    for (_, variable) in ir.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Uniform) {
        let size = ir.types[variable.ty].inner.try_size(ir.to_ctx()).unwrap_or(0);
        limits::check("a uniform variable's size in bytes", size as usize, limits::WGSL_UNIFORM_BYTES)?;
    }
    Ok(())
}

impl Needs {
    fn merge(&mut self, other: &Self) {
        self.features.extend(other.features.iter().cloned());
        self.subgroups.merge(&other.subgroups);
    }

    fn require(&mut self, capabilities: &[Capability]) {
        self.features.extend(capabilities.iter().copied().filter_map(features::of_capability));
    }

    fn use_subgroups(&mut self, class: Capability) {
        self.subgroups.used = true;
        self.require(&[Capability::GroupNonUniform, class]);
    }

    fn use_binding(&mut self, binding: Option<&naga::Binding>) {
        use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
        if let Some(naga::Binding::BuiltIn(it @ (NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize))) =
            binding
        {
            self.require(&[Capability::GroupNonUniform]);
            self.subgroups.adapts |= matches!(it, NumSubgroups | SubgroupSize);
        }
    }
}

impl<'a> Survey<'a> {
    /// naga orders types and functions so that each comes after those that it uses.
    pub fn new(module: &'a WgslModule) -> Self {
        let mut survey = Self { module, types: Vec::new(), functions: Vec::new(), lanes: Vec::new() };
        for (_, ty) in module.ir.types.iter() {
            let mut needs = Needs::default();
            survey.add_type(&mut needs, &ty.inner);
            survey.types.push(needs);
        }
        for (handle, function) in module.ir.functions.iter() {
            survey.functions.push(survey.function(function, &module.info[handle]));
            survey.lanes.push(lanes::highest(&module.ir, function, &survey.lanes));
        }
        survey
    }

    fn add_type(&self, needs: &mut Needs, ty: &TypeInner) {
        for part in parts(ty) {
            needs.merge(&self.types[part.index()]);
        }
        match *ty {
            TypeInner::Struct { ref members, .. } => {
                members.iter().for_each(|member| needs.use_binding(member.binding.as_ref()));
            }
            TypeInner::CooperativeMatrix { .. } => {
                needs.subgroups.used = true;
                needs.require(&[Capability::CooperativeMatrixKHR, Capability::VulkanMemoryModel]);
            }
            TypeInner::Atomic(held) if held.width == 8 => needs.require(&[Capability::Int64, Capability::Int64Atomics]),
            TypeInner::Atomic(naga::Scalar::F32) => {
                needs.require(&[Capability::AtomicFloat32AddEXT]);
                needs
                    .features
                    .extend(scalar(naga::Scalar::F32).and_then(|it| features::of_atomic(it, false, "Atomics")));
            }
            _ => {}
        }
        needs.require(ty.scalar().and_then(scalar).map_or(&[], features::capabilities_of_scalar));
    }

    pub fn kernel(&self, function: &Function, info: &FunctionInfo) -> Needs {
        let mut needs = self.function(function, info);
        needs.subgroups.name_lane(lanes::highest(&self.module.ir, function, &self.lanes).unwrap_or(0));
        needs
    }

    fn function(&self, function: &Function, info: &FunctionInfo) -> Needs {
        let mut needs = Needs::default();
        for argument in &function.arguments {
            needs.use_binding(argument.binding.as_ref());
            needs.merge(&self.types[argument.ty.index()]);
        }
        for (handle, _) in function.expressions.iter() {
            match &info[handle].ty {
                TypeResolution::Handle(ty) => needs.merge(&self.types[ty.index()]),
                TypeResolution::Value(ty) => self.add_type(&mut needs, ty),
            }
        }
        for statement in walk::statements(function) {
            self.add_statement(&mut needs, statement, info);
        }
        needs
    }

    fn add_statement(&self, needs: &mut Needs, statement: &Statement, info: &FunctionInfo) {
        let type_of = |value: Handle<Expression>| info[value].ty.inner_with(&self.module.ir.types);
        let scalar_of = |value| type_of(value).scalar().and_then(scalar);
        match *statement {
            Statement::Call { function, .. } => needs.merge(&self.functions[function.index()]),
            Statement::Atomic { pointer, ref fun, value, .. } => {
                let in_workgroup = type_of(pointer).pointer_space() == Some(AddressSpace::WorkGroup);
                let operation = if matches!(fun, AtomicFunction::Exchange { .. }) { "Atomics" } else { "AtomicAdd" };
                needs.features.extend(scalar_of(value).and_then(|it| features::of_atomic(it, in_workgroup, operation)));
            }
            Statement::ControlBarrier(barrier) if barrier.contains(naga::Barrier::SUB_GROUP) => {
                needs.use_subgroups(Capability::GroupNonUniform);
            }
            Statement::SubgroupBallot { .. } => needs.use_subgroups(Capability::GroupNonUniformBallot),
            Statement::SubgroupCollectiveOperation { op, argument, .. } => {
                let votes = matches!(op, naga::SubgroupOperation::All | naga::SubgroupOperation::Any);
                needs.use_subgroups(if votes {
                    Capability::GroupNonUniformVote
                } else {
                    Capability::GroupNonUniformArithmetic
                });
                needs.features.extend(scalar_of(argument).and_then(features::of_subgroup_operand));
            }
            Statement::SubgroupGather { mode, argument, .. } => {
                let class = match mode {
                    GatherMode::BroadcastFirst => Capability::GroupNonUniformBallot,
                    GatherMode::Broadcast(_) | GatherMode::Shuffle(_) | GatherMode::ShuffleXor(_) => {
                        Capability::GroupNonUniformShuffle
                    }
                    GatherMode::ShuffleDown(_) | GatherMode::ShuffleUp(_) => Capability::GroupNonUniformShuffleRelative,
                    GatherMode::QuadBroadcast(_) | GatherMode::QuadSwap(_) => Capability::GroupNonUniformQuad,
                };
                needs.use_subgroups(class);
                needs.features.extend(scalar_of(argument).and_then(features::of_subgroup_operand));
            }
            _ => {}
        }
    }
}
