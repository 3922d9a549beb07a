//! The [`EntryPoint`] of each kernel in a SPIR-V module.

use super::blocks::Blocks;
use super::clspv::{KernelCode, Reflection};
use super::evaluate::{Evaluation, scalar};
use super::outline::{EntryFunction, Instruction, SpirvView};
use super::usage::{self, MEASURE, READ, Summary, WRITE};
use super::{types, words};
use crate::base::Result;
use crate::program::contents::reflect_each;
use crate::program::fields::Field;
use crate::program::limits::Budget;
use crate::program::subgroups::Evidence;
use crate::program::{Argument, Binding, BindingKind, EntryPoint, Place, Slot, SpecValues, Specialization, features};
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};
use std::collections::{BTreeMap, BTreeSet};

/// How MLIR names a buffer, by its slot. It tells a user nothing.
const MLIR_NAME: &str = "__resource_var_";

/// What is worked out once for a module.
struct Reflector<'a> {
    code: SpirvView<'a>,
    defaults: Evaluation<'a>,
    summaries: FastHashMap<u32, Summary>,
    features: BTreeSet<String>,
    specializations: Vec<Specialization>,
    clspv: Option<&'a Reflection>,
    budget: &'a Budget,
}

pub(super) fn entry_points(
    code: SpirvView,
    symbols: Option<&[&str]>,
    clspv: Option<&Reflection>,
    layout_feature: Option<&str>,
    budget: &Budget,
) -> Result<Vec<EntryPoint>> {
    clspv.map(|reflection| reflection.check_kernels(code)).transpose()?;
    let defaults = Evaluation::new(code, 0..code.outline.globals_end, &SpecValues::new());
    let reflector = Reflector {
        code,
        specializations: specializations(code, &defaults),
        defaults,
        summaries: usage::summarize(code),
        features: declared_features(code).chain(layout_feature.map(String::from)).collect(),
        clspv,
        budget,
    };
    let mut kernels: Vec<_> =
        code.outline.kernels.iter().map(|(name, &kernel)| (name.as_str(), (name.as_str(), kernel))).collect();
    kernels.sort_by_key(|(_, (_, kernel))| kernel.position);
    reflect_each(&kernels, symbols, budget, |&(name, kernel)| reflector.entry_point(name, kernel))
}

/// The workgroup size and memory of a kernel under `values`.
pub fn shape(code: SpirvView, symbol: &str, values: &SpecValues) -> Result<([u32; 3], u64)> {
    let kernel = code.kernel(symbol)?;
    let globals = globals(code, kernel);
    let evaluation = Evaluation::new(code, globals.iter().copied(), values);
    let mut memory = 0u64;
    for variable in globals.into_iter().map(|position| code.at(position)) {
        if variable.op == Op::Variable && variable.word(3) == StorageClass::Workgroup as u32 {
            memory = memory.saturating_add(evaluation.variable_size(variable.result)?);
        }
    }
    Ok((workgroup_size(code, kernel, &evaluation)?, memory))
}

/// The members of a kernel's block at `slot`, or without one of its push constants.
pub(in crate::program) fn fields_at(code: SpirvView, symbol: &str, slot: Option<Slot>) -> Result<Vec<Field>> {
    let globals = globals(code, code.kernel(symbol)?);
    let evaluation = Evaluation::new(code, globals.iter().copied(), &SpecValues::new());
    let mut variables = globals.iter().map(|&position| code.at(position)).filter(|it| it.op == Op::Variable);
    let block = variables.find(|variable| match slot {
        Some(_) => code.slot(variable.result) == slot,
        None => variable.word(3) == StorageClass::PushConstant as u32,
    });
    let block = block.and_then(|variable| code.held_type(variable.result));
    Ok(block.into_iter().flat_map(|block| evaluation.members(code, block)).map(|(field, _)| field).collect())
}

/// The positions of what a kernel refers to outside functions.
pub(super) fn globals(code: SpirvView, kernel: EntryFunction) -> Vec<usize> {
    let mut positions = code.closure([kernel.function].into_iter().chain(code.outline.workgroup_size));
    positions.retain(|&position| position < code.outline.globals_end);
    positions
}

/// Vulkan requires all that a module declares, whichever entry point runs.
fn declared_features(code: SpirvView<'_>) -> impl Iterator<Item = String> {
    let declared = code.outline.preamble.iter().map(move |&at| code.at(at)).filter_map(|line| match line.op {
        Op::Capability => features::of_capability(Capability::from_u32(line.word(1))?),
        Op::Extension => features::of_extension(words::string(line.words_from(1))),
        _ => None,
    });
    declared.chain(features::of_version(words::version(code.words).1))
}

fn specializations(code: SpirvView, defaults: &Evaluation) -> Vec<Specialization> {
    let describe = |constant: Instruction| {
        Some(Specialization {
            id: code.decoration(constant.result, Decoration::SpecId)?,
            name: code.name(constant.result),
            scalar: scalar(code, constant.result_type)?,
            default: defaults.number(constant.result),
        })
    };
    let mut found: Vec<_> = (0..code.outline.globals_end).filter_map(|position| describe(code.at(position))).collect();
    // glslang gives `local_size_x_id` a nameless constant beside the user's own with the same id.
    found.sort_by_key(|constant| (constant.id, constant.name.is_empty()));
    found.dedup_by_key(|constant| constant.id);
    found
}

fn execution_modes(code: SpirvView<'_>, kernel: EntryFunction) -> impl Iterator<Item = (ExecutionMode, &[u32])> {
    let modes = code.notes(kernel.function).filter(|note| matches!(note.op, Op::ExecutionMode | Op::ExecutionModeId));
    modes.filter_map(|mode| Some((ExecutionMode::from_u32(mode.word(2))?, mode.words_from(3))))
}

fn workgroup_size(code: SpirvView, kernel: EntryFunction, evaluation: &Evaluation) -> Result<[u32; 3]> {
    let axes: Option<Vec<u64>> = match code.outline.workgroup_size {
        Some(constant) => evaluation.value(constant).map(Vec::from),
        None => execution_modes(code, kernel).find_map(|(mode, operands)| match mode {
            ExecutionMode::LocalSize => Some(operands.iter().copied().map(u64::from).collect()),
            ExecutionMode::LocalSizeId => operands.iter().map(|&id| evaluation.number(id)).collect(),
            _ => None,
        }),
    };
    match axes.as_deref() {
        Some(&[x, y, z]) => Ok([x, y, z].map(|axis| u32::try_from(axis).unwrap_or(u32::MAX))),
        _ => fail!(InvalidArgument, "the workgroup size is missing or undefined"),
    }
}

impl Reflector<'_> {
    fn entry_point(&self, name: &str, kernel: EntryFunction) -> Result<EntryPoint> {
        let code = self.code;
        let mut entry = EntryPoint {
            workgroup_size: workgroup_size(code, kernel, &self.defaults)?,
            specializations: self.specializations.clone(),
            features: self.features.clone(),
            ..EntryPoint::default()
        };
        for (mode, operands) in execution_modes(code, kernel) {
            entry.features.extend(features::of_execution_mode(mode, operands.first().copied().unwrap_or(0)));
        }

        let (mut variables, mut evidence) = (BTreeMap::<u32, u8>::new(), Evidence::default());
        let (mut pending, mut seen) = (vec![(kernel.function, false)], FastHashSet::default());
        while let Some((function, is_guarded)) = pending.pop() {
            if !seen.insert((function, is_guarded)) {
                continue;
            }
            let Some(summary) = self.summaries.get(&function) else {
                fail!(InvalidArgument, "%{function} is called, but is not a function");
            };
            self.budget.spend(1 + summary.calls.len() + summary.variables.len())?;
            pending.extend(
                summary.calls.iter().map(|(&callee, &is_call_guarded)| (callee, is_guarded || is_call_guarded)),
            );
            entry.features.extend(summary.features.iter().cloned());
            evidence
                .merge(&Evidence { lanes: if is_guarded { 0 } else { summary.subgroups.lanes }, ..summary.subgroups });
            for &(variable, marks) in &summary.variables {
                *variables.entry(variable).or_default() |= marks;
            }
        }
        entry.subgroups = if words::is_from_mlir(code.words) {
            evidence.conclude_for_fixed_size(entry.workgroup_size)
        } else {
            evidence.conclude()
        };

        for (variable, marks) in variables.iter().filter_map(|(&id, &marks)| Some((code.definition(id)?, marks))) {
            self.add_variable(&mut entry, variable, marks)?;
        }
        entry.bindings = Binding::merge_aliases(entry.bindings)?;
        let blocks = Blocks::new(code, variables.into_keys());
        match self.clspv {
            Some(reflection) => {
                let source = KernelCode {
                    code,
                    defaults: &self.defaults,
                    blocks: &blocks,
                    functions: &seen.iter().map(|&(function, _)| function).collect(),
                    budget: self.budget,
                };
                reflection.describe(name, &source, &mut entry)?;
            }
            None => entry.arguments = self.arguments(&entry, &blocks)?,
        }
        Ok(entry)
    }

    fn arguments(&self, entry: &EntryPoint, blocks: &Blocks) -> Result<Vec<Argument>> {
        let type_name = |slot| blocks.bound.get(&slot).map(|&ty| self.defaults.type_name(self.code, ty));
        let mut arguments: Vec<_> =
            entry.bindings.iter().map(|it| Argument::of_binding(it, type_name(it.slot).unwrap_or_default())).collect();
        let members = blocks.pushed.map(|block| self.defaults.members(self.code, block)).unwrap_or_default();
        match &members[..] {
            // IREE's block.
            [(Field { name, offset: 0, size, .. }, ty)] if name.is_empty() && ty.op == Op::TypeArray => {
                arguments.extend(Argument::constants((*size).into(), Place::Push)?);
            }
            _ => arguments.extend(members.into_iter().map(|(field, _)| Argument::of_push_constant(field))),
        }
        Ok(arguments)
    }

    fn add_variable(&self, entry: &mut EntryPoint, variable: Instruction, marks: u8) -> Result<()> {
        let size = || self.defaults.variable_size(variable.result);
        match StorageClass::from_u32(variable.word(3)) {
            Some(StorageClass::Workgroup) => {
                entry.workgroup_memory = entry.workgroup_memory.saturating_add(size()?);
                if !variable.ids.is_empty() {
                    entry.features.insert("shaderZeroInitializeWorkgroupMemory".into());
                }
            }
            Some(StorageClass::PushConstant) => {
                let size = size()?.min(u64::from(u32::MAX - 3)).next_multiple_of(4);
                entry.push_constant_size = entry.push_constant_size.max(size as u32);
            }
            Some(class @ (StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant)) => {
                entry.bindings.push(self.binding(variable.result, class, marks)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn binding(&self, variable: u32, class: StorageClass, marks: u8) -> Result<Binding> {
        let code = self.code;
        let (Some(held), Some(slot)) = (code.held_type(variable), code.slot(variable)) else {
            fail!(InvalidArgument, "variable %{variable} `{}` has no type, set or binding", code.name(variable));
        };
        // A GLSL block need not have an instance name, and then the code names its members alone.
        let only_member = code.member_names(held.result).remove(&0).filter(|_| held.ids.len() == 1);
        let names = [code.name(variable), only_member.unwrap_or_default(), code.name(held.result)];
        let name = names.into_iter().find(|name| !name.is_empty() && !name.starts_with(MLIR_NAME)).unwrap_or_default();
        let is_storage =
            class == StorageClass::StorageBuffer || code.decoration(held.result, Decoration::BufferBlock).is_some();
        let kind = match held.op {
            Op::TypeStruct if is_storage => Ok(BindingKind::StorageBuffer),
            Op::TypeStruct => Ok(BindingKind::UniformBuffer),
            Op::TypeImage | Op::TypeSampledImage => types::image_kind(code, held),
            Op::TypeSampler => Ok(BindingKind::Sampler),
            Op::TypeArray | Op::TypeRuntimeArray => {
                Err("an array of descriptors whose length is not a constant".into())
            }
            _ => Err("not a buffer, an image or a sampler".into()),
        };
        let kind = kind.map_err(|what| Binding::unsupported(&name, slot, &what))?;
        let is_writable =
            matches!(kind, BindingKind::StorageBuffer | BindingKind::StorageImage(_) | BindingKind::StorageTexels(_));
        Ok(Binding {
            slot,
            kind,
            name,
            reads: marks & READ != 0,
            writes: is_writable && marks & WRITE != 0,
            measures: marks & MEASURE != 0,
            min_size: if held.op == Op::TypeStruct {
                self.defaults.variable_size(variable)? - self.defaults.trailing_padding(code, held)
            } else {
                0
            },
        })
    }
}

impl SpirvView<'_> {
    pub fn slot(self, variable: u32) -> Option<Slot> {
        let set = self.decoration(variable, Decoration::DescriptorSet)?;
        Some(Slot { set, binding: self.decoration(variable, Decoration::Binding)? })
    }
}
