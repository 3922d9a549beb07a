//! Macros that make and return errors. The command includes this file too.

/// An `Error` with a code and a formatted message.
macro_rules! error {
    ($code:ident, $($message:tt)+) => { $crate::Error::new($crate::Code::$code, format_args!($($message)+)) };
}

macro_rules! fail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            fail!($($error)+);
        }
    }};
}
