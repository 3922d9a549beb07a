//! Compiles the parts of SPIRV-Tools that Halyard calls, from the sources that cargo fetched with `spirv-tools-sys`.
//!
//! That crate's own build adds the optimiser, and compiles each of 194 files apart, which takes ten times as long. Most
//! of a file's time goes on the headers that all share, so here many files are included into one.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: &str = "spirv-tools-sys";
const VERSION: &str = "0.13.3";

/// Files that serve other tools, or other builds.
const UNUSED: [&str; 6] =
    ["mimalloc", "pch_source", "spirv_fuzzer_options", "spirv_optimizer_options", "spirv_reducer_options", "timer"];
/// It has a private function whose name one in another file has too, so it is compiled apart.
const APART: &str = "validate_ray_tracing_reorder";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = find_sources(&out)?;
    let mut units = [String::new(), String::new()];
    for folder in ["source", "source/util", "source/val"] {
        for name in cpp_files(&root.join("spirv-tools").join(folder))? {
            let unit = usize::from(name == APART);
            units[unit] += &format!("#include \"{folder}/{name}.cpp\"\n");
        }
    }
    let mut build = cc::Build::new();
    for (index, text) in units.iter().enumerate() {
        let path = out.join(format!("unit{index}.cpp"));
        fs::write(&path, text)?;
        build.file(path);
    }
    let includes = [
        "spirv-tools",
        "spirv-tools/include",
        "generated",
        "spirv-headers/include",
        "spirv-headers/include/spirv/unified1",
    ];
    build.cpp(true).std("c++17").warnings(false).includes(includes.map(|folder| root.join(folder)));
    build.define("SPIRV_CHECK_CONTEXT", None);
    if build.get_compiler().is_like_msvc() {
        build.flag("/bigobj");
    } else {
        build.flag("-fno-exceptions").flag("-fno-rtti");
    }
    let is_mingw = env::var("TARGET")?.ends_with("windows-gnu");
    if is_mingw {
        // The object has more sections than the plain format can count.
        build.flag("-Wa,-mbig-obj").cpp_link_stdlib(None);
    }
    build.compile("spirv-validator");
    if is_mingw {
        // The command then needs no DLL of MinGW's.
        for library in ["stdc++", "winpthread"] {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
    Ok(())
}

/// Cargo tells a build script nothing of where a dependency is, so it is asked about a package that has only that one.
fn find_sources(out: &Path) -> Result<PathBuf> {
    let manifest =
        format!("package.name = 'finder'\nlib.path = 'none.rs'\ndependencies.{SOURCES} = '={VERSION}'\n[workspace]\n");
    fs::write(out.join("Cargo.toml"), manifest)?;
    let mut cargo = Command::new(env::var("CARGO")?);
    // Unfiltered, it would also want the packages of other platforms, which a build does not download.
    cargo.args(["metadata", "--format-version=1", "--offline", "--filter-platform", &env::var("HOST")?]);
    let answer = cargo.current_dir(out).output()?;
    let failure = || format!("cargo cannot find {SOURCES} {VERSION}: {}", String::from_utf8_lossy(&answer.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout).map_err(|_| failure())?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == SOURCES);
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or_else(failure)?;
    Ok(Path::new(manifest).with_file_name(""))
}

/// Their names without the extension, in a fixed order.
fn cpp_files(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.file_name();
        names.extend(
            file.to_string_lossy().strip_suffix(".cpp").filter(|name| !UNUSED.contains(name)).map(String::from),
        );
    }
    names.sort();
    Ok(names)
}
