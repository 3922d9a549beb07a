//! What the command tells its user.

use halyard::Result;
use std::io::{ErrorKind, Write};

/// How a subcommand ends when there is no error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Fine,
    ResultsDiffer,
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

pub fn warn(text: &str) {
    // There is nowhere to report a failure to warn.
    writeln!(std::io::stderr(), "warning: {}", printable(text)).ok();
}

/// Text from a file, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Rows in aligned columns, under a row of headings.
pub fn table<const N: usize>(indent: &str, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    // One long cell must not widen every row.
    const WIDEST: usize = 64;
    let rows = std::iter::once(headings.map(String::from)).chain(rows);
    let rows: Vec<_> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [_; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count().min(WIDEST)).max().unwrap_or(0));
    for row in &rows {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        say!("{indent}{}", cells.join("  ").trim_end());
    }
    Ok(())
}
