//! naga passes a pointer to a function only if it points to the whole of a `function` or `private` variable. It refuses
//! the other address spaces, and panics on a member or an element.
//!
//! So the function is copied for each kind of place that it is called with. The copy takes the variable and the
//! indices, and finds the place itself.

use super::Mistake;
use crate::base::Result;
use crate::program::limits;
use crate::program::wgsl::{edit, walk};
use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{AddressSpace, Arena, Expression, Function, FunctionArgument, Handle, Module, Span, Statement, TypeInner};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Global(Handle<naga::GlobalVariable>),
    /// The caller passes a pointer of this type.
    Passed(Handle<naga::Type>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Member(u32),
    /// The caller passes an index of this type.
    Element(Handle<naga::Type>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct AccessPath {
    root: Root,
    steps: Vec<Step>,
}

/// A function, and a place for each argument that is not passed as it is.
type Variant = (Handle<Function>, Vec<Option<AccessPath>>);

struct Specializer<'a> {
    /// Its functions stay as they were until the end.
    ir: &'a mut Module,
    functions: Arena<Function>,
    made: HashMap<Variant, Handle<Function>>,
    /// Expressions in the copies.
    copied: usize,
    error: Option<Mistake>,
}

fn is_shared(space: AddressSpace) -> bool {
    !matches!(space, AddressSpace::Function | AddressSpace::Private)
}

pub fn specialize(ir: &mut Module) -> Result<std::result::Result<(), Mistake>> {
    let spaces = |it: &Function| -> Vec<_> {
        it.arguments.iter().filter_map(|argument| ir.types[argument.ty].inner.pointer_space()).collect()
    };
    if ir.functions.iter().all(|(_, function)| spaces(function).is_empty()) {
        return Ok(Ok(()));
    }
    // These are kept even if nothing calls them, so that they are validated.
    let plain = ir.functions.iter().filter(|(_, function)| !spaces(function).into_iter().any(is_shared));
    let plain: Vec<Variant> = plain.map(|(handle, function)| (handle, vec![None; function.arguments.len()])).collect();
    let mut specializer = Specializer { ir, functions: Arena::new(), made: HashMap::new(), copied: 0, error: None };
    for variant in plain {
        specializer.variant(variant)?;
    }
    for index in 0..specializer.ir.entry_points.len() {
        let mut function = std::mem::take(&mut specializer.ir.entry_points[index].function);
        specializer.redirect_calls(&mut function)?;
        specializer.ir.entry_points[index].function = function;
    }
    specializer.ir.functions = specializer.functions;
    Ok(specializer.error.map_or(Ok(()), Err))
}

impl Specializer<'_> {
    fn variant(&mut self, variant: Variant) -> Result<Handle<Function>> {
        if let Some(&made) = self.made.get(&variant) {
            return Ok(made);
        }
        let (mut function, span) = (self.ir.functions[variant.0].clone(), self.ir.functions.get_span(variant.0));
        if variant.1.iter().any(Option::is_some) {
            take_places(&mut function, &variant.1);
            self.copied += function.expressions.len() + walk::statements(&function).count();
            limits::check(
                "the size of functions, counted for each place that they are passed,",
                self.copied,
                limits::WGSL_COPIES,
            )?;
        }
        self.redirect_calls(&mut function)?;
        let made = self.functions.append(function, span);
        self.made.insert(variant, made);
        Ok(made)
    }

    fn redirect_calls(&mut self, function: &mut Function) -> Result<()> {
        let (mut body, mut types, mut results) = (std::mem::take(&mut function.body), Typifier::new(), Vec::new());
        let mut outcome = Ok(());
        walk::visit_mut(&mut body, &mut |statement| {
            let Statement::Call { function: callee, arguments, result } = statement else { return };
            let (mut places, mut passed) = (Vec::new(), Vec::new());
            for (position, &argument) in arguments.iter().enumerate() {
                let wanted = self.ir.functions[*callee].arguments.get(position).map(|it| it.ty);
                let (place, parts) = wanted.and_then(|it| self.place(function, &mut types, argument, it)).unzip();
                places.push(place);
                passed.extend(parts.unwrap_or(vec![argument]));
            }
            *arguments = passed;
            match self.variant((*callee, places)) {
                Ok(made) => *callee = made,
                Err(error) => outcome = Err(error),
            }
            results.extend(result.map(|result| (result, *callee)));
        });
        results.into_iter().for_each(|(result, callee)| function.expressions[result] = Expression::CallResult(callee));
        function.body = body;
        outcome
    }

    /// The place that an argument points to and the values that say which, unless it can be passed as it is.
    fn place(
        &mut self,
        function: &mut Function,
        types: &mut Typifier,
        argument: Handle<Expression>,
        wanted: Handle<naga::Type>,
    ) -> Option<(AccessPath, Vec<Handle<Expression>>)> {
        let space = self.ir.types[wanted].inner.pointer_space()?;
        let context = ResolveContext::with_locals(self.ir, &function.local_variables, &function.arguments);
        types.grow(argument, &function.expressions, &context).ok()?;
        if !self.ir.compare_types(&TypeResolution::Handle(wanted), &types[argument]) {
            let span = function.expressions.get_span(argument);
            self.error.get_or_insert((span, "this argument is not of its parameter's pointer type"));
            return None;
        }
        let (mut pointer, mut steps, mut passed) = (argument, Vec::new(), Vec::new());
        loop {
            let (base, index, ty) = match function.expressions[pointer] {
                Expression::Access { base, index } => (base, index, types.get(index, &self.ir.types).clone()),
                Expression::AccessIndex { base, index } => {
                    let whole = types.get(base, &self.ir.types).pointer_base_type()?;
                    if let TypeInner::Struct { .. } = whole.inner_with(&self.ir.types) {
                        steps.push(Step::Member(index));
                        pointer = base;
                        continue;
                    }
                    let literal = Expression::Literal(naga::Literal::U32(index));
                    (base, function.expressions.append(literal, Span::UNDEFINED), TypeInner::Scalar(naga::Scalar::U32))
                }
                _ => break,
            };
            steps.push(Step::Element(edit::insert_type(&mut self.ir.types, ty)));
            passed.push(index);
            pointer = base;
        }
        let root = match function.expressions[pointer] {
            _ if steps.is_empty() && !is_shared(space) => return None,
            Expression::GlobalVariable(global) => Root::Global(global),
            _ => {
                passed.push(pointer);
                let ty = types.get(pointer, &self.ir.types).clone();
                Root::Passed(edit::insert_type(&mut self.ir.types, ty))
            }
        };
        steps.reverse();
        passed.reverse();
        Some((AccessPath { root, steps }, passed))
    }
}

/// Replaces each argument that has a place by those that say which, and its uses by the way there.
fn take_places(function: &mut Function, places: &[Option<AccessPath>]) {
    let (mut arguments, mut starts) = (Vec::new(), Vec::new());
    for (argument, place) in function.arguments.iter().zip(places.iter().chain(std::iter::repeat(&None))) {
        starts.push(arguments.len() as u32);
        let Some(AccessPath { root, steps }) = place else {
            arguments.push(argument.clone());
            continue;
        };
        let root = if let Root::Passed(ty) = *root { Some(ty) } else { None };
        let indices = steps.iter().filter_map(|step| if let Step::Element(ty) = *step { Some(ty) } else { None });
        arguments.extend(root.into_iter().chain(indices).map(|ty| FunctionArgument { ty, ..argument.clone() }));
    }
    function.arguments = arguments;
    edit::rebuild(function, |_, expression, code| {
        let Expression::FunctionArgument(position) = expression else { return code.add(expression) };
        let mut passed = (starts[position as usize]..).map(Expression::FunctionArgument);
        let mut next = |code: &mut edit::Emitter| code.add(passed.next().unwrap_or(Expression::FunctionArgument(0)));
        let Some(Some(AccessPath { root, steps })) = places.get(position as usize) else { return next(code) };
        let root =
            if let Root::Global(global) = *root { code.add(Expression::GlobalVariable(global)) } else { next(code) };
        steps.iter().fold(root, |base, step| match *step {
            Step::Member(index) => code.part(base, index),
            Step::Element(_) => {
                let index = next(code);
                code.add(Expression::Access { base, index })
            }
        })
    });
}
