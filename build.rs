//! Compiles the variadic functions, and gives the cache a hash of the code that its entries come from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// A change to any of these can change a translation, within one version.
const CACHED_CODE: [&str; 4] = ["Cargo.lock", "src/program", "src/toolchain", "src/translate"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in CACHED_CODE.map(Path::new).into_iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        hash_files(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=HALYARD_SOURCE_HASH={:x}", hasher.finish());

    if env::var_os("CARGO_FEATURE_VARIADIC").is_some() {
        println!("cargo::rerun-if-changed=src/ffi/variadic.c");
        println!("cargo::rerun-if-changed=include/iree/base");
        cc::Build::new().file("src/ffi/variadic.c").include("include").warnings_into_errors(true).compile("variadic");
    }
    Ok(())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut children = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash_files(child, hasher))
}
