//! Where TVM's runtime puts a kernel's parameters, checked against what the code reads.

use super::{DataType, Function};
use crate::base::Result;
use crate::program::fields::Field;
use crate::program::{
    Argument, ArgumentKind, BindingKind, EntryPoint, Module, Place, Program, Scalar, ScalarKind, Slot, Supplied,
    Supply, limits, spirv, wgsl,
};

/// The last member of a WGSL kernel's `podArgs`.
const GRID: &str = "packGridDimX";

pub(super) fn describe(program: &Program, function: &Function, entry: &mut EntryPoint) -> Result<()> {
    let module = &program.modules[entry.module];
    // A builder's caller need not give function info.
    if function.parameters.is_empty() && matches!(module, Module::Spirv(_)) {
        return Ok(());
    }
    limits::check("the number of parameters", function.parameters.len(), limits::ARGUMENTS)?;
    let buffers = function.parameters.iter().take_while(|ty| ty.is_buffer()).count();
    let block = function.scalars_in_uniform.then_some(Slot { set: 0, binding: buffers as u32 });
    let mut arguments = buffer_arguments(entry, buffers, block)?;

    let is_used = block.is_none_or(|slot| entry.bindings.iter().any(|binding| binding.slot == slot));
    let (mut fields, stride) = match (module, block) {
        (Module::Wgsl(module), Some(slot)) if is_used => (wgsl::fields_at(&module.ir, slot), 4),
        (Module::Wgsl(_), _) => (Vec::new(), 4),
        (Module::Spirv(_), _) => (spirv::fields_at(program.spirv(entry.module)?, &entry.symbol, block)?, 8),
    };
    let place = |offset| block.map_or(Place::Push(offset), |slot| Place::Block(slot, offset));
    if let Module::Wgsl(module) = module
        && let Some(grid) = fields.pop_if(|field| field.name == GRID)
    {
        // TVM's guard lets the block at this index run, although its own runtime passes the count. Code whose guard
        // has been corrected to `>=` gets the count.
        let takes_count = wgsl::has_tokens(&module.source, &format!(">= podArgs.{GRID}"));
        let value = if takes_count { Supply::WorkgroupCount(0) } else { Supply::LastGroupX };
        entry.supplied.push(Supplied { value, place: place(grid.offset) });
    }

    let mut fields = fields.into_iter().peekable();
    for (offset, &ty) in (0..).step_by(stride).zip(&function.parameters[buffers..]) {
        let field = fields.next_if(|field| field.offset == offset);
        arguments.push(scalar_argument(arguments.len(), ty, field, place(offset))?);
    }
    if let Some(Field { name, offset, .. }) = fields.next() {
        fail!(
            InvalidArgument,
            "the code reads a scalar `{name}` at byte {offset}, but the function info has {} scalars, and TVM puts \
             one every {stride} bytes",
            arguments.len() - buffers
        );
    }
    Argument::name_all(&mut arguments);
    entry.arguments = arguments;
    Ok(())
}

fn buffer_arguments(entry: &EntryPoint, count: usize, block: Option<Slot>) -> Result<Vec<Argument>> {
    let unused = |binding| Argument {
        name: String::new(),
        type_name: "handle".into(),
        kind: ArgumentKind::Buffer,
        place: Place::Binding(Slot { set: 0, binding }),
    };
    let mut arguments: Vec<_> = (0..count as u32).map(unused).collect();
    // The code's own arguments start with one for each binding.
    for (binding, own) in entry.bindings.iter().zip(&entry.arguments) {
        let slot = binding.slot;
        match arguments.get_mut(slot.binding as usize).filter(|_| slot.set == 0 && own.kind == ArgumentKind::Buffer) {
            Some(argument) => *argument = Argument { name: binding.name.clone(), ..own.clone() },
            None => ensure!(
                Some(slot) == block && binding.kind == BindingKind::UniformBuffer,
                InvalidArgument,
                "the code uses {slot}, which is not one of the {count} buffers that the function info has"
            ),
        }
    }
    ensure!(
        block.is_none() || entry.push_constant_size == 0,
        InvalidArgument,
        "the code has push constants, but its scalars are said to be in a uniform buffer"
    );
    Ok(arguments)
}

fn scalar_argument(position: usize, ty: DataType, field: Option<Field>, place: Place) -> Result<Argument> {
    let Some(scalar) = ty.scalar() else {
        fail!(Unimplemented, "parameter {position} is `{ty}`; TVM passes buffers, then scalars of 32 or 64 bits");
    };
    let size = scalar.bytes.into();
    if let Some(Field { type_name, size: read, elements, .. }) = &field {
        let is_real = |scalar: Scalar| scalar.kind == ScalarKind::Float;
        ensure!(
            *read == size && elements.is_some_and(|(read, count)| count == 1 && is_real(read) == is_real(scalar)),
            InvalidArgument,
            "parameter {position} is `{ty}` in the function info, but `{type_name}` in the code"
        );
    }
    Ok(Argument {
        place: if field.is_some() { place } else { Place::Dropped },
        name: field.map(|field| field.name).unwrap_or_default(),
        type_name: ty.to_string(),
        kind: ArgumentKind::Value { size, elements: Some((scalar, 1)) },
    })
}
