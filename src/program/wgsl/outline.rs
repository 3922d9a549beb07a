//! What is kept of a module's text, so that one entry point can be read again without the others.

use super::passes::Names;
use super::syntax::{GlobalDeclaration, TranslationUnit, declared_name};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Outline {
    /// What the standard rejects in the module, and Halyard runs.
    pub warnings: Vec<String>,
    /// Where each declaration is, and the indices of those that it mentions. Empty if only naga could parse the text.
    declarations: Vec<(Range<usize>, Vec<usize>)>,
    functions: HashMap<String, usize>,
}

impl Outline {
    /// Call it before any pass has changed the tree, and `link` afterwards.
    pub fn new(unit: &TranslationUnit) -> Self {
        let all = || unit.global_declarations.iter();
        let functions = all().enumerate().filter(|(_, it)| matches!(it.node(), GlobalDeclaration::Function(_)));
        Self {
            warnings: Vec::new(),
            declarations: all().map(|declaration| (declaration.span().range(), Vec::new())).collect(),
            functions: functions.filter_map(|(index, it)| Some((declared_name(it)?.to_string(), index))).collect(),
        }
    }

    pub fn link(&mut self, names: Names) {
        self.declarations.iter_mut().zip(names.mentions).for_each(|(declaration, mentions)| declaration.1 = mentions);
    }

    /// Where the directives are, and each declaration that a function needs.
    pub fn ranges(&self, function: &str) -> Option<Vec<Range<usize>>> {
        let (mut pending, mut reached) = (vec![*self.functions.get(function)?], BTreeSet::new());
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(&self.declarations[index].1);
            }
        }
        let directives = 0..self.declarations[0].0.start;
        Some(std::iter::once(directives).chain(reached.into_iter().map(|it| self.declarations[it].0.clone())).collect())
    }
}
