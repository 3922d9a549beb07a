//! Bad files get a status, even for a caller with a small stack.

mod assembly;
mod claims;
mod doubling;
mod names;
mod nesting;
mod truncations;
mod types;

use halyard::program::Program;
use halyard::{Code, Options, Result};
use std::path::{Path, PathBuf};

fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("ctests/corpus").join(path)
}

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn load(bytes: &[u8]) -> Result<Program> {
    Program::load(bytes, None, &Options::default())
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]> + Sync, code: Code, words: &str) {
    let error = on_small_stack(|| load(bytes.as_ref()).err()).expect("it was accepted");
    assert!(error.code() == code && error.message().contains(words), "wanted {code:?} with {words:?}, got {error}");
}
