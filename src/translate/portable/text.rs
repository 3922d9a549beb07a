//! Mends the WGSL that naga writes, in its syntax tree, and reads the result back.

use crate::base::{Context, Result};
use crate::program::wgsl::syntax::*;
use crate::program::wgsl::{self, has_packed_uniforms};
use naga::common::wgsl::TryToWgsl;
use naga::{PredeclaredType, TypeInner};
use std::collections::{BTreeSet, HashMap};

/// Starts the name of an atomic that nothing else uses. naga never writes two underscores in a row.
const SPARE: &str = "spare__";

/// One of the types that have no name in WGSL.
enum Unnamed {
    /// What `modf` or `frexp` gives, with an expression that is all zeros.
    Split(ExpressionNode),
    /// What a compare-exchange of this scalar gives. Only another compare-exchange can initialise such a variable.
    Exchange(&'static str),
}

/// `text` is what naga wrote of `module`, whose entry point should be called `name`.
pub fn mend(text: &str, module: &naga::Module, name: &str, uses_subgroups: bool) -> Result<String> {
    let parsed = parse(text);
    let mut unit = parsed.map_err(|cause| error!(Internal, "naga wrote WGSL that cannot be parsed: {cause}"))?.unit;
    restore_layouts(&mut unit, module)?;
    let spare_atomics = BTreeSet::new();
    let mut names = Mender { wanted: name, is_taken: false, unnamed: unnamed_types(module), spare_atomics };
    names.unit(&mut unit);
    // naga adds `_` to every name that ends in a digit, as it keeps such names for itself.
    if let Some(GlobalDeclaration::Function(entry)) = unit.global_declarations.last_mut().map(Spanned::node_mut)
        && name.ends_with(|last: char| last.is_ascii_digit())
        && !names.is_taken
        && *entry.ident.name() == format!("{name}_")
    {
        entry.ident.rename(name.into());
    }
    for scalar in names.spare_atomics {
        let declared = parse_snippet(&format!("var<workgroup> {SPARE}{scalar}: atomic<{scalar}>;"), Span::default());
        unit.global_declarations.extend(declared.map_err(|cause| error!(Internal, "{cause}"))?);
    }
    if uses_subgroups {
        // SPIR-V has no uniformity rule for subgroup operations, so its kernels need not meet WGSL's.
        let rule = DiagnosticDirective { severity: DiagnosticSeverity::Off, rule_name: "subgroup_uniformity".into() };
        unit.global_directives.extend([EnableDirective { extensions: vec!["subgroups".into()] }.into(), rule.into()]);
    }
    if has_packed_uniforms(module) {
        unit.global_directives
            .push(RequiresDirective { extensions: vec!["uniform_buffer_standard_layout".into()] }.into());
    }
    let text = print(&unit).text;
    let reread = wgsl::parse(text.as_bytes()).context(|| "in the WGSL that was written".into());
    let (_, outline) = reread.map_err(|cause| match cause.code() {
        crate::Code::InvalidArgument => error!(Unimplemented, "WGSL cannot express this: {}", cause.message()),
        _ => cause,
    })?;
    outline.warnings.iter().for_each(|warning| log!(Warning, "in what was written, {warning}"));
    Ok(text)
}

fn unnamed_types(module: &naga::Module) -> HashMap<String, Unnamed> {
    let mut names = naga::FastHashMap::default();
    naga::proc::Namer::default().reset(
        module,
        Default::default(),
        Default::default(),
        Default::default(),
        &[],
        &mut names,
    );
    let zeros = |function, size: Option<naga::VectorSize>, scalar: naga::Scalar| {
        let (component, span) = (scalar.try_to_wgsl()?, Span::default());
        let vector = size.map(|size| build::predeclared(&format!("vec{}", size as u8), Some(component)));
        let zero = build::call(vector.unwrap_or_else(|| build::predeclared(component, None)), Vec::new(), span);
        Some(Unnamed::Split(build::call(build::predeclared(function, None), vec![zero], span)))
    };
    let described = module.special_types.predeclared_types.iter().filter_map(|(which, &handle)| {
        let value = match *which {
            PredeclaredType::ModfResult { size, scalar } => zeros("modf", size, scalar),
            PredeclaredType::FrexpResult { size, scalar } => zeros("frexp", size, scalar),
            PredeclaredType::AtomicCompareExchangeWeakResult(scalar) => scalar.try_to_wgsl().map(Unnamed::Exchange),
        };
        Some((names.remove(&naga::proc::NameKey::Type(handle))?, value?))
    });
    described.collect()
}

struct Mender<'a> {
    wanted: &'a str,
    /// Something else has the name that the entry point should have.
    is_taken: bool,
    /// By naga's names for them.
    unnamed: HashMap<String, Unnamed>,
    /// The scalars of which an atomic named [`SPARE`] is needed.
    spare_atomics: BTreeSet<&'static str>,
}

impl Visitor for Mender<'_> {
    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        self.is_taken |= declared_name(declaration).is_some_and(|name| *name.name() == self.wanted);
        walk_global(self, declaration);
    }

    fn reference(&mut self, reference: &mut TypeExpression) {
        self.is_taken |= *reference.ident.name() == self.wanted;
        walk_reference(self, reference);
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        // naga spells out the types of what `modf`, `frexp` and a compare-exchange give, which have no names in WGSL.
        if let Some(unnamed) = declaration.ty.as_ref().and_then(|ty| self.unnamed.get(&ty.ident.to_string())) {
            declaration.ty = None;
            declaration.initializer.get_or_insert_with(|| match unnamed {
                Unnamed::Split(zeros) => zeros.clone(),
                Unnamed::Exchange(scalar) => {
                    self.spare_atomics.insert(scalar);
                    let (spare, span) = (Ident::new(format!("{SPARE}{scalar}")), Span::default());
                    let pointer = build::unary(UnaryOperator::AddressOf, build::name(&spare, span));
                    let arguments = vec![pointer, build::integer(0, span), build::integer(0, span)];
                    build::call(build::predeclared("atomicCompareExchangeWeak", None), arguments, span)
                }
            });
        }
        walk_declaration(self, declaration);
    }

    fn expression(&mut self, expression: &mut ExpressionNode) {
        let span = expression.span();
        // naga leaves out the argument where it is `true`.
        if let Expression::FunctionCall(FunctionCall { ty, arguments }) = expression.node_mut()
            && *ty.ident.name() == "subgroupBallot"
            && arguments.is_empty()
        {
            arguments.push(build::literal(LiteralExpression::Bool(true), span));
        }
        walk_expression(self, expression);
    }
}

/// naga writes no `@size` or `@align`. A member is given a size wherever the next one would otherwise start too soon.
fn restore_layouts(unit: &mut TranslationUnit, module: &naga::Module) -> Result<()> {
    let mut layouts = naga::proc::Layouter::default();
    layouts.update(module.to_ctx()).map_err(|cause| error!(Internal, "{cause}"))?;
    let special = &module.special_types;
    let external = special.external_texture_params.iter().chain(&special.external_texture_transfer_function);
    let predeclared: Vec<_> = special.predeclared_types.values().chain(external).collect();
    let structs = module.types.iter().filter(|(handle, _)| !predeclared.contains(&handle));
    let structs = structs.filter_map(|(handle, ty)| match &ty.inner {
        TypeInner::Struct { members, span } => Some((handle, members, *span)),
        _ => None,
    });
    let written = unit.global_declarations.iter_mut().filter_map(|declaration| match declaration.node_mut() {
        GlobalDeclaration::Struct(declared) => Some(declared),
        _ => None,
    });
    let (structs, written): (Vec<_>, Vec<_>) = (structs.collect(), written.collect());
    let is_alike = structs.iter().map(|it| it.1.len()).eq(written.iter().map(|it| it.members.len()));
    ensure!(is_alike, Internal, "naga's WGSL does not have the kernel's structures in order");
    for ((handle, members, span), declared) in structs.into_iter().zip(written) {
        let limits = members.iter().skip(1).map(|next| (next.offset, layouts[next.ty].alignment));
        let limits = limits.chain([(span, layouts[handle].alignment)]);
        for ((member, (limit, alignment)), written) in members.iter().zip(limits).zip(&mut declared.members) {
            let ty = &module.types[member.ty].inner;
            // A boolean is never in a buffer, and naga and WGSL differ on its size.
            if alignment.round_up(member.offset + layouts[member.ty].size) < limit
                && !ty.is_dynamically_sized(&module.types)
                && !has_booleans(module, handle)
            {
                build::set_attribute(
                    &mut written.attributes,
                    "@size",
                    (limit - member.offset) as usize,
                    Span::default(),
                );
            }
        }
    }
    Ok(())
}

fn has_booleans(module: &naga::Module, ty: naga::Handle<naga::Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => has_booleans(module, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| has_booleans(module, member.ty)),
        other => other.scalar() == Some(naga::Scalar::BOOL),
    }
}
