//! Ties each use of a name to its declaration, so that later passes need not know about scopes.
//!
//! An [`Ident`] is equal only to its own clones. Afterwards a use is a clone of its declaration's, and one of WGSL's
//! own names equals nothing.

use crate::program::wgsl::constant::{Kind, Shape};
use crate::program::wgsl::syntax::*;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Names {
    /// For each of the module's declarations, the indices of those that it mentions.
    pub mentions: Vec<Vec<usize>>,
    declared: HashSet<Ident>,
    taken: HashSet<String>,
    invented: usize,
    /// The user's name for each of the module's declarations that had to be given another.
    originals: HashMap<String, String>,
}

impl Names {
    /// The name of a type or function, if it is WGSL's own.
    pub fn predeclared(&self, reference: &TypeExpression) -> Option<String> {
        (!self.declared.contains(&reference.ident)).then(|| reference.ident.to_string())
    }

    /// A name that the module does not have.
    pub fn invent(&mut self, stem: &str) -> Ident {
        loop {
            self.invented += 1;
            let name = format!("{stem}_{}", self.invented);
            if !self.taken.contains(&name) {
                let ident = Ident::new(name);
                self.declared.insert(ident.clone());
                return ident;
            }
        }
    }

    /// The module's declarations, each after those that it mentions. naga reports any cycle.
    pub fn in_order(&self) -> Vec<usize> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.mentions.len()]);
        let mut pending: Vec<_> = (0..self.mentions.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_ready)) = pending.pop() {
            if is_ready {
                order.push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                pending.push((index, true));
                pending.extend(self.mentions[index].iter().map(|&mentioned| (mentioned, false)));
            }
        }
        order
    }

    /// Gives back the names by which users find kernels, arguments and overrides.
    pub fn restore(&self, ir: &mut naga::Module) {
        let variables = ir.global_variables.iter_mut().flat_map(|(_, it)| &mut it.name);
        let overrides = ir.overrides.iter_mut().flat_map(|(_, it)| &mut it.name);
        for name in variables.chain(overrides).chain(ir.entry_points.iter_mut().map(|it| &mut it.name)) {
            self.originals.get(name).inspect(|original| name.clone_from(original));
        }
    }
}

/// Passes write these names, so the user's declarations must not hide them.
fn is_written_by_passes(name: &str) -> bool {
    Kind::from_name(name).is_some()
        || Shape::from_name(name).is_some()
        || matches!(name, "modf" | "frexp" | "subgroupExclusiveAdd")
}

#[derive(Default)]
struct Spellings(HashSet<String>);

impl Visitor for Spellings {
    fn reference(&mut self, reference: &mut TypeExpression) {
        self.0.insert(reference.ident.to_string());
        walk_reference(self, reference);
    }

    fn declare_local(&mut self, name: &mut Ident) {
        self.0.insert(name.to_string());
    }
}

#[derive(Default)]
struct Resolver {
    names: Names,
    globals: HashMap<String, (Ident, usize)>,
    /// For each spelling, the local declarations that are in scope, and the depth of each one's scope.
    locals: HashMap<String, Vec<(Ident, usize)>>,
    scopes: Vec<Vec<String>>,
    /// An alias's target is copied to where the alias is used, and must mean the same there.
    in_aliases: Spellings,
}

pub fn resolve(unit: &mut TranslationUnit) -> Names {
    let (mut resolver, mut spellings) = (Resolver::default(), Spellings::default());
    spellings.unit(unit);
    let declared = || unit.global_declarations.iter().enumerate().filter_map(|(at, it)| Some((declared_name(it)?, at)));
    resolver.names.taken = spellings.0.into_iter().chain(declared().map(|(name, _)| name.to_string())).collect();
    for (ident, index) in declared() {
        let name = ident.to_string();
        // A name that is declared twice stays so, for naga to report.
        let known = resolver.globals.get(&name).map(|(first, _)| first.to_string());
        if is_written_by_passes(&name) {
            let new = known.unwrap_or_else(|| resolver.names.invent(&name).to_string());
            resolver.names.originals.insert(new.clone(), name.clone());
            ident.clone().rename(new);
        }
        resolver.names.declared.insert(ident.clone());
        resolver.globals.insert(name, (ident.clone(), index));
    }
    for alias in unit.global_declarations.iter_mut().filter(|declaration| declaration.is_type_alias()) {
        resolver.in_aliases.global(alias);
    }
    resolver.unit(unit);
    resolver.names
}

impl Visitor for Resolver {
    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        self.names.mentions.push(Vec::new());
        walk_global(self, declaration);
    }

    fn reference(&mut self, reference: &mut TypeExpression) {
        let name = reference.ident.to_string();
        if let Some((local, _)) = self.locals.get(&name).and_then(|visible| visible.last()) {
            reference.ident = local.clone();
        } else if let Some((global, index)) = self.globals.get(&name) {
            reference.ident = global.clone();
            self.names.mentions.last_mut().into_iter().for_each(|mentions| mentions.push(*index));
        }
        walk_reference(self, reference);
    }

    fn declare_local(&mut self, ident: &mut Ident) {
        let (name, depth) = (ident.to_string(), self.scopes.len());
        let visible = self.locals.entry(name.clone()).or_default();
        if let Some((twin, _)) = visible.last().filter(|earlier| earlier.1 == depth) {
            ident.rename(twin.to_string());
        } else if is_written_by_passes(&name) || self.in_aliases.0.contains(&name) {
            *ident = self.names.invent(&name);
        }
        self.names.declared.insert(ident.clone());
        visible.push((ident.clone(), depth));
        self.scopes[depth - 1].push(name);
    }

    fn enter_scope(&mut self) {
        self.scopes.push(Vec::new());
    }

    fn leave_scope(&mut self) {
        for name in self.scopes.pop().into_iter().flatten() {
            self.locals.get_mut(&name).and_then(Vec::pop);
        }
    }
}
