//! Arguments for code that comes with no list of them: its bindings, then its constants.

use super::{Argument, ArgumentKind, Binding, BindingKind, Place, Scalar, ScalarKind, limits};
use crate::base::Result;
use std::collections::HashSet;

/// A member of a block.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: String,
    pub type_name: String,
    pub offset: u32,
    pub size: u32,
    pub elements: Option<(Scalar, u32)>,
    /// It holds a buffer's address.
    pub is_address: bool,
}

impl Argument {
    pub(super) fn of_binding(binding: &Binding, type_name: String) -> Self {
        let kind = match binding.kind {
            BindingKind::StorageBuffer | BindingKind::UniformBuffer => ArgumentKind::Buffer,
            BindingKind::SampledImage(_) | BindingKind::CombinedImage(_) | BindingKind::StorageImage(_) => {
                ArgumentKind::Image
            }
            BindingKind::Sampler => ArgumentKind::Sampler,
            BindingKind::UniformTexels(_) | BindingKind::StorageTexels(_) => ArgumentKind::Texels,
        };
        Self { name: binding.name.clone(), type_name, kind, place: Place::Binding(binding.slot) }
    }

    pub(super) fn of_push_constant(field: Field) -> Self {
        let Field { name, type_name, offset, size, elements, is_address } = field;
        let kind = if is_address { ArgumentKind::Buffer } else { ArgumentKind::Value { size, elements } };
        Self { name, type_name, kind, place: Place::Push(offset) }
    }

    /// IREE's constants, which are untyped words. `place` is given each one's offset.
    pub(super) fn constants(bytes: u64, place: impl Fn(u32) -> Place) -> Result<impl Iterator<Item = Self>> {
        limits::check("the number of constants", (bytes / 4) as usize, limits::ARGUMENTS)?;
        let word = Scalar { kind: ScalarKind::Unsigned, bytes: 4 };
        Ok((0..bytes as u32 / 4).map(move |index| Self {
            name: format!("constant{index}"),
            type_name: "u32".into(),
            kind: ArgumentKind::Value { size: 4, elements: Some((word, 1)) },
            place: place(4 * index),
        }))
    }

    /// An argument with no name, or with one that an earlier argument has, is named by its position.
    pub(super) fn name_all(arguments: &mut [Self]) {
        let mut taken = HashSet::new();
        for argument in arguments.iter_mut() {
            if !taken.insert(argument.name.clone()) {
                argument.name.clear();
            }
        }
        for (position, argument) in arguments.iter_mut().enumerate().filter(|(_, it)| it.name.is_empty()) {
            argument.name = format!("arg{position}");
            while taken.contains(&argument.name) {
                argument.name.push('_');
            }
        }
    }
}
