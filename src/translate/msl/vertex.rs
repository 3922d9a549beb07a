//! Vertex pulling. naga trusts its description of the buffers, so WebGPU's rules are checked here.

use super::layout::ArgumentTables;
use super::vertex_formats::{format, name};
use super::{Request, Role, Stage, VertexBuffer};
use crate::base::{Context, Result};
use naga::back::msl::{AttributeMapping, VertexBufferMapping, VertexBufferStepMode};
use naga::{Binding, ScalarKind, TypeInner};
use std::collections::BTreeMap;

/// WebGPU's `maxVertexBufferArrayStride`.
const MAX_STRIDE: u32 = 2048;

/// The bytes of an element that its attributes reach.
pub fn extent(attributes: &[AttributeMapping]) -> u64 {
    attributes.iter().map(|it| u64::from(it.offset) + it.format.size()).max().unwrap_or(0)
}

/// The buffers that the shader reads its inputs from; none unless it pulls them.
pub fn pull(
    ir: &naga::Module,
    stage: Stage,
    request: &Request,
    layout: &mut ArgumentTables,
) -> Result<Vec<VertexBufferMapping>> {
    let mut mappings = Vec::new();
    if stage != Stage::Vertex || !request.vertex_pulling {
        return Ok(mappings);
    }
    let mut formats = BTreeMap::new();
    for (&slot, buffer) in request.vertex_buffers.iter().filter(|(_, buffer)| !buffer.attributes.is_empty()) {
        let index = layout.add_buffer(Role::VertexBuffer(slot))?;
        layout.length_members.insert(index, format!("buffer_size{index}"));
        let mapping = mapping(buffer, index).context(|| format!("in vertex buffer {slot}"))?;
        for &AttributeMapping { shader_location: location, format, .. } in &mapping.attributes {
            ensure!(
                formats.insert(location, format).is_none(),
                InvalidArgument,
                "location {location} has two attributes"
            );
        }
        mappings.push(mapping);
    }
    for (location, kind) in inputs(ir) {
        let Some(&format) = formats.get(&location) else {
            fail!(InvalidArgument, "the input at location {location} has no vertex attribute");
        };
        let name = name(format);
        let given = match &name[..4] {
            "uint" => ScalarKind::Uint,
            "sint" => ScalarKind::Sint,
            _ => ScalarKind::Float,
        };
        ensure!(
            given == kind,
            InvalidArgument,
            "the input at location {location} is a {kind:?}, and its format is {name}"
        );
    }
    Ok(mappings)
}

fn mapping(buffer: &VertexBuffer, index: u8) -> Result<VertexBufferMapping> {
    let stride = buffer.stride;
    let allowed = stride.is_multiple_of(4) && stride <= MAX_STRIDE;
    ensure!(allowed, InvalidArgument, "the stride is {stride}; it must be a multiple of 4, up to {MAX_STRIDE}");
    let mut attributes = Vec::new();
    for attribute in &buffer.attributes {
        let (format, offset) = (format(&attribute.format)?, attribute.offset);
        let unit = format.size().min(4) as u32;
        ensure!(
            offset.is_multiple_of(unit),
            InvalidArgument,
            "an attribute's offset, {offset}, is not a multiple of {unit}"
        );
        attributes.push(AttributeMapping { shader_location: attribute.location, offset, format });
    }
    let (end, limit) = (extent(&attributes), if stride == 0 { MAX_STRIDE } else { stride });
    ensure!(end <= limit.into(), InvalidArgument, "an attribute ends at byte {end}; the limit is {limit}");
    let (stride, step_mode) = match (stride, buffer.per_instance) {
        (0, _) => (end as u32, VertexBufferStepMode::Constant),
        (_, true) => (stride, VertexBufferStepMode::ByInstance),
        (_, false) => (stride, VertexBufferStepMode::ByVertex),
    };
    Ok(VertexBufferMapping { id: index.into(), stride, step_mode, attributes })
}

fn inputs(ir: &naga::Module) -> impl Iterator<Item = (u32, ScalarKind)> {
    let leaves = ir.entry_points[0].function.arguments.iter().flat_map(|argument| match &ir.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|member| (&member.binding, member.ty)).collect(),
        _ => vec![(&argument.binding, argument.ty)],
    });
    leaves.filter_map(|(binding, ty)| match binding {
        Some(Binding::Location { location, .. }) => Some((*location, ir.types[ty].inner.scalar_kind()?)),
        _ => None,
    })
}
