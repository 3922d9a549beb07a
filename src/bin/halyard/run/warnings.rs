//! Arrays that may not hold what their kernel expects. None is an error, since a kernel may read any bits as any type.

use super::launch::{ArgumentValue, Call};
use crate::array::scalar_name;
use crate::report;
use halyard::Result;
use halyard::program::{Format, Place, Program, Scalar, ScalarKind};

pub fn warn_of_arrays(call: &Call, program: &Program, ordinal: usize) -> Result<()> {
    let (entry, members) = (program.entry_point(ordinal)?, program.members(ordinal)?);
    let arrays: Vec<_> = match call {
        Call::Bindings { bindings, .. } => {
            let position = |slot| entry.arguments.iter().position(|argument| argument.place == Place::Binding(slot));
            bindings.iter().map(|(slot, data)| (position(*slot), data)).collect()
        }
        Call::Arguments(all) => (all.iter())
            .filter_map(|(target, given)| match given {
                ArgumentValue::Buffer(data) => Some(((!target.is_member).then_some(target.position), data)),
                _ => None,
            })
            .collect(),
    };
    let arrays = arrays.iter().filter_map(|(position, data)| Some((*position, data.contents.element.as_scalar()?)));
    // NumPy's default types have 64 bits.
    let has_wide_types = ["shaderFloat64", "shaderInt64"].iter().any(|&name| entry.features.contains(name));
    if let Some((_, scalar)) = arrays.clone().find(|(_, scalar)| scalar.bytes == 8 && !has_wide_types) {
        report::warn(&format!("an array holds {}, and `{}` has no 64-bit types", scalar_name(scalar), entry.name));
    }
    for (position, given) in arrays.filter(|(_, scalar)| scalar.bytes < 8 || has_wide_types) {
        let Some((position, wanted)) = position.and_then(|it| Some((it, members.only_scalar(it)?))) else { continue };
        if is_surprising(given, wanted, program.format) {
            let (name, [given, wanted]) = (&entry.arguments[position].name, [given, wanted].map(scalar_name));
            report::warn(&format!("the array for `{name}` holds {given}, and `{}` reads it as {wanted}", entry.name));
        }
    }
    Ok(())
}

fn is_surprising(given: Scalar, wanted: Scalar, format: Format) -> bool {
    let is_real = |scalar: Scalar| scalar.kind == ScalarKind::Float;
    // Small numbers are packed into words, raw bytes are anything, and compilers reach any type through integers.
    let is_packed = given.bytes == 1 || (!is_real(wanted) && given.bytes < wanted.bytes);
    let is_generated = !is_real(wanted) && !matches!(format, Format::Spirv | Format::Wgsl);
    (is_real(given) != is_real(wanted) || given.bytes != wanted.bytes) && !is_packed && !is_generated
}
