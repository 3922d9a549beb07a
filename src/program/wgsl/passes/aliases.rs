//! naga makes an alias a type of its own, and then writes SPIR-V and MSL that mix it with the type that it stands for.
//! So each use of an alias is replaced by its target.

use super::Names;
use crate::base::Result;
use crate::program::limits;
use crate::program::wgsl::syntax::*;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
struct Expander {
    /// Each with the length of its text.
    targets: HashMap<Ident, (TypeExpression, usize)>,
    /// The length of all that has been copied.
    copied: usize,
    overrides: HashSet<Ident>,
    /// The declaration in hand computes with an override. naga would take each copy of such a length for another.
    has_computed_length: bool,
}

pub fn expand(unit: &mut TranslationUnit, names: &Names) -> Result<()> {
    let mut expander = Expander::default();
    for index in names.in_order() {
        let (declaration, before) = (&mut unit.global_declarations[index], expander.copied);
        let has_arguments =
            matches!(declaration.node(), GlobalDeclaration::TypeAlias(it) if it.ty.template_args.is_some());
        expander.has_computed_length = false;
        expander.global(declaration);
        if let GlobalDeclaration::TypeAlias(alias) = declaration.node()
            && !expander.has_computed_length
        {
            let length = expander.copied - before + if has_arguments { declaration.span().range().len() } else { 0 };
            expander.targets.insert(alias.ident.clone(), (alias.ty.clone(), length));
        }
    }
    limits::check("the bytes that aliases stand for, counted at each use,", expander.copied, limits::WGSL_BYTES)
}

impl Visitor for Expander {
    fn declaration(&mut self, declaration: &mut Declaration) {
        self.overrides.extend(declaration.kind.is_override().then(|| declaration.ident.clone()));
        walk_declaration(self, declaration);
    }

    fn reference(&mut self, reference: &mut TypeExpression) {
        self.has_computed_length |= self.overrides.contains(&reference.ident);
        match self.targets.get(&reference.ident).filter(|_| reference.template_args.is_none()) {
            Some((target, length)) if self.copied <= limits::WGSL_BYTES => {
                *reference = target.clone();
                self.copied += length;
            }
            _ => walk_reference(self, reference),
        }
    }
}
