//! naga makes an alias a type of its own, and then writes SPIR-V and MSL that mix it with the type that it stands for.
//! So each use of an alias is replaced by its target.

use super::Names;
use crate::base::Result;
use crate::program::limits;
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

#[derive(Default)]
struct Expander {
    /// Each with the length of its text.
    targets: HashMap<Ident, (TypeExpression, usize)>,
    /// The length of all that has been copied.
    copied: usize,
}

pub fn expand(unit: &mut TranslationUnit, names: &Names) -> Result<()> {
    let mut expander = Expander::default();
    for index in names.in_order() {
        let (declaration, before) = (&mut unit.global_declarations[index], expander.copied);
        let has_arguments = matches!(declaration.node(), GlobalDeclaration::TypeAlias(it) if it.ty.template_args.is_some());
        expander.global(declaration);
        if let GlobalDeclaration::TypeAlias(alias) = declaration.node() {
            let length = expander.copied - before + if has_arguments { declaration.span().range().len() } else { 0 };
            expander.targets.insert(alias.ident.clone(), (alias.ty.clone(), length));
        }
    }
    limits::check("the bytes that aliases stand for, counted at each use,", expander.copied, limits::WGSL_BYTES)
}

impl Visitor for Expander {
    fn reference(&mut self, reference: &mut TypeExpression) {
        match self.targets.get(&reference.ident).filter(|_| reference.template_args.is_none()) {
            Some((target, length)) if self.copied <= limits::WGSL_BYTES => {
                *reference = target.clone();
                self.copied += length;
            }
            _ => walk_reference(self, reference),
        }
    }
}
