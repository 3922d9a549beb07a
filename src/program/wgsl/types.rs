//! What a type is called, what members it has, and what kind of binding it makes.

use super::needs::scalar;
use crate::program::fields::Field;
use crate::program::{BindingKind, Channel, ImageFormat, ImageType, Slot};
use naga::common::wgsl::{ToWgsl, TypeContext};
use naga::{AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, Type, TypeInner};

pub fn type_name(ir: &naga::Module, ty: Handle<Type>) -> String {
    ir.to_ctx().type_to_string(ty)
}

/// A variable's members, or itself if it is not a structure.
pub(in crate::program) fn fields(ir: &naga::Module, variable: &GlobalVariable) -> Vec<Field> {
    let field = |name: &Option<String>, ty: Handle<Type>, offset| {
        let inner = &ir.types[ty].inner;
        let elements = match *inner {
            TypeInner::Scalar(element) => scalar(element).map(|element| (element, 1)),
            TypeInner::Vector { size, scalar: element } => scalar(element).map(|element| (element, size as u32)),
            _ => None,
        };
        let (name, size) = (name.clone().unwrap_or_default(), inner.size(ir.to_ctx()));
        Field { name, type_name: type_name(ir, ty), offset, size, elements, is_address: false }
    };
    match &ir.types[variable.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|it| field(&it.name, it.ty, it.offset)).collect(),
        _ => vec![field(&variable.name, variable.ty, 0)],
    }
}

pub(in crate::program) fn fields_at(ir: &naga::Module, slot: Slot) -> Vec<Field> {
    let place = Some(naga::ResourceBinding { group: slot.set, binding: slot.binding });
    let variable = ir.global_variables.iter().find(|(_, variable)| variable.binding == place);
    variable.map(|(_, variable)| fields(ir, variable)).unwrap_or_default()
}

/// The binding that a variable makes, or else what it is.
pub fn binding_kind(ir: &naga::Module, variable: &GlobalVariable) -> Result<BindingKind, String> {
    match (&ir.types[variable.ty].inner, variable.space) {
        (TypeInner::BindingArray { .. }, _) => Err("an array of descriptors".into()),
        (&TypeInner::Image { dim, arrayed, class }, _) => image_kind(dim, arrayed, class),
        (TypeInner::Sampler { .. }, _) => Ok(BindingKind::Sampler),
        (_, AddressSpace::Storage { .. }) => Ok(BindingKind::StorageBuffer),
        (_, AddressSpace::Uniform) => Ok(BindingKind::UniformBuffer),
        _ => Err("not a buffer, an image or a sampler".into()),
    }
}

pub fn has_16_bits(ir: &naga::Module, ty: Handle<Type>) -> bool {
    match &ir.types[ty].inner {
        TypeInner::Array { base, .. } => has_16_bits(ir, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| has_16_bits(ir, member.ty)),
        other => other.scalar().is_some_and(|scalar| scalar.width == 2),
    }
}

/// The kind of image or sampler, if it is one that Halyard's devices do not make.
pub fn unusual_image(ty: &TypeInner) -> Option<String> {
    Some(match *ty {
        TypeInner::Sampler { comparison: true } => "comparison samplers".into(),
        TypeInner::Image { dim: ImageDimension::Cube, .. } => "cube images".into(),
        TypeInner::Image { class, .. } => match class {
            ImageClass::Depth { .. } => "depth images".into(),
            ImageClass::External => "external images".into(),
            ImageClass::Sampled { multi: true, .. } => "multisampled images".into(),
            ImageClass::Storage { format, .. } if known_format(format).is_none() => {
                format!("images of format {}", format.to_wgsl())
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn known_format(format: naga::StorageFormat) -> Option<ImageFormat> {
    ImageFormat::all().find(|&known| format_name(known) == format.to_wgsl())
}

fn image_kind(dim: ImageDimension, arrayed: bool, class: ImageClass) -> Result<BindingKind, String> {
    let dimensions = match dim {
        ImageDimension::D1 => 1,
        ImageDimension::D2 | ImageDimension::Cube => 2,
        ImageDimension::D3 => 3,
    };
    let image = |kind, format| {
        let texel = scalar(naga::Scalar { kind, width: 4 }).ok_or("an image without a texel type")?.kind;
        Ok(ImageType { dimensions, arrayed, texel, format })
    };
    match class {
        ImageClass::Sampled { kind, .. } => image(kind, None).map(BindingKind::SampledImage),
        ImageClass::Depth { .. } | ImageClass::External => {
            image(naga::ScalarKind::Float, None).map(BindingKind::SampledImage)
        }
        ImageClass::Storage { format, .. } => {
            image(naga::Scalar::from(format).kind, known_format(format)).map(BindingKind::StorageImage)
        }
    }
}

fn format_name(format: ImageFormat) -> String {
    let channels = usize::from(format.channels);
    let kind = match format.channel {
        Channel::Unorm8 | Channel::Unorm16 => "unorm",
        Channel::Snorm8 | Channel::Snorm16 => "snorm",
        Channel::Uint8 | Channel::Uint16 | Channel::Uint32 => "uint",
        Channel::Sint8 | Channel::Sint16 | Channel::Sint32 => "sint",
        Channel::Float16 | Channel::Float32 => "float",
    };
    format!("{}{}{kind}", &"rgba"[..channels], format.size() / channels * 8)
}
