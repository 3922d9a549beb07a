//! Symbol renaming. naga makes names unique and avoids most of MSL's reserved words. This replaces
//! every name, or else only those that naga's list misses or that its own output uses.

use naga::{Binding, BuiltIn, Function, Module, TypeInner};

const PREFIX: &str = "symbol";

const RESERVED_PREFIXES: &[&str] = &[PREFIX, "_", "naga", "Naga", "vb_", "METAL_", "MTL_"];
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "ulong", "simd", "coherent", "NULL", "offsetof", "typeof", "intptr_t", "uintptr_t", "char8_t", "SIZE_MAX",
    "concept", "consteval", "constinit", "requires", "co_await", "co_return", "co_yield",
];

struct Renamer {
    everything: bool,
    count: usize,
}

impl Renamer {
    fn replace(&mut self, name: &mut String) {
        *name = format!("{PREFIX}{}", self.count);
        self.count += 1;
    }

    fn visit<'a>(&mut self, names: impl IntoIterator<Item = &'a mut String>) {
        for name in names {
            // Names from SPIR-V are any text, which naga would trim into what may be one of these.
            let bare = name.trim_start_matches(|it: char| it.is_numeric()).trim_end_matches('_');
            let is_plain = bare.starts_with(|it: char| it.is_ascii_alphabetic());
            let is_reserved = RESERVED.contains(&bare) || RESERVED_PREFIXES.iter().any(|it| bare.starts_with(it));
            if self.everything || is_reserved || !is_plain {
                self.replace(name);
            }
        }
    }

    fn function(&mut self, function: &mut Function) {
        self.visit(&mut function.name);
        self.visit(function.arguments.iter_mut().flat_map(|argument| &mut argument.name));
        self.visit(function.local_variables.iter_mut().flat_map(|(_, local)| &mut local.name));
        self.visit(function.named_expressions.values_mut());
    }

    fn types(&mut self, ir: &mut Module) {
        // naga's helpers for external textures spell out these types' members.
        let fixed = [ir.special_types.external_texture_params, ir.special_types.external_texture_transfer_function];
        let handles: Vec<_> = ir.types.iter().map(|(handle, _)| handle).collect();
        for handle in handles.into_iter().filter(|&handle| !fixed.contains(&Some(handle))) {
            let mut ty = ir.types[handle].clone();
            self.visit(&mut ty.name);
            if let TypeInner::Struct { members, .. } = &mut ty.inner {
                for member in members {
                    match (&mut member.name, &member.binding) {
                        // To zero workgroup memory naga tests this name, which may be another variable's.
                        (Some(name), Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex))) => self.replace(name),
                        (name, _) => self.visit(name),
                    }
                }
            }
            if ty != ir.types[handle] {
                ir.types.replace(handle, ty);
            }
        }
    }
}

pub fn apply(ir: &mut Module, everything: bool) {
    let mut renamer = Renamer { everything, count: 0 };
    for entry in &mut ir.entry_points {
        renamer.visit([&mut entry.name]);
        renamer.function(&mut entry.function);
    }
    ir.functions.iter_mut().for_each(|(_, function)| renamer.function(function));
    renamer.visit(ir.global_variables.iter_mut().flat_map(|(_, variable)| &mut variable.name));
    renamer.visit(ir.constants.iter_mut().flat_map(|(_, constant)| &mut constant.name));
    renamer.types(ir);
}
