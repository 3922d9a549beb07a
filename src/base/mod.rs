//! What every other layer stands on: statuses, host memory, strings, time, loops and streams, in
//! IREE's C layouts. A type's `doc(alias)` is its name in the headers.

#[macro_use]
mod error_macros;
#[macro_use]
mod macros;

pub mod allocator;
pub mod arena;
pub mod bitfield;
pub mod c_locale;
pub mod descriptors;
pub mod dump;
pub mod enums;
pub mod errno;
pub mod guard;
pub mod helpers;
pub mod inline_loop;
pub mod io;
pub mod log;
pub mod loops;
pub mod mapped;
pub mod numbers;
pub mod object;
pub mod process;
pub mod ranges;
mod stack;
pub mod status;
pub mod store;
pub mod string_builder;
pub mod string_pairs;
pub mod text;
pub mod threads;
pub mod time;
pub mod trace;
pub mod views;
pub mod wait_source;

pub use allocator::HostAllocator;
pub use object::{AnyObject, AnyRef, Counted, Kind, Object, Ref};
pub use status::{Code, Context, Error, RawStatus, Result};
pub use time::Timeout;
pub use views::{ByteSpan, ConstByteSpan, DeviceSize, HostSize, StringView};
