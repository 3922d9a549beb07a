//! Pixel local storage. Each member of the variable is a colour attachment, which the fragment function takes as an input
//! and gives back as an output.

use super::outputs::{self, NOWHERE, Output};
use super::{Request, Stage, finish};
use crate::base::Result;
use naga::{Binding, Expression, Function, FunctionArgument, Interpolation, Module, Scalar, Statement, TypeInner};

/// Metal's limit.
const ATTACHMENTS: u32 = 8;
/// naga has no input from an attachment, so those pass through it at locations from this one, which no pipeline has.
const FIRST_INPUT: u32 = 1000;

/// `names` are the WGSL's pixel local variables, which `ir` has as private ones if its entry point uses them. Gives the
/// attachments that are now inputs.
pub fn apply(ir: &mut Module, names: &[String], stage: Stage, request: &Request) -> Result<Vec<u32>> {
    let is_named = |name: &Option<String>| name.as_ref().is_some_and(|name| names.contains(name));
    let used: Vec<_> = ir.global_variables.iter().filter(|(_, variable)| is_named(&variable.name)).collect();
    let Some(&(handle, variable)) = used.first() else { return Ok(Vec::new()) };
    let (name, ty) = (variable.name.clone().unwrap_or_default(), variable.ty);
    ensure!(stage == Stage::Fragment, InvalidArgument, "only a fragment function can use the pixel local `{name}`");
    ensure!(used.len() == 1, InvalidArgument, "it uses {} pixel local variables; the limit is 1", used.len());
    ensure!(variable.init.is_none(), InvalidArgument, "the pixel local `{name}` cannot have an initial value");
    let is_word = |ty| matches!(ir.types[ty].inner, TypeInner::Scalar(Scalar::I32 | Scalar::U32 | Scalar::F32));
    let members = match &ir.types[ty].inner {
        TypeInner::Struct { members, .. } if members.iter().all(|member| is_word(member.ty)) => members.clone(),
        _ => fail!(InvalidArgument, "the pixel local `{name}` must be a structure of i32, u32 and f32"),
    };
    let attachments = attachments(ir, &name, members.len() as u32, request)?;

    let load = |entry: &mut Function| {
        let pointer = entry.expressions.append(Expression::GlobalVariable(handle), NOWHERE);
        let mut components = Vec::new();
        for (member, attachment) in members.iter().zip(&attachments) {
            let binding = Some(location(FIRST_INPUT + attachment, Some(Interpolation::Flat)));
            let argument = Expression::FunctionArgument(entry.arguments.len() as u32);
            components.push(entry.expressions.append(argument, NOWHERE));
            entry.arguments.push(FunctionArgument { name: member.name.clone(), ty: member.ty, binding });
        }
        let first_emitted = entry.expressions.len();
        let value = entry.expressions.append(Expression::Compose { ty, components }, NOWHERE);
        entry.body.push(Statement::Emit(entry.expressions.range_from(first_emitted)), NOWHERE);
        entry.body.push(Statement::Store { pointer, value }, NOWHERE);
        pointer
    };
    outputs::wrap(ir, load, |pointer, outputs, expressions, _| {
        let base = expressions.append(Expression::Load { pointer }, NOWHERE);
        for ((member, &attachment), index) in members.iter().zip(&attachments).zip(0..) {
            let value = expressions.append(Expression::AccessIndex { base, index }, NOWHERE);
            outputs.push(Output { ty: member.ty, binding: Some(location(attachment, None)), value });
        }
    });
    Ok(attachments)
}

/// Turns the inputs that `apply` added into reads of their attachments.
pub fn read_attachments(code: String, attachments: &[u32]) -> Result<String> {
    attachments.iter().try_fold(code, |code, attachment| {
        let input = format!("[[user(loc{}), flat]]", FIRST_INPUT + attachment);
        finish::replace(&code, &input, &format!("[[color({attachment})]]"))
    })
}

fn location(location: u32, interpolation: Option<Interpolation>) -> Binding {
    Binding::Location { location, interpolation, sampling: None, blend_src: None, per_primitive: false }
}

/// Each member's, which nothing else is written to.
fn attachments(ir: &Module, name: &str, count: u32, request: &Request) -> Result<Vec<u32>> {
    let own_outputs = ir.entry_points[0].function.result.iter().flat_map(|result| match &ir.types[result.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|member| &member.binding).collect(),
        _ => vec![&result.binding],
    });
    let number = |binding: &Option<Binding>| {
        if let Some(Binding::Location { location, .. }) = binding { Some(*location) } else { None }
    };
    let (taken, mut found): (Vec<_>, _) = (own_outputs.filter_map(number).collect(), Vec::new());
    for member in 0..count {
        let place = format!("member {member} of the pixel local `{name}`");
        let Some(&attachment) = request.pixel_local_attachments.get(&member) else {
            fail!(InvalidArgument, "the request has no attachment for {place}")
        };
        ensure!(attachment < ATTACHMENTS, OutOfRange, "{place} is in attachment {attachment}; Metal has {ATTACHMENTS}");
        let is_free = !taken.contains(&attachment) && !found.contains(&attachment);
        ensure!(is_free, InvalidArgument, "{place} is in attachment {attachment}, which another output has");
        found.push(attachment);
    }
    Ok(found)
}
