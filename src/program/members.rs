//! The members of a kernel's arguments, by names such as `settings.lights[2].colour`.

use super::layout::{Layout, Part, Shape};
use super::{ArgumentKind, BindingKind, Module, Place, Program, Scalar, spirv, wgsl};
use crate::base::{Result, helpers, text};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The most members that are listed for one argument. Any can be named.
const MAX_LISTED: usize = 4096;

/// What one kernel's uniform blocks and values are made of.
#[non_exhaustive]
pub struct Members {
    kernel: String,
    /// By position.
    arguments: Vec<Described>,
    /// The push constants, whose own members are arguments.
    pushed: Option<Part>,
}

struct Described {
    name: String,
    /// Its layout, with the offset from the start of the argument.
    whole: Option<Part>,
    is_uniform: bool,
    is_value: bool,
}

/// A part of an argument.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// A name that [`Kernel::set_named`](crate::Kernel::set_named) takes for it.
    pub name: String,
    /// Its type as its source language would write it; may be empty.
    pub type_name: String,
    /// The position of its argument.
    pub argument: usize,
    /// Bytes from the start of the argument.
    pub offset: usize,
    /// Bytes up to the end of its last number.
    pub size: usize,
    /// The type and count of its numbers, if it is a scalar, a vector, a matrix or an array of those.
    pub elements: Option<(Scalar, u32)>,
    /// Whether it is a pointer to a buffer.
    pub is_address: bool,
}

/// Where a name leads.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub argument: usize,
    pub offset: usize,
    pub layout: &'a Layout,
}

impl Program {
    /// The members of the arguments of the entry point with this ordinal.
    pub fn members(&self, entry: usize) -> Result<Members> {
        let entry = self.entry_point(entry)?;
        let layouts = helpers::on_large_stack(|| match self.modules.get(entry.module) {
            Some(Module::Wgsl(module)) => Ok(wgsl::layouts(module, &entry.symbol)),
            Some(Module::Spirv(_)) => spirv::layouts(self.spirv(entry.module)?, &entry.symbol),
            None => fail!(InvalidArgument, "`{}` has no module", entry.name),
        })?;
        let pushed = layouts.pushed.as_ref().map_or(&[][..], parts_of);
        let uniforms = entry.bindings.iter().filter(|binding| binding.kind == BindingKind::UniformBuffer);
        let uniforms: Vec<_> = uniforms.map(|binding| binding.slot).collect();
        // An array's unused elements have no place, and are laid out as the others are.
        let bound = entry.arguments.iter().filter(|argument| argument.place != Place::Dropped);
        let arrays: HashMap<_, _> = bound.filter_map(|it| Some((it.name.split_once('[')?.0, it.place))).collect();
        let arguments = entry.arguments.iter().map(|argument| {
            let array = argument.name.split_once('[').filter(|_| argument.place == Place::Dropped);
            let place = array.and_then(|(name, _)| arrays.get(name).copied()).unwrap_or(argument.place);
            let whole = match (argument.kind, place) {
                (ArgumentKind::Buffer, Place::Binding(slot)) => layouts.bound.get(&slot).cloned(),
                (ArgumentKind::Value { size, .. }, Place::Push(offset)) => {
                    let part = pushed.iter().find(|it| it.offset == offset as usize && it.name == argument.name);
                    part.filter(|it| it.layout.size <= size as usize).map(|it| Part { offset: 0, ..it.clone() })
                }
                _ => None,
            };
            let is_uniform = matches!(place, Place::Binding(slot) if uniforms.binary_search(&slot).is_ok());
            let is_value = matches!(argument.kind, ArgumentKind::Value { .. });
            Described { name: argument.name.clone(), whole, is_uniform, is_value }
        });
        Ok(Members { kernel: entry.name.clone(), arguments: arguments.collect(), pushed: layouts.pushed })
    }
}

/// A structure's members, or else the thing itself.
fn parts_of(block: &Part) -> &[Part] {
    if let Shape::Struct(parts) = &block.layout.shape { parts } else { std::slice::from_ref(block) }
}

/// What follows `head` in `name`, if that is a whole step of it.
fn after<'a>(name: &'a str, head: &str) -> Option<&'a str> {
    name.strip_prefix(head).filter(|rest| !head.is_empty() && matches!(rest.as_bytes(), [] | [b'.' | b'[', ..]))
}

impl Members {
    /// The member, or the whole block or value, that a name stands for.
    pub fn find(&self, name: &str) -> Result<Member> {
        self.resolve(name).map(|target| target.describe(name))
    }

    /// The pieces that take one value each, of the argument at a position, up to 4,096 of them. A buffer, an image, a
    /// scalar or a vector has none, unless it is a uniform block.
    pub fn of(&self, position: usize) -> Vec<Member> {
        let has_pieces =
            |it: &Target| self.arguments[position].is_uniform || !matches!(it.layout.shape, Shape::Numbers { .. });
        self.whole(position).filter(has_pieces).map(|it| it.pieces(&self.arguments[position].name)).unwrap_or_default()
    }

    /// The type that the code gives all the numbers of the argument at a position, if it gives them one.
    pub fn only_scalar(&self, position: usize) -> Option<Scalar> {
        self.arguments.get(position)?.whole.as_ref()?.layout.only_scalar()
    }

    /// An argument that can be given as values.
    pub(crate) fn whole(&self, position: usize) -> Option<Target<'_>> {
        let argument = self.arguments.get(position).filter(|it| it.is_uniform || it.is_value)?;
        argument.whole.as_ref().map(|part| Target { argument: position, offset: part.offset, layout: &part.layout })
    }

    /// The push constants, if this is their block's name.
    pub(crate) fn push_block(&self, name: &str) -> Option<&Arc<Layout>> {
        self.pushed.as_ref().filter(|block| after(name, &block.name) == Some("")).map(|block| &block.layout)
    }

    /// `name` without the name of the push constants' block, whose members are arguments.
    pub(crate) fn unqualified<'a>(&self, name: &'a str) -> Option<&'a str> {
        after(name, &self.pushed.as_ref()?.name)?.strip_prefix('.')
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Target<'_>> {
        let by_name = |name| (0..).zip(&self.arguments).find_map(|(at, it)| Some((at, after(name, &it.name)?)));
        let by_position = || {
            let (head, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            head.parse().ok().filter(|&position| position < self.arguments.len()).map(|position| (position, rest))
        };
        let found = by_name(name).or_else(|| by_name(self.unqualified(name)?)).or_else(by_position);
        let (whole, path) = match found {
            Some((position, path)) => {
                let no_members = || error!(NotFound, "argument `{}` has no members", self.arguments[position].name);
                (self.whole(position).ok_or_else(no_members)?, path)
            }
            None => self.uniform_member(name)?,
        };
        whole.follow(name, path)
    }

    /// GLSL's nameless blocks and Slang's globals are written without their block's name.
    fn uniform_member<'a>(&self, name: &'a str) -> Result<(Target<'_>, &'a str)> {
        let uniforms = (0..self.arguments.len()).filter(|&position| self.arguments[position].is_uniform);
        let mut found = uniforms.clone().filter_map(|position| self.whole(position)?.member(name));
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some((one, _)), Some((other, _))) => {
                let [one, other] = [one, other].map(|target| &self.arguments[target.argument].name);
                fail!(InvalidArgument, "`{name}` could be `{one}.{name}` or `{other}.{name}`; write one of those")
            }
            (None, _) => {
                let arguments = text::list(self.arguments.iter().map(|argument| &argument.name));
                let members: Vec<_> = uniforms.take(8).flat_map(|position| self.of(position)).collect();
                let members = match &members[..] {
                    [] => String::new(),
                    all => format!(", with the members {}", text::list(all.iter().map(|member| &member.name))),
                };
                fail!(NotFound, "`{}` has no argument `{name}`; it has {arguments}{members}", self.kernel)
            }
        }
    }
}

impl<'a> Target<'a> {
    /// The member that `path` starts with, and the rest of the path.
    fn member(self, path: &str) -> Option<(Self, &str)> {
        let Shape::Struct(parts) = &self.layout.shape else { return None };
        let (part, rest) = parts.iter().find_map(|part| Some((part, after(path, &part.name)?)))?;
        Some((Self { offset: self.offset + part.offset, layout: &part.layout, ..self }, rest))
    }

    /// `path` is the end of `name`.
    fn follow(mut self, name: &str, mut path: &str) -> Result<Self> {
        while !path.is_empty() {
            let (so_far, type_name) = (&name[..name.len() - path.len()], &self.layout.type_name);
            let index = path.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let index = index.and_then(|(digits, rest)| Some((digits.parse::<usize>().ok()?, rest)));
            (self, path) = match (&self.layout.shape, path.strip_prefix('.'), index) {
                (Shape::Struct(parts), Some(rest), _) => self.member(rest).ok_or_else(|| {
                    let known = text::list(parts.iter().map(|part| &part.name));
                    error!(NotFound, "`{so_far}` has no member `{rest}`; it has {known}")
                })?,
                (Shape::Array { element, count, stride }, _, Some((index, rest))) => {
                    ensure!(index < *count, OutOfRange, "`{so_far}` has no element {index}; it has {count}");
                    (Self { offset: self.offset + index * stride, layout: element, ..self }, rest)
                }
                (Shape::Numbers { count: 2.., .. }, ..) => {
                    fail!(NotFound, "`{so_far}` is a vector ({type_name}), which is set whole; it has no `{path}`")
                }
                _ => fail!(NotFound, "`{so_far}` ({type_name}) has no `{path}`"),
            };
        }
        Ok(self)
    }

    /// The names of its first pieces, if it is called `name`.
    pub fn leaves(self, name: &str) -> Vec<String> {
        self.pieces(name).into_iter().map(|member| member.name).collect()
    }

    fn pieces(self, name: &str) -> Vec<Member> {
        let mut found = Vec::new();
        let _ = self.layout.each_leaf(name, self.offset, &mut |name, offset, layout| {
            found.push(Target { offset, layout, ..self }.describe(name));
            if found.len() < MAX_LISTED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        found
    }

    /// A block of one member stands for that member.
    pub fn only_member(self) -> Self {
        match &self.layout.shape {
            Shape::Struct(parts) if parts.len() == 1 => {
                Self { offset: self.offset + parts[0].offset, layout: &parts[0].layout, ..self }
            }
            _ => self,
        }
    }

    fn describe(self, name: &str) -> Member {
        Member {
            name: name.into(),
            type_name: self.layout.type_name.clone(),
            argument: self.argument,
            offset: self.offset,
            size: self.layout.size,
            elements: self.layout.elements(),
            is_address: matches!(self.layout.shape, Shape::Address),
        }
    }
}
