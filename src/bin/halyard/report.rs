//! What the command tells its user.

use halyard::Result;
use std::io::{ErrorKind, Write};

/// How a subcommand ends when there is no error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Fine,
    ResultsDiffer,
}

macro_rules! error {
    ($code:ident, $($message:tt)+) => { halyard::Error::new(halyard::Code::$code, format_args!($($message)+)) };
}

macro_rules! fail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            fail!($($error)+);
        }
    };
}

/// `println!`, which returns an error instead of panicking.
macro_rules! say {
    ($($message:tt)+) => { $crate::report::line(format_args!($($message)+))? };
}

/// A reader that has seen enough, such as `head`, changes neither the work nor the exit status.
pub fn line(text: std::fmt::Arguments) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => fail!(Unavailable, "cannot write the output: {cause}"),
        _ => Ok(()),
    }
}
