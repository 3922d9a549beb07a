//! Damaged copies of the corpus are refused or harmless, even for a caller with a small stack.

use halyard::program::Program;
use halyard::{Code, Options, translate};
use std::path::{Path, PathBuf};

const SMALL_STACK: usize = 64 << 10;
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
    let files = executables(&Path::new(env!("CARGO_MANIFEST_DIR")).join("ctests/corpus"));
    std::thread::scope(|scope| {
        let run = || files.iter().for_each(|path| check(path, &std::fs::read(path).unwrap()));
        std::thread::Builder::new().stack_size(SMALL_STACK).spawn_scoped(scope, run).unwrap();
    });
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
    let count = for_each_file(|path, bytes| {
        let whole = Program::load(bytes, None, &options).ok();
        let step = (bytes.len() / 100) | 1;
        for length in
            (0..bytes.len()).filter(|length| every || length % step == 0 || *length < 80 || bytes.len() - length < 16)
        {
            let what = || format!("{} cut to {length} bytes", path.display());
            if let (Some(cut), Some(whole)) =
                (refused_or_harmless(Program::load(&bytes[..length], None, &options), what), &whole)
            {
                assert!(kernel_names(whole).starts_with(&kernel_names(&cut)), "{}", what());
            }
        }
    });
    assert!(count > 80);
}

/// `HALYARD_MUTATIONS` sets how many damaged copies of each file are tried.
#[test]
fn a_mutated_file_is_refused_or_loads_and_translates_without_a_panic() {
    let options = Options::default();
    let rounds = std::env::var("HALYARD_MUTATIONS").map_or(60, |rounds| rounds.parse().unwrap());
    let edges: [u64; 7] = [0, 1, 0xFF, 0x7FFF_FFFF, 0xFFFF_FFFF, 1 << 60, u64::MAX];
    let loaded = std::sync::atomic::AtomicUsize::new(0);
    for_each_file(|path, original| {
        for round in 0..rounds {
            let mut random = blake3::Hasher::new().update(original).update(&u64::to_le_bytes(round)).finalize_xof();
            let mut below = |limit: usize| {
                let mut word = [0; 8];
                random.fill(&mut word);
                usize::from_le_bytes(word) % limit
            };
            let mut bytes = original.to_vec();
            for _ in 0..=below(3) {
                let (at, other) = (below(bytes.len() - 8) & !3, below(bytes.len() - 8) & !3);
                match below(4) {
                    0 => bytes[at + below(4)] ^= 1 << below(8),
                    1 => bytes[at] = bytes[at].wrapping_add(1),
                    2 => bytes.copy_within(other..other + 4, at),
                    _ => {
                        let width = 4 << below(2);
                        bytes[at..at + width].copy_from_slice(&edges[below(edges.len())].to_le_bytes()[..width]);
                    }
                }
            }
            let what = || format!("{}, mutation {round}", path.display());
            if let Some(program) = refused_or_harmless(Program::load(&bytes, None, &options), what) {
                loaded.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                refused_or_harmless(translate::portable::to_wgsl(&program, 0, &options), what);
            }
        }
    });
    assert!(loaded.into_inner() > 0);
}
