//! The types of a kernel's parameters, which are DLPack's.

use crate::base::Result;
use crate::program::{Scalar, ScalarKind};

/// By code.
const NAMES: [&str; 5] = ["int", "uint", "float", "handle", "bfloat"];
const HANDLE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType {
    pub code: u8,
    pub bits: u8,
    pub lanes: u16,
}

impl DataType {
    /// From text such as `handle`, `int32` or `float16x4`.
    pub fn parse(name: &str) -> Result<Self> {
        let parse = || {
            let (code, rest) = (0..).zip(NAMES).find_map(|(code, word)| Some((code, name.strip_prefix(word)?)))?;
            let (bits, lanes) = rest.split_once('x').unwrap_or((rest, "1"));
            let usual = if code == HANDLE { 64 } else { 32 };
            Some(Self {
                code,
                bits: if bits.is_empty() { usual } else { bits.parse().ok()? },
                lanes: lanes.parse().ok()?,
            })
        };
        parse().ok_or_else(|| {
            error!(InvalidArgument, "`{name}` is not a TVM type, such as `handle`, `int32` or `float32`")
        })
    }

    pub fn is_buffer(self) -> bool {
        self.code == HANDLE
    }

    /// The scalar that this is, if TVM can pass it.
    pub fn scalar(self) -> Option<Scalar> {
        let kind = *[ScalarKind::Signed, ScalarKind::Unsigned, ScalarKind::Float].get(usize::from(self.code))?;
        (self.lanes == 1 && matches!(self.bits, 32 | 64)).then_some(Scalar { kind, bytes: self.bits / 8 })
    }
}

impl std::fmt::Display for DataType {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { code, bits, lanes } = *self;
        match NAMES.get(usize::from(code)) {
            Some(name) if self.is_buffer() => write!(f, "{name}"),
            Some(name) if lanes == 1 => write!(f, "{name}{bits}"),
            Some(name) => write!(f, "{name}{bits}x{lanes}"),
            None => write!(f, "type {code} of {bits} bits"),
        }
    }
}
