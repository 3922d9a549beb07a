//! Setting arguments and their members, by position or by name.

use super::block::{Block, holds_address, without_padding};
use super::values::check_typed;
use super::{ArgumentValue, Kernel};
use crate::base::{Context, Result, text};
use crate::device::Gpu;
use crate::program::layout::{Layout, Shape};
use crate::program::members::Target;
use crate::program::{ArgumentKind, EntryPoint, Members, Place, Program, Scalar, ScalarKind};
use once_cell::sync::OnceCell;

/// They are read from the code when they are first needed.
fn members<'a>(cell: &'a OnceCell<Members>, program: &Program, entry: usize) -> Result<&'a Members> {
    cell.get_or_try_init(|| program.members(entry))
}

impl Kernel {
    pub(super) fn members(&self) -> Result<&Members> {
        members(&self.members, &self.program, self.entry)
    }

    /// `name` may also be a position, in decimal.
    pub fn position(&self, name: &str) -> Result<usize> {
        let (entry, names) = (self.entry(), self.entry().arguments.iter().map(|argument| &argument.name));
        let found = self.find(name);
        let position = found.ok_or_else(|| {
            error!(NotFound, "`{}` has no argument `{name}`; it has {}", entry.name, text::list(names))
        })?;
        self.check_position(position).map(|()| position)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.entry().arguments.iter().position(|argument| argument.name == name).or_else(|| name.parse().ok())
    }

    fn check_position(&self, position: usize) -> Result<()> {
        let (name, count) = (&self.entry().name, self.given.len());
        ensure!(position < count, OutOfRange, "`{name}` has no argument at position {position}; it has {count}");
        Ok(())
    }

    /// A value that is refused leaves the argument as it was.
    pub fn set(&mut self, position: usize, make: impl FnOnce(&Gpu) -> Result<ArgumentValue>) -> Result<()> {
        self.check_position(position)?;
        let (entry, argument) = (self.entry(), &self.entry().arguments[position]);
        let given = make(&self.gpu)
            .and_then(|value| self.fit(position, value))
            .context(|| format!("setting argument `{}` of `{}`", argument.name, entry.name))?;
        self.given[position] = Some(given);
        Ok(())
    }

    /// The value as it is kept, if the argument can take it.
    fn fit(&self, position: usize, value: ArgumentValue) -> Result<ArgumentValue> {
        let (entry, argument) = (self.entry(), &self.entry().arguments[position]);
        // Only a layout tells where the numbers of a uniform block, a matrix or an array go. But numbers that exactly
        // fill a value are its bytes.
        let needs_layout = match (&value, argument.kind) {
            (ArgumentValue::Bytes(Some(_), bytes), ArgumentKind::Value { size, elements: None }) => {
                bytes.len() != size as usize
            }
            (value, kind) => matches!((value, kind), (ArgumentValue::Bytes(..), ArgumentKind::Buffer)),
        };
        let Some(whole) = needs_layout.then(|| self.members()).transpose()?.and_then(|it| it.whole(position)) else {
            return value.fit(argument, entry, &self.gpu);
        };
        let mut block = Block::new(whole)?;
        match &value {
            ArgumentValue::Bytes(None, bytes) => {
                let size = block.bytes.len();
                let padded_size = (whole.offset + whole.layout.padded_size).max(size.next_multiple_of(16));
                block.write(0, without_padding(bytes, size, padded_size)?)
            }
            _ if argument.kind == ArgumentKind::Buffer => put(&mut block, whole.only_member(), &value, entry)?,
            _ => put(&mut block, whole, &value, entry)?,
        }
        Ok(ArgumentValue::Block(block.into()))
    }

    /// As `set`, for an argument, a member of one, or all the push constants.
    pub fn set_named(&mut self, name: &str, make: impl FnOnce(&Gpu) -> Result<ArgumentValue>) -> Result<()> {
        if let Some(position) = self.find(name) {
            return self.set(position, make);
        }
        let (members, entry) =
            (members(&self.members, &self.program, self.entry)?, &self.program.entry_points[self.entry]);
        let is_plain = |&position: &usize| {
            members.whole(position).is_none_or(|it| !matches!(it.layout.shape, Shape::Array { .. }))
        };
        if let Some(position) = members.unqualified(name).and_then(|name| self.find(name)).filter(is_plain) {
            return self.set(position, make);
        }
        let place = || format!("setting `{name}` of `{}`", entry.name);
        if let Some(block) = members.push_block(name) {
            return make(&self.gpu).and_then(|value| set_pushed(&mut self.given, entry, block, &value)).context(place);
        }
        let member = members.resolve(name)?;
        let value = make(&self.gpu).context(place)?;
        set_member(
            &mut self.given[member.argument],
            members.whole(member.argument).unwrap_or(member),
            member,
            &value,
            entry,
        )
        .context(place)
    }
}

fn set_member(
    given: &mut Option<ArgumentValue>,
    whole: Target,
    member: Target,
    value: &ArgumentValue,
    entry: &EntryPoint,
) -> Result<()> {
    if let Some(ArgumentValue::Block(block)) = given {
        return put(block, member, value, entry);
    }
    let mut block = Block::new(whole)?;
    if let Some(ArgumentValue::Bytes(_, bytes)) = given {
        block.write(0, &bytes[..bytes.len().min(block.bytes.len())]);
    }
    put(&mut block, member, value, entry)?;
    *given = Some(ArgumentValue::Block(block.into()));
    Ok(())
}

/// Gives each argument among the push constants its part of their bytes.
fn set_pushed(
    given: &mut [Option<ArgumentValue>],
    entry: &EntryPoint,
    block: &Layout,
    value: &ArgumentValue,
) -> Result<()> {
    let ArgumentValue::Bytes(None, bytes) = value else {
        fail!(InvalidArgument, "it takes bytes, or a value for each member, and was given {}", value.describe())
    };
    let bytes = without_padding(bytes, block.size, block.padded_size)?;
    for (argument, given) in entry.arguments.iter().zip(given) {
        let Place::Push(offset) = argument.place else { continue };
        let size = if let ArgumentKind::Value { size, .. } = argument.kind { size as usize } else { 8 };
        *given = Some(ArgumentValue::Bytes(None, bytes.iter().skip(offset as usize).take(size).copied().collect()));
    }
    Ok(())
}

/// A value that is refused changes nothing.
fn put(block: &mut Block, member: Target, value: &ArgumentValue, entry: &EntryPoint) -> Result<()> {
    let Target { offset, layout, .. } = member;
    let is_address = matches!(layout.shape, Shape::Address);
    let elements =
        if is_address { Some((Scalar { kind: ScalarKind::Unsigned, bytes: 8 }, 1)) } else { layout.elements() };
    match (value, elements) {
        (ArgumentValue::Buffer(buffer), _) if holds_address(elements, entry) => {
            block.write(offset, &[0; 8]);
            block.addressed.push((offset, buffer.clone()));
        }
        (ArgumentValue::Bytes(Some(scalar), bytes), Some((wanted, count))) => {
            // A vector of three may come with the padding that makes it four.
            let is_padded =
                matches!(layout.shape, Shape::Numbers { count: 3, .. }) && bytes.len() == 4 * usize::from(wanted.bytes);
            check_typed((*scalar, bytes), (wanted, count + u32::from(is_padded)), true)?;
            let mut rest = &bytes[..];
            layout.each_number(offset, &mut |offset, size| {
                block.write(offset, rest.split_off(..size).unwrap_or_default());
            });
        }
        (ArgumentValue::Bytes(None, bytes), _) => {
            block.write(offset, without_padding(bytes, layout.size, layout.padded_size)?)
        }
        (_, None) => {
            let names = text::list(member.leaves("").iter().map(|name| name.trim_start_matches('.')));
            fail!(InvalidArgument, "it takes bytes, or a value for each of {names}, and was given {}", value.describe())
        }
        _ if is_address => fail!(InvalidArgument, "it takes a buffer, and was given {}", value.describe()),
        _ => fail!(InvalidArgument, "it takes {}, and was given {}", layout.type_name, value.describe()),
    }
    Ok(())
}
