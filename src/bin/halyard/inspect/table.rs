//! The records as text for people.

use super::records::{Argument, Binding, EntryPoint, Executable, Place, Specialization, Supplied};
use crate::report::{printable, table};
use halyard::Result;
use serde_json::Value;
use std::fmt;

pub fn print(label: &str, executable: &Executable) -> Result<()> {
    let format = printable(executable.format);
    match &executable.error {
        Some(error) => say!("{label}: {format}, which cannot be loaded: {error}"),
        None => say!("{label}: {format}; entry points: {}", executable.entry_points.len()),
    }
    executable.entry_points.iter().try_for_each(print_entry)
}

fn print_entry(entry: &EntryPoint) -> Result<()> {
    let size = entry.required_workgroup_size.unwrap_or(entry.workgroup_size);
    let [x, y, z] = size.map(|size| if size == 0 { "?".into() } else { size.to_string() });
    let subgroups = match (entry.required_subgroup_size, entry.min_subgroup_size) {
        (Some(size), _) => format!("exactly {size} wide"),
        (_, Some(size)) => format!("at least {size} wide"),
        _ => "not used".into(),
    };
    let choice = match entry.required_workgroup_size {
        Some(_) => ", required",
        None if entry.supplied.iter().any(|supplied| supplied.value == "local_size") => ", or as launched",
        None => "",
    };
    say!("\nentry point {}: {}", entry.ordinal, printable(entry.name));
    say!("  workgroup size    {x} x {y} x {z}{choice}");
    say!("  workgroup memory  {} bytes", entry.workgroup_memory);
    say!("  push constants    {} bytes", entry.push_constant_size);
    say!("  subgroups         {subgroups}");
    say!("  features          {}", if entry.features.is_empty() { "none".into() } else { entry.features.join(", ") });
    section(["argument", "name", "kind", "type", "place"], &entry.arguments, argument)?;
    let members: Vec<_> = entry.arguments.iter().flat_map(|argument| &argument.members).collect();
    section(["member", "type", "offset", "bytes"], &members, |(_, member)| {
        let type_name = if member.is_address { "address" } else { &member.type_name };
        [member.name.clone(), type_name.into(), member.offset.to_string(), member.size.to_string()]
    })?;
    section(["set", "binding", "name", "kind", "access", "least bytes"], &entry.bindings, binding)?;
    section(["specialisation", "name", "type", "default"], &entry.specializations, specialization)?;
    section(["supplied", "place"], &entry.supplied, supplied)
}

fn section<T, const N: usize>(headings: [&str; N], items: &[T], row: fn((usize, &T)) -> [String; N]) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    say!("");
    table("  ", headings, items.iter().enumerate().map(row))
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn argument((position, argument): (usize, &Argument)) -> [String; 5] {
    let kind = argument.size.map_or_else(|| argument.kind.into(), |size| format!("{size}-byte value"));
    let type_name = match (argument.type_name, &argument.element, argument.count) {
        ("", Some(element), Some(1)) => element.clone(),
        ("", Some(element), Some(count)) => format!("{count} x {element}"),
        (name, ..) => name.into(),
    };
    [position.to_string(), argument.name.into(), kind, type_name, argument.place.to_string()]
}

fn binding((_, found): (usize, &Binding)) -> [String; 6] {
    let image = found.image.as_ref().map(|image| {
        let layers = if image.arrayed { " array" } else { "" };
        format!(", {}D{layers} of {}", image.dimensions, image.format.as_ref().unwrap_or(&image.texel))
    });
    let kind = found.kind.replace('_', " ") + &image.unwrap_or_default();
    let access = found.access.replace('_', ", ");
    [found.set.to_string(), found.binding.to_string(), found.name.into(), kind, access, found.min_size.to_string()]
}

fn specialization((_, constant): (usize, &Specialization)) -> [String; 4] {
    let default = constant.default.as_ref().map_or_else(|| "none".into(), plain);
    [constant.id.to_string(), constant.name.into(), constant.type_name.clone(), default]
}

fn supplied((_, supplied): (usize, &Supplied)) -> [String; 2] {
    let details = supplied.details.as_object().into_iter().flatten();
    let details: String = details.map(|(key, value)| format!(", {key} {}", plain(value))).collect();
    [supplied.value.replace('_', " ") + &details, supplied.place.to_string()]
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Binding { set, binding } => write!(f, "set {set}, binding {binding}"),
            Self::PushConstants { offset } => write!(f, "push constants, byte {offset}"),
            Self::Block { set, binding, offset } => write!(f, "set {set}, binding {binding}, byte {offset}"),
            Self::Specialization { id, unit: 1 } => write!(f, "specialisation {id}"),
            Self::Specialization { id, unit } => write!(f, "specialisation {id}, in units of {unit} bytes"),
            Self::AddressTable { index } => write!(f, "address {index}"),
            Self::None => f.write_str("unused"),
        }
    }
}
