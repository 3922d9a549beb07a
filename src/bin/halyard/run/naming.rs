//! Which argument or member each of a launch's values is for.

use super::launch::ArgumentValue;
use crate::array::Element;
use halyard::Result;
use halyard::program::{Argument, ArgumentKind, EntryPoint, Member, Members, Place, Program, ScalarKind};

/// What a value is given for.
#[derive(Clone)]
pub struct Target {
    /// The argument; or a member, described as if it were one.
    pub described: Argument,
    pub position: usize,
    /// It is a uniform block, which takes a buffer or values.
    pub is_block: bool,
    pub is_member: bool,
}

pub struct Names<'a> {
    entry: &'a EntryPoint,
    members: Members,
}

impl<'a> Names<'a> {
    pub fn new(program: &'a Program, entry: usize) -> Result<Self> {
        Ok(Self { entry: program.entry_point(entry)?, members: program.members(entry)? })
    }

    fn argument(&self, position: usize) -> Target {
        let (described, members) = (self.entry.arguments[position].clone(), self.members.of(position));
        match &members[..] {
            // No file can hold an address, so a buffer for a block of one pointer is for that pointer.
            [only] if only.is_address => self.member(only.clone()),
            _ => Target {
                is_block: described.kind == ArgumentKind::Buffer && !members.is_empty(),
                described,
                position,
                is_member: false,
            },
        }
    }

    fn member(&self, Member { name, type_name, argument, size, elements, is_address, .. }: Member) -> Target {
        let kind = if is_address { ArgumentKind::Buffer } else { ArgumentKind::Value { size: size as u32, elements } };
        let described = Argument { name, type_name, kind, place: Place::Push(0) };
        Target { described, position: argument, is_block: false, is_member: true }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.entry.arguments.iter().position(|argument| argument.name == name)
    }

    /// Whether a name starts as those of some argument's members do.
    pub fn is_member_of_any(&self, name: &str) -> bool {
        let head = name.split(['.', '[']).next().and_then(|head| self.position(head));
        head.is_some_and(|position| !self.members.of(position).is_empty())
    }

    pub fn find(&self, name: &str) -> Result<Target> {
        self.position(name)
            .map_or_else(|| self.members.find(name).map(|it| self.member(it)), |it| Ok(self.argument(it)))
    }

    /// The targets of `count` values that have no names: the arguments that `named` leaves, or else their members.
    pub fn in_order(&self, named: &[&Target], count: usize) -> Result<Vec<Target>> {
        let left = (0..self.entry.arguments.len()).filter(|&position| named.iter().all(|it| it.position != position));
        let whole: Vec<_> = left.clone().map(|position| self.argument(position)).collect();
        if whole.len() == count {
            return Ok(whole);
        }
        let spread = |position| match self.members.of(position) {
            members if members.is_empty() => vec![self.argument(position)],
            members => members.into_iter().map(|member| self.member(member)).collect(),
        };
        let pieces: Vec<_> = left.flat_map(spread).collect();
        let list = pieces
            .iter()
            .map(|it| format!("\n  {} {}", it.described.name, it.described.type_name).trim_end().to_owned());
        let (name, wanted, besides) = (&self.entry.name, whole.len(), if named.is_empty() { "" } else { " more" });
        ensure!(
            pieces.len() == count,
            InvalidArgument,
            "`{name}` takes {wanted}{besides} arguments, and {count} were given{}",
            list.collect::<String>()
        );
        Ok(pieces)
    }

    /// Numbers as text, in the type that the kernel has for them.
    pub fn numbers<T: AsRef<str>>(&self, target: &Target, numbers: &[T]) -> Result<ArgumentValue> {
        let only_member =
            || <[Member; 1]>::try_from(self.members.of(target.position)).ok().and_then(|[only]| only.elements);
        let Argument { kind, type_name, name, .. } = &target.described;
        // The library would take them as the matrix's bytes, which may go by rows or by columns.
        ensure!(
            target.is_member || target.is_block || !type_name.starts_with("mat"),
            InvalidArgument,
            "give each vector of the matrix `{name}` by itself, as `{name}[0]`, or in a case file as a list of lists"
        );
        let elements = if let ArgumentKind::Value { elements, .. } = *kind { elements } else { None };
        let Some((mut scalar, _)) = elements.or_else(|| only_member().filter(|_| !target.is_member)) else {
            let members: Vec<_> = self.members.of(target.position).into_iter().take(32).map(|it| it.name).collect();
            let text = numbers.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(",");
            match (kind, &members[..]) {
                (ArgumentKind::Value { size, .. }, []) => {
                    fail!(
                        InvalidArgument,
                        "the file gives no type for these {size} bytes; write f32:{text} or bytes:HEX"
                    )
                }
                (_, []) => fail!(InvalidArgument, "`{name}` does not take numbers"),
                _ => fail!(InvalidArgument, "`{name}` takes a value for each member: {}", members.join(", ")),
            }
        };
        // Without a type's name, the sign that the source declared is not known.
        if type_name.is_empty()
            && scalar.kind == ScalarKind::Unsigned
            && numbers.iter().any(|it| it.as_ref().contains('-'))
        {
            scalar.kind = ScalarKind::Signed;
        }
        // A block holds a boolean as an integer.
        let is_integer = matches!(scalar.kind, ScalarKind::Signed | ScalarKind::Unsigned);
        let numbers = numbers.iter().map(|text| match text.as_ref().parse::<bool>() {
            Ok(is_true) if is_integer => {
                if is_true {
                    "1"
                } else {
                    "0"
                }
            }
            _ => text.as_ref(),
        });
        Ok(ArgumentValue::Typed(scalar, Element::of(scalar)?.encode(numbers)?))
    }
}

impl Target {
    pub fn takes_buffer(&self) -> bool {
        self.described.kind == ArgumentKind::Buffer
    }

    pub fn label(&self) -> String {
        let name = &self.described.name;
        if self.is_member { format!("member `{name}`") } else { format!("argument {}, `{name}`", self.position) }
    }
}
