//! From text to naga's validated IR, through the passes. Messages give places in the user's own text.

use super::messages::place;
use super::outline::Outline;
use super::passes::{self, Names, Remarks};
use super::syntax::{self, Printed, TranslationUnit};
use super::{explain, needs, uniformity, validate};
use crate::base::{Error, Result};
use crate::program::limits::Budget;
use naga::valid::ModuleInfo;

/// No more are reported for one module.
const MAX_WARNINGS: usize = 16;

pub struct Lowered {
    pub ir: naga::Module,
    pub info: ModuleInfo,
    pub outline: Outline,
}

/// Reads a whole module, which is within the limits.
pub fn module(source: &str, budget: &Budget) -> Result<Lowered> {
    let mut remarks = Remarks::default();
    let (mut lowered, printed) = match syntax::parse(source) {
        Ok(syntax::Tree { mut unit, unparenthesized }) => {
            let message = "the standard needs parentheses where these operators are mixed";
            remarks.warnings.extend(unparenthesized.map(|offset| (offset, message.into())));
            let mut outline = Outline::new(&unit);
            let (ir, info, names, printed) = tree(source, &mut unit, false, &mut remarks, budget)?;
            outline.link(names);
            (Lowered { ir, info, outline }, Some(printed))
        }
        // naga explains a mistake better, and has syntax of its own for stages other than compute.
        Err(cause) => {
            let (ir, info) = Reader { source, printed: None }.read(&Names::default(), budget)?;
            let message = "this is not standard syntax, so the module is read without Halyard's corrections to naga";
            remarks.warnings.push((cause.span.start, message.into()));
            (Lowered { ir, info, outline: Outline::default() }, None)
        }
    };
    let reader = Reader { source, printed: printed.as_ref() };
    for span in uniformity::divergent_barriers(&lowered.ir).into_iter().take(MAX_WARNINGS) {
        let message = "only some of a workgroup's invocations may reach this barrier, which the standard rejects";
        remarks.warnings.push((reader.origin(span).unwrap_or_default(), message.into()));
    }
    remarks.warnings.sort();
    remarks.warnings.dedup();
    let warnings = remarks.warnings.iter().take(MAX_WARNINGS);
    lowered.outline.warnings =
        warnings.map(|(at, message)| format!("WGSL at {}: {message}", place(source, *at))).collect();
    Ok(lowered)
}

/// Reads a tree that came from `source`, and in which overrides have become constants.
pub fn specialized(source: &str, unit: &mut TranslationUnit) -> Result<(naga::Module, ModuleInfo)> {
    tree(source, unit, true, &mut Remarks::default(), &Budget::default()).map(|(ir, info, ..)| (ir, info))
}

fn tree(
    source: &str,
    unit: &mut TranslationUnit,
    is_specialized: bool,
    remarks: &mut Remarks,
    budget: &Budget,
) -> Result<(naga::Module, ModuleInfo, Names, Printed)> {
    let names = passes::on_tree(unit, is_specialized, remarks)?;
    if let Some((offset, message)) = &remarks.error {
        return Err(fault(source, Some(*offset), message));
    }
    let printed = syntax::print(unit);
    let (ir, info) = Reader { source, printed: Some(&printed) }.read(&names, budget)?;
    Ok((ir, info, names, printed))
}

/// Has naga read what was printed, or else the source itself.
struct Reader<'a> {
    source: &'a str,
    printed: Option<&'a Printed>,
}

impl Reader<'_> {
    fn origin(&self, span: naga::Span) -> Option<usize> {
        let offset = span.to_range()?.start;
        Some(self.printed.map_or(offset, |printed| printed.origin(offset, self.source)))
    }

    fn fault(&self, span: Option<naga::Span>, message: &str) -> Error {
        fault(self.source, span.and_then(|span| self.origin(span)), message)
    }

    fn read(&self, names: &Names, budget: &Budget) -> Result<(naga::Module, ModuleInfo)> {
        let text = self.printed.map_or_else(|| without_subgroups(self.source), |printed| printed.text.as_str().into());
        let mut ir = naga::front::wgsl::parse_str(&text).map_err(|cause| {
            let labels = cause.labels().map(|(_, label)| label).filter(|it| !it.is_empty() && *it != cause.message());
            let parts: Vec<_> = [cause.message()].into_iter().chain(labels).chain(cause.notes()).collect();
            self.fault(cause.labels().next().map(|(span, _)| span), &parts.join("; "))
        })?;
        needs::check_types(&ir)?;
        passes::on_ir(&mut ir, names)?.map_err(|(span, message)| self.fault(Some(span), message))?;
        // naga keeps a table of every variable for every function.
        budget.spend((ir.functions.len() + ir.entry_points.len()) * ir.global_variables.len() / 16)?;
        // The spans go from the whole function to the expression at fault.
        let info = validate(&ir).map_err(|it| self.fault(it.spans().last().map(|it| it.0), &explain(it.as_inner())))?;
        Ok((ir, info))
    }
}

/// naga would stop at `enable subgroups`, before the mistake. The extension in its place keeps every offset.
fn without_subgroups(source: &str) -> std::borrow::Cow<'_, str> {
    let mut directives = super::scan::tokens(source).take_while(|(_, token)| !matches!(*token, "@" | "fn" | "{" | "="));
    match directives.find(|(_, token)| *token == "subgroups") {
        Some((offset, token)) => [&source[..offset], "f16      ", &source[offset + token.len()..]].concat().into(),
        None => source.into(),
    }
}

fn fault(source: &str, offset: Option<usize>, message: &str) -> Error {
    match offset {
        Some(offset) => error!(InvalidArgument, "WGSL error at {}: {message}", place(source, offset)),
        None => error!(InvalidArgument, "WGSL error: {message}"),
    }
}
