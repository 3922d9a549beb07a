//! Diagnostics on stderr, off unless `HALYARD_LOG` or the `log` option asks for them.

use super::Result;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy)]
pub enum Level {
    Error = 1,
    Warning,
    Info,
    Debug,
}

/// In the order of `iree_hal_webgpu_driver_log_level_t`.
pub const NAMES: [&str; 6] = ["off", "error", "warning", "info", "debug", "trace"];

static LEVEL: LazyLock<AtomicU8> =
    LazyLock::new(|| std::env::var("HALYARD_LOG").ok().and_then(|name| parse(&name).ok()).unwrap_or(0).into());

pub fn parse(name: &str) -> Result<u8> {
    let level = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
    level
        .map(|level| level as u8)
        .ok_or_else(|| error!(InvalidArgument, "\"{name}\" is not one of {}", NAMES.join(", ")))
}

pub fn set_level(level: u8) {
    LEVEL.store(level, Ordering::Relaxed);
}

pub fn is_on(level: Level) -> bool {
    level as u8 <= LEVEL.load(Ordering::Relaxed)
}

pub fn write(level: Level, message: std::fmt::Arguments) {
    if is_on(level) {
        // A closed stderr is the host's business.
        let _ = writeln!(std::io::stderr(), "halyard: {}: {message}", NAMES[level as usize]);
    }
}
