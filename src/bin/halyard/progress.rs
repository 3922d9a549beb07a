//! Shows on a terminal that a long step is under way.

use crate::report::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::time::Duration;

/// Runs `work` under a line that counts its seconds. Nothing is written unless standard error is a terminal.
pub fn during<T>(label: &str, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}").expect("the template is valid");
    let line = ProgressBar::new_spinner().with_style(style).with_message(printable(label));
    line.enable_steady_tick(Duration::from_millis(200));
    let result = work();
    line.finish_and_clear();
    result
}
