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

/// Passes what wgpu and naga log to Halyard's log, unless the process has a logger of the `log` crate already. The C API
/// does this by itself.
pub fn forward_logs() {
    if ::log::set_logger(&Forwarder).is_ok() {
        ::log::set_max_level(::log::LevelFilter::Debug);
    }
}

struct Forwarder;

fn level_of(metadata: &::log::Metadata) -> Level {
    match metadata.level() {
        ::log::Level::Error => Level::Error,
        ::log::Level::Warn => Level::Warning,
        _ => Level::Debug,
    }
}

impl ::log::Log for Forwarder {
    fn enabled(&self, metadata: &::log::Metadata) -> bool {
        // Below `Info`, naga logs each of a kernel's expressions.
        is_on(level_of(metadata)) && (metadata.level() <= ::log::Level::Info || metadata.target().starts_with("wgpu"))
    }

    fn log(&self, record: &::log::Record) {
        if self.enabled(record.metadata()) {
            write(level_of(record.metadata()), format_args!("{}: {}", record.target(), record.args()));
        }
    }

    fn flush(&self) {}
}
