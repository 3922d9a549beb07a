//! naga refuses `enable subgroups`, though it has the built-in functions, and the language extensions that other
//! passes provide.

use super::{Names, Remarks};
use crate::program::wgsl::constant::{Kind, Shape};
use crate::program::wgsl::syntax::*;

const PROVIDED: [&str; 7] = [
    "fragment_depth",
    "linear_indexing",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

/// Where each extension is first used.
struct Uses<'a> {
    names: &'a Names,
    offset: usize,
    f16: Option<usize>,
    subgroups: Option<usize>,
}

pub fn run(unit: &mut TranslationUnit, names: &Names, remarks: &mut Remarks) {
    let mut enabled = Vec::new();
    unit.global_directives.retain_mut(|directive| match directive {
        GlobalDirective::Enable(EnableDirective { extensions }) => {
            enabled.extend(extensions.clone());
            extensions.retain(|name| name != "subgroups");
            !extensions.is_empty()
        }
        GlobalDirective::Requires(RequiresDirective { extensions }) => {
            extensions.retain(|name| !PROVIDED.contains(&name.as_str()));
            !extensions.is_empty()
        }
        GlobalDirective::Diagnostic(_) => false,
    });
    let has = |extension: &str| enabled.iter().any(|name| name == extension);
    let mut uses = Uses { names, offset: 0, f16: None, subgroups: None };
    uses.unit(unit);
    let mut warn =
        |offset, name| remarks.warnings.push((offset, format!("the standard needs `enable {name};` for this")));
    if let Some(offset) = uses.subgroups.filter(|_| !has("subgroups")) {
        warn(offset, "subgroups");
    }
    // Programs rely on `enable subgroups` having allowed it.
    if let Some(offset) = uses.f16.filter(|_| has("subgroups") && !has("f16")) {
        warn(offset, "f16");
        unit.global_directives.push(GlobalDirective::Enable(EnableDirective { extensions: vec!["f16".into()] }));
    }
}

impl Visitor for Uses<'_> {
    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        self.offset = declaration.span().start;
        walk_global(self, declaration);
    }

    fn statement(&mut self, statement: &mut StatementNode) {
        self.offset = statement.span().start;
        walk_statement(self, statement);
    }

    fn expression(&mut self, expression: &mut ExpressionNode) {
        self.offset = expression.span().start;
        if let Expression::Literal(LiteralExpression::F16(_)) = expression.node() {
            self.f16.get_or_insert(self.offset);
        }
        walk_expression(self, expression);
    }

    fn reference(&mut self, reference: &mut TypeExpression) {
        let name = self.names.predeclared(reference).unwrap_or_default();
        if Kind::from_name(&name).or_else(|| Shape::from_name(&name)?.1) == Some(Kind::F16) {
            self.f16.get_or_insert(self.offset);
        } else if name.starts_with("subgroup") || name.starts_with("quad") {
            self.subgroups.get_or_insert(self.offset);
        }
        walk_reference(self, reference);
    }
}
