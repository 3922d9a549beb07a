//! Truncated copies of the corpus are refused or harmless.

use crate::{corpus, on_small_stack};
use halyard::program::Program;
use halyard::{Code, Options};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

const EXTENSIONS: [&str; 7] = ["fb", "spv", "wgsl", "tvmbin", "so", "tar", "vmfb"];

fn executables(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(executables(&path));
        } else if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// Gives `check` each corpus file, on a small stack, and says how many there were.
fn for_each_file(check: impl Fn(&Path, &[u8]) + Sync) -> usize {
    let files = executables(&corpus(""));
    on_small_stack(|| files.iter().for_each(|path| check(path, &std::fs::read(path).unwrap())));
    files.len()
}

/// A contained panic is `Internal`, and counts as a failure here.
fn refused_or_harmless<T>(result: halyard::Result<T>, what: impl Fn() -> String) -> Option<T> {
    if let Err(error) = &result {
        assert!(error.code() != Code::Internal && !error.message().is_empty(), "{}: {error}", what());
    }
    result.ok()
}

fn kernel_names(program: &Program) -> Vec<&str> {
    program.entry_points.iter().map(|entry| entry.name.as_str()).collect()
}

/// Without `HALYARD_EVERY_TRUNCATION`, it takes the lengths near both ends and a spread of the rest.
#[test]
fn a_truncated_file_is_refused_or_has_only_kernels_of_the_whole() {
    let (options, every) = (Options::default(), std::env::var_os("HALYARD_EVERY_TRUNCATION").is_some());
    let [tried, loaded] = [0, 0].map(AtomicUsize::new);
    let count = for_each_file(|path, bytes| {
        let whole = Program::load(bytes, None, &options).ok();
        let step = (bytes.len() / 100) | 1;
        for length in
            (0..bytes.len()).filter(|length| every || length % step == 0 || *length < 80 || bytes.len() - length < 16)
        {
            let what = || format!("{} cut to {length} bytes", path.display());
            tried.fetch_add(1, Ordering::Relaxed);
            if let (Some(cut), Some(whole)) =
                (refused_or_harmless(Program::load(&bytes[..length], None, &options), what), &whole)
            {
                loaded.fetch_add(1, Ordering::Relaxed);
                assert!(kernel_names(whole).starts_with(&kernel_names(&cut)), "{}", what());
            }
        }
    });
    println!("{tried:?} truncations of {count} files, of which {loaded:?} loaded");
    assert!(count > 80);
}
