//! Writes the C headers and `exports.txt` from the Rust sources. With `--check`, it only says which are stale.
//!
//! cbindgen declares the types and functions. This adds what it cannot: IREE's names for them, the `c_enums!` blocks,
//! and each function's rules of ownership and threads. `scripts/update-headers` runs it, at the top of the checkout.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Header {
    path: &'static str,
    includes: &'static str,
    /// The folder whose enumerations and aliased types it declares.
    types: &'static str,
    enum_prefix: &'static str,
    functions: &'static str,
    /// Hand-written parts: before the structs, after the functions, and after `extern "C"`.
    by_hand: [&'static str; 3],
}

const HEADERS: [Header; 5] = [
    Header {
        path: "iree/base/api.h",
        includes: "iree/base/detail/config.h",
        types: "src/base",
        enum_prefix: "IREE_",
        functions: "src/ffi/base",
        by_hand: ["iree/base/detail/layouts.h", "iree/base/detail/variadic.h", "iree/base/detail/inline.h"],
    },
    Header {
        path: "iree/hal/api.h",
        includes: "iree/base/api.h",
        types: "src/hal",
        enum_prefix: "IREE_HAL_",
        functions: "src/ffi/hal",
        by_hand: ["iree/hal/detail/layouts.h", "", "iree/hal/detail/inline.h"],
    },
    Header {
        path: "halyard/halyard.h",
        includes: "iree/hal/api.h",
        types: "src/ffi/halyard",
        enum_prefix: "",
        functions: "src/ffi/halyard",
        by_hand: ["halyard/detail/webgpu.h", "", ""],
    },
    Header {
        path: "iree/hal/drivers/vulkan/api.h",
        includes: "iree/hal/api.h",
        types: "src/ffi/vulkan",
        enum_prefix: "IREE_HAL_VULKAN_",
        functions: "src/ffi/vulkan",
        by_hand: ["iree/hal/drivers/vulkan/detail/handles.h", "", ""],
    },
    Header {
        path: "halyard/vulkan.h",
        includes: "halyard/halyard.h",
        types: "src/ffi/sharing",
        enum_prefix: "",
        functions: "src/ffi/sharing",
        by_hand: ["halyard/detail/vulkan.h", "", ""],
    },
];

const VARIADIC: [&str; 4] = [
    "iree_status_allocate_f",
    "iree_status_allocate_vf",
    "iree_status_annotate_f",
    "iree_string_builder_append_format",
];

/// A Rust type that C knows by its `doc(alias)`.
struct Alias {
    keyword: String,
    rust: String,
    c: String,
}

fn main() -> Result<()> {
    let mut renames = HashMap::new();
    for header in &HEADERS {
        renames.extend(aliases(header.types)?.into_iter().map(|alias| (alias.rust, alias.c)));
    }
    let mut exports = VARIADIC.map(String::from).to_vec();
    for header in &HEADERS {
        update(&Path::new("include").join(header.path), &generate(header, &renames)?)?;
        for file in public_sources(header.functions)? {
            let text = fs::read_to_string(file)?;
            exports.extend(text.split("pub unsafe extern \"C\" fn ").skip(1).map(|rest| word(rest).to_owned()));
        }
    }
    exports.sort();
    update(Path::new("exports.txt"), &(exports.join("\n") + "\n"))
}

/// A file that is current keeps its time, so that nothing is compiled again.
fn update(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|committed| committed.lines().eq(text.lines())) {
        return Ok(());
    }
    if env::args().any(|argument| argument == "--check") {
        return Err(format!("{} is stale; run scripts/update-headers", path.display()).into());
    }
    Ok(fs::write(path, text)?)
}

fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// The Rust files under a folder, in a fixed order.
fn sources(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(sources(path)?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// The files that the generated headers declare. Metal's functions exist only on Apple targets, and
/// have an Objective-C header that is written by hand.
fn public_sources(folder: &str) -> Result<Vec<PathBuf>> {
    Ok(sources(folder)?.into_iter().filter(|file| !file.ends_with("metal.rs")).collect())
}

fn aliases(folder: &str) -> Result<Vec<Alias>> {
    let mut found = Vec::new();
    for file in sources(folder)? {
        for item in fs::read_to_string(file)?.split("#[doc(alias = \"").skip(1) {
            let code =
                item.lines().skip(1).find(|line| !line.trim().starts_with(['#', '/'])).ok_or("an alias has an item")?;
            let (keyword, rest) = code.trim().trim_start_matches("pub ").split_once(' ').ok_or("an item has a name")?;
            found.push(Alias { keyword: keyword.into(), rust: word(rest).into(), c: word(item).into() });
        }
    }
    Ok(found)
}

fn generate(header: &Header, renames: &HashMap<String, String>) -> Result<String> {
    let include = |path: &str| if path.is_empty() { String::new() } else { format!("#include \"{path}\"\n\n") };
    let guard = format!("HALYARD_{}_", header.path.replace(['/', '.'], "_").to_uppercase());
    let own = aliases(header.types)?;
    let mut text = format!(
        "// Generated from the Rust sources; scripts/update-headers rewrites it.\n#ifndef {guard}\n#define {guard}\n\n"
    );
    text += &include(header.includes);
    text += "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    let layouts = fs::read_to_string(Path::new("include").join(header.by_hand[0]))?;
    let by_hand = layouts.lines().filter_map(|line| line.strip_suffix(" {")?.split_once(' '));
    let records = own
        .iter()
        .map(|alias| (alias.c.as_str(), alias.keyword.as_str()))
        .chain(by_hand.map(|(keyword, name)| (name, keyword)));
    for (name, keyword) in
        records.filter(|(_, keyword)| matches!(*keyword, "struct" | "union")).collect::<BTreeMap<_, _>>()
    {
        writeln!(text, "typedef {keyword} {name} {name};")?;
    }
    let enums = enums(header)?;
    text += &format!("\n{enums}{}", include(header.by_hand[0]));

    let mut config = config(renames, vec![cbindgen::ItemType::Typedefs, cbindgen::ItemType::Structs]);
    let earlier = enums + &layouts + &fs::read_to_string("include/iree/base/detail/atomics.h")?;
    let (elsewhere, declared): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|alias| earlier.contains(&format!(" {};", alias.c)));
    config.export.include = declared.into_iter().map(|alias| alias.rust).collect();
    config.export.exclude = elsewhere.into_iter().map(|alias| alias.rust).collect();
    text += &run_cbindgen(config, public_sources(header.types)?)?;

    for file in public_sources(header.functions)? {
        text += &functions(&file, renames)?;
    }
    text += &format!(
        "{}#ifdef __cplusplus\n}}\n#endif\n\n{}#endif\n",
        include(header.by_hand[1]),
        include(header.by_hand[2])
    );
    Ok(text)
}

#[allow(clippy::field_reassign_with_default, reason = "`Config` has private fields")]
fn config(renames: &HashMap<String, String>, item_types: Vec<cbindgen::ItemType>) -> cbindgen::Config {
    let mut config = cbindgen::Config::default();
    config.language = cbindgen::Language::C;
    config.style = cbindgen::Style::Tag;
    config.documentation_style = cbindgen::DocumentationStyle::C99;
    config.no_includes = true;
    config.usize_is_size_t = true;
    config.export.rename = renames.clone();
    config.export.item_types = item_types;
    config.function.no_return = Some("IREE_ATTRIBUTE_NORETURN".into());
    config
}

fn run_cbindgen(config: cbindgen::Config, files: Vec<PathBuf>) -> Result<String> {
    let (mut bytes, mut builder) = (Vec::new(), cbindgen::Builder::new().with_config(config));
    let copies = tempfile::tempdir()?;
    for mut file in files {
        // cbindgen would follow a `mod.rs` into the files that it lists, so it reads a copy without them.
        if file.ends_with("mod.rs") {
            let copy = copies.path().join(&file);
            fs::create_dir_all(copy.parent().ok_or("a file has a folder")?)?;
            let lists_file = |line: &&str| line.ends_with(';') && line.split(' ').take(2).any(|word| word == "mod");
            let text = fs::read_to_string(file)?;
            let lines: Vec<_> = text.lines().map(|line| if lists_file(&line) { "use std;" } else { line }).collect();
            fs::write(&copy, lines.join("\n"))?;
            file = copy;
        }
        builder = builder.with_src(file);
    }
    builder.generate()?.write(&mut bytes);
    // `self` is a keyword in Rust, and `this` in C++. Rust has one of the hand-written unions as a struct.
    let text = String::from_utf8(bytes)?
        .replace("*this", "*self")
        .replace("struct iree_hal_collective_op_t", "iree_hal_collective_op_t");
    Ok(if text.trim().is_empty() { String::new() } else { text.trim().to_owned() + "\n\n" })
}

/// One file's functions, each with its own rules of ownership and threads or else the file's.
fn functions(file: &Path, renames: &HashMap<String, String>) -> Result<String> {
    let declarations = run_cbindgen(config(renames, vec![cbindgen::ItemType::Functions]), vec![file.into()])?;
    if declarations.is_empty() {
        return Ok(declarations);
    }
    let source = fs::read_to_string(file)?;
    let docs: Vec<_> = source.lines().map_while(|line| line.strip_prefix("//!")).collect();
    let title: String = docs.iter().take_while(|line| !line.is_empty()).map(|line| format!("//{line}\n")).collect();
    let rule = "-".repeat(97);
    let mut text = format!("// {rule}\n{title}// {rule}\n\n");
    for declaration in declarations.trim().split("\n\n") {
        let (comment, code): (Vec<_>, Vec<_>) = declaration.lines().partition(|line| line.starts_with("//"));
        text.extend(comment.iter().map(|line| format!("{line}\n")));
        for label in [" Ownership:", " Threads:"].into_iter().filter(|label| !declaration.contains(label)) {
            let default = docs.iter().find(|line| line.starts_with(label));
            writeln!(text, "//{}", default.ok_or_else(|| format!("{} has no{label} line", file.display()))?)?;
        }
        writeln!(text, "{}\n", code.join("\n"))?;
    }
    Ok(text)
}

/// The C form of the `c_enums!` blocks.
fn enums(header: &Header) -> Result<String> {
    let (mut text, mut closing) = (String::new(), String::new());
    let code = sources(header.types)?.into_iter().map(fs::read_to_string).collect::<std::io::Result<String>>()?;
    let blocks = code.split("\nc_enums! {").skip(1);
    for line in blocks.flat_map(|block| block.lines().skip(1).take_while(|&line| line != "}")) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [tag, "as", name, _, "{"] => {
                writeln!(text, "typedef enum {tag} {{")?;
                closing = format!("}} {};\n\n", word(name));
            }
            [tag, _, "{"] => {
                writeln!(text, "enum {} {{", word(tag))?;
                closing = "};\n\n".into();
            }
            [name, "=", value] => writeln!(text, "  {}{name} = {value}", header.enum_prefix)?,
            ["}"] => text += &closing,
            ["//", ..] => writeln!(text, "{}", line.trim_start())?,
            _ => return Err(format!("unexpected line in c_enums: {line}").into()),
        }
    }
    Ok(text)
}
