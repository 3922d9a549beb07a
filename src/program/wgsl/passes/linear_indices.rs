//! naga lacks the built-in values `global_invocation_index` and `workgroup_index`. An entry point that takes one becomes
//! a plain function, and a new entry point computes the values and calls it.

use super::Names;
use crate::base::Result;
use crate::program::wgsl::syntax::*;
use std::collections::{BTreeSet, HashMap};

const LINEAR: [&str; 2] = ["global_invocation_index", "workgroup_index"];

fn built_in(attributes: &Attributes) -> Option<String> {
    Some(as_name(attribute(attributes, "@builtin")?.first()?)?.to_string())
}

fn is_linear(name: &str) -> bool {
    LINEAR.contains(&name)
}

pub fn run(unit: &mut TranslationUnit, names: &mut Names) -> Result<()> {
    let mut structs = HashMap::new();
    for declaration in &mut unit.global_declarations {
        let GlobalDeclaration::Struct(declared) = declaration.node_mut() else { continue };
        let members: Option<Vec<_>> = declared.members.iter().map(|member| built_in(&member.attributes)).collect();
        structs.extend(members.map(|members| (declared.ident.clone(), members)));
        for member in declared.members.iter_mut().filter(|it| built_in(&it.attributes).is_some_and(|it| is_linear(&it)))
        {
            remove_attribute(&mut member.attributes, "@builtin");
        }
    }
    let mut wrappers = Vec::new();
    for declaration in &mut unit.global_declarations {
        let span = declaration.span();
        let GlobalDeclaration::Function(function) = declaration.node_mut() else { continue };
        let values =
            |it: &FormalParameter| built_in(&it.attributes).map(|it| vec![it]).or(structs.get(&it.ty.ident).cloned());
        let wanted = function.parameters.iter().map(values).collect::<Option<Vec<_>>>().unwrap_or_default();
        if attribute(&function.attributes, "@compute").is_some() && wanted.iter().flatten().any(|it| is_linear(it)) {
            wrappers.extend(wrap(function, &wanted, names, span)?);
        }
    }
    unit.global_declarations.extend(wrappers);
    Ok(())
}

/// `wanted` has the built-in values in each parameter.
fn wrap(
    kernel: &mut Function,
    wanted: &[Vec<String>],
    names: &mut Names,
    span: Span,
) -> Result<Vec<GlobalDeclarationNode>> {
    let mut given = BTreeSet::from(["global_invocation_id", "num_workgroups", "workgroup_id"]);
    given.extend(wanted.iter().flatten().map(String::as_str).filter(|name| !is_linear(name)));
    let locals: HashMap<_, _> = given.iter().map(|&name| (name, names.invent(name))).collect();
    let (counts, [width, height]) = (&locals["num_workgroups"], ["width", "height"].map(|it| names.invent(it)));
    let value = |name: &String| match (name.as_str(), &locals["global_invocation_id"], &locals["workgroup_id"]) {
        ("global_invocation_index", id, _) => {
            format!("{id}.x + {counts}.x * u32({width}) * ({id}.y + {counts}.y * u32({height}) * {id}.z)")
        }
        ("workgroup_index", _, id) => format!("{id}.x + {counts}.x * ({id}.y + {counts}.y * {id}.z)"),
        (name, ..) => locals[name].to_string(),
    };
    let arguments = kernel.parameters.iter().zip(wanted).map(|(parameter, values)| {
        format!("{}({})", parameter.ty, values.iter().map(value).collect::<Vec<_>>().join(", "))
    });
    let parameters = given.iter().map(|name| {
        let is_vector = name.ends_with("invocation_id") && !name.starts_with("subgroup") || name.contains("workgroup");
        format!("@builtin({name}) {}: {}", locals[name], if is_vector { "vec3u" } else { "u32" })
    });
    let (parameters, arguments) = (parameters.collect::<Vec<_>>().join(", "), arguments.collect::<Vec<_>>().join(", "));
    let body = names.invent("kernel");
    let text = format!("fn {}({parameters}) {{ {body}({arguments}); }}", kernel.ident);
    let mut wrapper = parse_snippet(&text, span).map_err(|cause| error!(Internal, "{cause} in `{text}`"))?;

    kernel.ident = body;
    kernel.parameters.iter_mut().for_each(|parameter| parameter.attributes.clear());
    if let GlobalDeclaration::Function(entry) = wrapper[0].node_mut() {
        entry.attributes = std::mem::take(&mut kernel.attributes);
        let sizes = attribute(&entry.attributes, "@workgroup_size").unwrap_or_default();
        let sizes = sizes.iter().cloned().chain(std::iter::repeat(build::integer(1, span)));
        let lets = [width, height].into_iter().zip(sizes);
        entry
            .body
            .statements
            .splice(..0, lets.map(|(name, size)| build::declaration(DeclarationKind::Let, &name, size)));
    }
    Ok(wrapper)
}
