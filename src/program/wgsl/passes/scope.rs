//! What names stand for, where that is known before the code runs.

use super::Names;
use crate::program::wgsl::constant::{Kind, Shape, StructType, Type, Value};
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

#[derive(Default)]
pub struct Scope {
    pub constants: HashMap<Ident, Value>,
    structs: HashMap<Ident, Type>,
}

impl Scope {
    /// A type whose arguments have been folded. An atomic or a pointer counts as what it holds or points to.
    pub fn resolve(&self, reference: &TypeExpression, names: &Names) -> Option<Type> {
        let Some(name) = names.predeclared(reference) else { return self.structs.get(&reference.ident).cloned() };
        let arguments = reference.template_args.as_deref().unwrap_or_default();
        let inner = |argument: &TemplateArg| self.resolve(as_reference(&argument.expression)?, names);
        match (name.as_str(), Shape::from_name(&name), arguments) {
            ("atomic", _, [held]) | ("ptr", _, [_, held, ..]) => inner(held),
            ("array", _, [element]) => Some(Type::Array(inner(element)?.into(), None)),
            ("array", _, [element, length]) => Some(Type::Array(inner(element)?.into(), self.size(&length.expression))),
            (_, Some((shape, Some(kind))), []) => Some(Type::Numbers(kind, shape)),
            (_, Some((shape, None)), [component]) => match inner(component)? {
                Type::Numbers(kind, Shape::SCALAR) if kind.is_float() || shape.is_vector() => {
                    Some(Type::Numbers(kind, shape))
                }
                _ => None,
            },
            (_, None, []) => Kind::from_name(&name).map(|kind| Type::Numbers(kind, Shape::SCALAR)),
            _ => None,
        }
    }

    /// The value of a folded expression, if it is a positive integer.
    fn size(&self, expression: &Expression) -> Option<usize> {
        let size = match *expression {
            Expression::Literal(LiteralExpression::AbstractInt(value)) => value.try_into().ok(),
            Expression::Literal(LiteralExpression::I32(value)) => value.try_into().ok(),
            Expression::Literal(LiteralExpression::U32(value)) => value.try_into().ok(),
            _ => self.constants.get(as_name(expression)?)?.as_size(),
        };
        size.filter(|&size| size > 0)
    }

    /// naga forgets the `@align` on a structure's members when it places that structure inside another. So the outer
    /// member is given the attribute too.
    pub fn declare_struct(&mut self, declared: &mut Struct, names: &Names) -> Option<()> {
        let mut laid_out = StructType { members: Vec::new(), alignment: 1, has_attributes: false };
        for member in &mut declared.members {
            let (ty, span) = (self.resolve(&member.ty, names)?, member.span());
            if ty.has_layout_attributes() && attribute(&member.attributes, "@align").is_none() {
                build::set_attribute(&mut member.attributes, "@align", ty.alignment(), span);
            }
            let stated = attribute(&member.attributes, "@align").and_then(|arguments| self.size(arguments.first()?));
            laid_out.alignment = laid_out.alignment.max(stated.unwrap_or(ty.alignment()));
            laid_out.has_attributes |= stated.is_some();
            laid_out.members.push((member.ident.to_string(), ty));
        }
        self.structs.insert(declared.ident.clone(), Type::Struct(laid_out.into()));
        Some(())
    }
}
