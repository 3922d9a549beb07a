//! Gives each element of an array of buffers, images or samplers a binding of its own, which every back end can bind.
//!
//! A *handle* is a pointer into a resource, an image or a sampler. Each instruction that consumes a handle from an array
//! makes that handle again from the element's variable. Where the index is not a constant, it does so in a function that
//! switches on the index, so the index may differ between invocations.

use super::outline::{Instruction, Outline, SpirvView};
use super::patch::{Patch, free_bindings};
use super::words::{self, HEADER_WORDS, instruction};
use crate::base::Result;
use crate::program::limits::{self, Budget};
use crate::program::{Argument, Binding, Place, Slot};
use naga::{FastHashMap, FastHashSet};
use rspirv::binary::Assemble;
use rspirv::dr;
use rspirv::spirv::{Capability, Decoration, Op};
use std::collections::BTreeMap;

/// The most instructions that may make one instruction's handles.
const MAX_STEPS: usize = 64;

/// The name and slot of each element, by the array's own slot, which its first element keeps.
#[derive(Default)]
pub struct Arrays(BTreeMap<Slot, Vec<(String, Slot)>>);

/// The variables of each array's elements, by the array's variable.
type Elements = FastHashMap<u32, Vec<u32>>;

/// None if no kernel uses an array whose length is a constant.
pub fn split(code: SpirvView, budget: &Budget) -> Result<Option<(Vec<u32>, Arrays)>> {
    let length = |variable: u32| {
        let array = code.slot(variable).and(code.held_type(variable)).filter(|ty| ty.op == Op::TypeArray)?;
        code.definition(array.word(3)).filter(|length| length.op == Op::Constant).map(|length| length.word(3))
    };
    let variables = (0..code.outline.globals_end).map(|position| code.at(position)).filter(|it| it.op == Op::Variable);
    let mut found: Vec<_> = variables.filter_map(|it| Some((it, length(it.result)?))).collect();
    if !found.is_empty() {
        let used: FastHashSet<_> = code
            .closure(code.outline.kernels.values().map(|kernel| kernel.function))
            .into_iter()
            .map(|position| code.at(position).result)
            .collect();
        found.retain(|(variable, _)| used.contains(&variable.result));
    }
    if found.is_empty() {
        return Ok(None);
    }
    let (mut patch, mut free) = (Patch::new(code), free_bindings(code));
    let (mut arrays, mut elements) = (Arrays::default(), Elements::default());
    for (variable, length) in found {
        limits::check("the length of an array of descriptors", length as usize, limits::DESCRIPTOR_ARRAY)?;
        budget.spend(length as usize * (1 + code.notes(variable.result).count()))?;
        elements.insert(variable.result, declare(&mut patch, variable, length, &mut free, &mut arrays));
    }
    patch.change_interfaces(|all| {
        *all = all.iter().flat_map(|id| elements.get(id).cloned().unwrap_or(vec![*id])).collect()
    });
    drop_indexing_needs(&mut patch);
    // An instruction can take handles from several arrays, and each round settles one of them.
    let mut module = patch.finish();
    while let Some(next) = redirect(SpirvView { words: &module, outline: &Outline::new(&module)? }, &elements, budget)?
    {
        module = next;
    }
    Ok(Some((module, arrays)))
}

fn declare(
    patch: &mut Patch,
    array: Instruction,
    length: u32,
    free: &mut FastHashMap<u32, u32>,
    arrays: &mut Arrays,
) -> Vec<u32> {
    let (code, class) = (patch.code, array.word(3));
    let (home, name) = (code.slot(array.result).unwrap_or(Slot { set: 0, binding: 0 }), code.name(array.result));
    let name = if name.is_empty() { format!("set{}_binding{}", home.set, home.binding) } else { name };
    let pointer = patch.ty(Op::TypePointer, &[class, code.held_type(array.result).map_or(0, |ty| ty.word(2))]);
    // Arrays that share a slot share their elements.
    let slots = arrays.0.entry(home).or_insert_with(|| vec![(format!("{name}[0]"), home)]);
    for index in slots.len() as u32..length {
        let next = free.entry(home.set).or_default();
        slots.push((format!("{name}[{index}]"), Slot { binding: *next, ..home }));
        *next = next.saturating_add(1);
    }
    let declare_one = |(name, slot): &(String, Slot)| {
        let variable = patch.global(Op::Variable, pointer, class);
        patch.name(variable, name);
        patch.decorate(variable, Decoration::Binding, &[slot.binding]);
        for note in
            code.notes(array.result).filter(|it| it.op == Op::Decorate && it.word(2) != Decoration::Binding as u32)
        {
            patch.annotations.extend(instruction(Op::Decorate, &[&[variable], note.words_from(2)].concat()));
        }
        variable
    };
    slots[..length as usize].iter().map(declare_one).collect()
}

/// No array is indexed any more, so the device needs no feature for that.
fn drop_indexing_needs(patch: &mut Patch) {
    use Capability::*;
    let is_for_indexing = |capability: u32| {
        capability == ShaderNonUniform as u32
            || (UniformBufferArrayDynamicIndexing as u32..=StorageImageArrayDynamicIndexing as u32)
                .contains(&capability)
            || (InputAttachmentArrayDynamicIndexing as u32..=StorageTexelBufferArrayNonUniformIndexing as u32)
                .contains(&capability)
    };
    let code = patch.code;
    let mut preamble = code.outline.preamble.iter().map(|&position| code.at(position));
    let has_unsized = preamble.any(|it| it.op == Op::Capability && it.word(1) == RuntimeDescriptorArray as u32);
    let needless = (0..code.outline.globals_end).filter(|&position| match code.at(position) {
        it if it.op == Op::Capability => is_for_indexing(it.word(1)),
        it if it.op == Op::Extension => {
            !has_unsized && words::string(it.words_from(1)) == "SPV_EXT_descriptor_indexing"
        }
        it => it.op == Op::Decorate && it.word(2) == Decoration::NonUniform as u32,
    });
    patch.replaced.extend(needless.map(|position| (position, Vec::new())));
}

fn is_handle(code: SpirvView, value: Instruction) -> bool {
    let Some(ty) = code.definition(value.result_type) else { return false };
    let is_address = ty.word(2) == rspirv::spirv::StorageClass::PhysicalStorageBuffer as u32;
    matches!(ty.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage) || (ty.op == Op::TypePointer && !is_address)
}

/// Whether it only makes one handle from others, and so can be repeated anywhere.
fn derives_handle(code: SpirvView, value: Instruction) -> bool {
    use Op::*;
    matches!(value.op, AccessChain | InBoundsAccessChain | CopyObject | Load | SampledImage | Image | ImageTexelPointer)
        && is_handle(code, value)
}

/// None if nothing uses an array.
fn redirect(code: SpirvView, elements: &Elements, budget: &Budget) -> Result<Option<Vec<u32>>> {
    let (mut patch, mut derived) = (Patch::new(code), FastHashSet::default());
    for position in code.function_positions() {
        let user = code.at(position);
        let array = user.ids.iter().copied().find(|id| elements.contains_key(id));
        if array.is_none() && !user.ids.iter().any(|id| derived.contains(id)) {
            continue;
        }
        if let Some(array) =
            array.filter(|_| !matches!(user.op, Op::AccessChain | Op::InBoundsAccessChain) || user.ids.len() < 2)
        {
            let slot = code.slot(array).unwrap_or(Slot { set: 0, binding: 0 });
            return Err(Binding::unsupported(&code.name(array), slot, "an array of descriptors that is used whole"));
        }
        let body = if derives_handle(code, user) {
            derived.insert(user.result);
            Vec::new()
        } else {
            ensure!(
                !is_handle(code, user),
                Unimplemented,
                "Op{:?} chooses between elements of an array of descriptors; choose between their indices",
                user.op
            );
            Use::of(code, user, elements)?.rewrite(&mut patch, budget)?
        };
        patch.replaced.insert(position, body);
    }
    let notes = (0..code.outline.globals_end).filter(|&position| {
        matches!(code.at(position).op, Op::Name | Op::Decorate) && derived.contains(&code.at(position).word(1))
    });
    patch.replaced.extend(notes.map(|position| (position, Vec::new())));
    Ok((!derived.is_empty()).then(|| patch.finish()))
}

/// An instruction that consumes a handle from an array.
struct Use<'a> {
    /// What makes its handles, each after its own operands, and last itself.
    steps: Vec<Instruction<'a>>,
    /// The step that indexes the array.
    access: Instruction<'a>,
    variables: &'a [u32],
}

impl<'a> Use<'a> {
    fn of(code: SpirvView<'a>, user: Instruction<'a>, elements: &'a Elements) -> Result<Self> {
        let (mut steps, mut next) = (vec![user], 0);
        while let Some(step) = steps.get(next) {
            let operands = step.ids.iter().filter_map(|&id| code.definition(id));
            steps.extend(operands.filter(|&operand| derives_handle(code, operand)));
            limits::check("the number of steps to an element of an array of descriptors", steps.len(), MAX_STEPS)?;
            next += 1;
        }
        steps.reverse();
        let found = steps.iter().find_map(|step| Some((*step, elements.get(step.ids.first()?)?)));
        let Some((access, variables)) = found else { fail!(Internal, "a handle has no array") };
        Ok(Self { steps, access, variables })
    }

    /// What stands in the instruction's place.
    fn rewrite(&self, patch: &mut Patch, budget: &Budget) -> Result<Vec<u32>> {
        let (code, user, index) = (patch.code, self.steps[self.steps.len() - 1], self.access.ids[1]);
        let mut body = Vec::new();
        if let Some(constant) = code.definition(index).filter(|it| it.op == Op::Constant) {
            let (index, length) = (constant.word(3) as usize, self.variables.len());
            ensure!(index < length, InvalidArgument, "an array of {length} descriptors is indexed by {index}");
            self.repeat(patch, &mut body, self.variables[index], FastHashMap::default(), user.result)?;
            return Ok(body);
        }
        budget.spend(self.variables.len() * self.steps.len() * 8)?;
        let is_step = |id| self.steps.iter().any(|step| step.result == id);
        let mut given: Vec<_> = self.steps.iter().flat_map(|step| step.ids).copied().collect();
        given.retain(|&id| code.is_local(id) && !is_step(id));
        given.sort_unstable();
        given.dedup();
        let void = patch.ty(Op::TypeVoid, &[]);
        let result_type = if user.result_type == 0 { void } else { user.result_type };
        let types: Vec<_> = given.iter().map(|&id| code.definition(id).map_or(0, |it| it.result_type)).collect();
        let signature = patch.ty(Op::TypeFunction, &[&[result_type], &types[..]].concat());
        let function = patch.value(&mut body, Op::Function, result_type, &[0, signature]);
        let parameters = types.iter().map(|&ty| patch.value(&mut body, Op::FunctionParameter, ty, &[]));
        let renamed: FastHashMap<_, _> = given.iter().copied().zip(parameters).collect();

        // The last element also takes any index past the end.
        let cases: Vec<_> = self.variables.iter().map(|_| [patch.id(), patch.id()]).collect();
        let (end, last) = (patch.id(), cases.len() - 1);
        let is_wide = code.type_of(index).is_some_and(|ty| ty.word(2) == 64);
        let mut switch = vec![*renamed.get(&index).unwrap_or(&index), cases[last][1]];
        for (number, [_, label]) in (0..).zip(&cases[..last]) {
            switch.extend([number].into_iter().chain(is_wide.then_some(0)).chain([*label]));
        }
        body.extend(instruction(Op::Label, &[patch.id()]));
        body.extend(instruction(Op::SelectionMerge, &[end, 0]));
        body.extend(instruction(Op::Switch, &switch));
        for (&variable, &[result, label]) in self.variables.iter().zip(&cases) {
            body.extend(instruction(Op::Label, &[label]));
            self.repeat(patch, &mut body, variable, renamed.clone(), result)?;
            body.extend(instruction(Op::Branch, &[end]));
        }
        body.extend(instruction(Op::Label, &[end]));
        let merged = (result_type != void).then(|| patch.value(&mut body, Op::Phi, result_type, cases.as_flattened()));
        body.extend(merged.map_or(instruction(Op::Return, &[]), |value| instruction(Op::ReturnValue, &[value])));
        body.extend(instruction(Op::FunctionEnd, &[]));
        patch.functions.append(&mut body);
        let result = if user.result == 0 { patch.id() } else { user.result };
        Ok(instruction(Op::FunctionCall, &[&[result_type, result, function], &given[..]].concat()))
    }

    /// Appends the steps to `body`, for one element. The last gives `result`, if it gives anything.
    fn repeat(
        &self,
        patch: &mut Patch,
        body: &mut Vec<u32>,
        element: u32,
        mut renamed: FastHashMap<u32, u32>,
        result: u32,
    ) -> Result<()> {
        for (number, step) in (1..).zip(&self.steps) {
            let is_access = step.result == self.access.result;
            if is_access && step.ids.len() == 2 {
                renamed.insert(step.result, element);
                continue;
            }
            let mut copy = parse(patch.code, *step)?;
            for id in copy.operands.iter_mut().filter_map(dr::Operand::id_ref_any_mut) {
                *id = *renamed.get(id).unwrap_or(id);
            }
            if is_access {
                copy.operands.splice(..2, [dr::Operand::IdRef(element)]);
            }
            if let Some(id) = &mut copy.result_id {
                *id = if number == self.steps.len() { result } else { patch.id() };
                renamed.insert(step.result, *id);
            }
            copy.assemble_into(body);
        }
        Ok(())
    }
}

/// rspirv knows which words are ids, and reads an instruction only inside a function.
fn parse(code: SpirvView, one: Instruction) -> Result<dr::Instruction> {
    let before = [instruction(Op::Function, &[1, 1, 0, 1]), instruction(Op::Label, &[1])].concat();
    let after = [instruction(Op::Return, &[]), instruction(Op::FunctionEnd, &[])].concat();
    let module = dr::load_words([&code.words[..HEADER_WORDS], &before, one.words, &after].concat());
    let parsed = module.ok().and_then(|module| module.all_inst_iter().nth(2).cloned());
    parsed.ok_or_else(|| error!(Unimplemented, "Op{:?} cannot take an element of an array of descriptors", one.op))
}

impl Arrays {
    /// Puts all of an array's elements at its own position, whether or not the kernel uses each.
    pub fn gather(&self, arguments: &mut Vec<Argument>) {
        let slot_of = |argument: &Argument| if let Place::Binding(slot) = argument.place { Some(slot) } else { None };
        let bound = arguments.extract_if(.., |argument| slot_of(argument).is_some());
        let mut bound: BTreeMap<_, _> = bound.filter_map(|it| Some((slot_of(&it)?, vec![it]))).collect();
        for (&home, elements) in &self.0 {
            let used: Vec<_> = elements.iter().map(|(_, slot)| bound.remove(slot)?.pop()).collect();
            let Some(model) = used.iter().flatten().next().cloned() else { continue };
            let unused = |name: &String| Argument { name: name.clone(), place: Place::Dropped, ..model.clone() };
            bound.insert(
                home,
                used.into_iter().zip(elements).map(|(it, (name, _))| it.unwrap_or_else(|| unused(name))).collect(),
            );
        }
        arguments.splice(..0, bound.into_values().flatten());
    }
}
