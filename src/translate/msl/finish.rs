//! Edits to naga's text. Each looks for words that `rename` keeps users' names from being, and
//! fails if a newer naga no longer writes them.

use super::layout::ArgumentTables;
use super::{MathMode, Role, Stage, Translation, vertex};
use crate::base::{Error, Result};
use crate::translate::portable::Foreign;
use naga::back::msl::VertexBufferMapping;

fn missing(part: &str) -> Error {
    error!(Internal, "naga's MSL does not have `{}`", part.trim())
}

fn split<'a>(code: &'a str, part: &str) -> Result<(&'a str, &'a str)> {
    code.split_once(part).ok_or_else(|| missing(part))
}

pub fn replace(code: &str, part: &str, with: &str) -> Result<String> {
    let (before, after) = split(code, part)?;
    Ok([before, with, after].concat())
}

/// naga reads whole strides, and so gives zeros for a last element that ends with its attributes,
/// as WebGPU allows.
pub fn bound_vertex_reads(mut code: String, buffers: &[VertexBufferMapping]) -> Result<String> {
    for VertexBufferMapping { id, stride, attributes, .. } in buffers {
        let (length, end) = (format!("_buffer_sizes.buffer_size{id}"), vertex::extent(attributes));
        let count = format!("({length} < {end}u ? 0u : ({length} - {end}u) / {stride}u + 1u)");
        code = replace(&code, &format!("({length} / {stride})"), &count)?;
        code = replace(&code, &format!("const vb_{id}_type vb_"), &format!("const device vb_{id}_type& vb_"))?;
    }
    Ok(code)
}

/// naga leaves the indices of threadgroup memory to Metal's compiler.
pub fn number_threadgroups(code: &str, entry_point: &str) -> Result<String> {
    let opening = format!(" {entry_point}(\n");
    let (before, rest) = split(code, &opening)?;
    let (arguments, body) = split(rest, ") {\n")?;
    let (mut text, mut index) = ([before, &opening].concat(), 0);
    for argument in arguments.lines() {
        text += argument;
        if argument.trim_start_matches([',', ' ']).starts_with("threadgroup ") {
            text += &format!(" [[threadgroup({index})]]");
            index += 1;
        }
        text.push('\n');
    }
    Ok(text + ") {\n" + body)
}

/// naga has `subgroupBarrier()` order only threadgroup memory.
pub fn order_all_memory(code: &str) -> String {
    let flags = ["threadgroup", "device", "texture"].map(|kind| format!("metal::mem_flags::mem_{kind}"));
    let barrier = |flags: &[String]| format!("metal::simdgroup_barrier({})", flags.join(" | "));
    code.replace(&barrier(&flags[..1]), &barrier(&flags))
}

/// Gives its body to a function that naga wrote empty.
pub fn define(translation: &mut Translation, function: &Foreign) -> Result<()> {
    let opening = format!(" {}(\n", function.name);
    let Some((before, rest)) = translation.source.split_once(&opening) else { return Ok(()) };
    let (parameters, rest) = split(rest, ") {\n")?;
    let names = parameters.lines().filter_map(|line| line.trim_end_matches(',').rsplit(' ').next());
    let body = names.enumerate().fold(function.body.clone(), |body, (at, name)| body.replace(&format!("${at}"), name));
    translation.source = format!("{before}{opening}{parameters}) {{\n    {body}\n}}\n{}", split(rest, "\n}\n")?.1);
    translation.language_version = translation.language_version.max((3, function.minor_version));
    Ok(())
}

/// Lays the lengths out by buffer index, so that one table serves every function of a pipeline
/// layout, and drops the argument if nothing reads it. Also tells whether it is still taken.
pub fn index_lengths(code: String, layout: &ArgumentTables) -> Result<(String, bool)> {
    const OPENING: &str = "struct _mslBufferSizes {\n";
    let Some((&last, _)) = layout.length_members.last_key_value() else { return Ok((code, false)) };
    let (before, rest) = split(&code, OPENING)?;
    let (_, after) = split(rest, "};\n")?;
    let member = |index| layout.length_members.get(&index).cloned().unwrap_or_else(|| format!("unused{index}"));
    let members: String = (0..=last).map(|index| format!("    uint {};\n", member(index))).collect();
    let declaration = [before, OPENING, &members, "};\n"].concat();
    if after.contains("_buffer_sizes.") {
        return Ok((declaration + after, true));
    }
    let argument = format!(", constant _mslBufferSizes& _buffer_sizes [[buffer({})]]\n", layout.lengths_index);
    // Calls still pass it on.
    let stand_in = "constant _mslBufferSizes _buffer_sizes = {};\n";
    Ok((declaration + stand_in + &replace(after, &argument, "")?, false))
}

/// How to call the code, for those who keep only its text, and a pragma: generated code has unused
/// variables, and some Metal drivers have reported that warning as an error.
pub fn preamble(translation: &Translation) -> String {
    let mut notes = vec![format!("entry point: {}", translation.entry_point)];
    if translation.stage == Stage::Compute {
        notes.push(format!("threads per threadgroup: {:?}", translation.workgroup_size));
    }
    notes.push(format!("fast math: {}", if translation.math_mode == MathMode::Fast { "on" } else { "off" }));
    for resource in &translation.resources {
        let what = match resource.role {
            Role::Binding(_, group, binding) => format!("group {group}, binding {binding}"),
            Role::VertexBuffer(slot) => format!("vertex buffer {slot}"),
            Role::Immediates => "push constants".into(),
            Role::Lengths => "a uint for each buffer index, with that buffer's length in bytes".into(),
        };
        let places = [("buffer", resource.buffer), ("texture", resource.texture), ("sampler", resource.sampler)];
        notes.extend(places.into_iter().filter_map(|(table, index)| Some(format!("{table} {}: {what}", index?))));
    }
    let allocations = translation.threadgroup_allocations.iter().enumerate();
    notes.extend(allocations.map(|(index, bytes)| format!("threadgroup memory {index}: {bytes} bytes")));
    format!("// {}\n#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wall\"\n#endif\n", notes.join("\n// "))
}
