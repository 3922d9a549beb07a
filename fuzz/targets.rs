//! The targets. Each gives a parser some bytes, and checks what must hold of whatever it accepts.
//! An `Internal` error is a finding: a contained panic, or a check that failed.

use crate::array::{Array, Comparison, Tolerance};
use crate::command::run::{case, json, model_case};
use crate::models;
use crate::seeds::{self, Seeds};
use halyard::cache::Store;
use halyard::program::{self, Module, PrintFormat, Program, SpecValues};
use halyard::translate::{self, VulkanTarget, msl, portable};
use halyard::{Code, Error, Options, Result};
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

#[cfg_attr(not(fuzzing), allow(dead_code, reason = "`own_eighths` is for libFuzzer"))]
pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> Result<()>,
    pub seeds: fn() -> Seeds,
    /// How many changes in eight are ours, rather than libFuzzer's.
    pub own_eighths: u32,
}

pub static ALL: [Target; 9] = [
    Target { name: "containers", run: container, seeds: seeds::containers, own_eighths: 4 },
    Target { name: "tvm", run: tvm, seeds: seeds::tvm, own_eighths: 2 },
    Target { name: "reflection", run: reflection, seeds: seeds::reflection, own_eighths: 6 },
    Target { name: "rewriting", run: rewriting, seeds: seeds::spirv, own_eighths: 7 },
    Target { name: "printf", run: printf, seeds: seeds::printf, own_eighths: 1 },
    Target { name: "cache", run: cache, seeds: cache_seeds, own_eighths: 1 },
    Target { name: "cases", run: case, seeds: seeds::cases, own_eighths: 4 },
    Target { name: "bytecode", run: models::bytecode, seeds: models::bytecode_seeds, own_eighths: 2 },
    Target { name: "parameters", run: models::parameters, seeds: models::parameters_seeds, own_eighths: 3 },
];

const VULKAN: VulkanTarget = VulkanTarget {
    max_push_constant_size: 128,
    checked: false,
    keep_uniform_constants: false,
    zero_initializes_workgroups: false,
    distrusts_read_only: false,
};

pub fn find(name: &str) -> &'static Target {
    let found = ALL.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("`{name}` is not one of {:?}", ALL.each_ref().map(|target| target.name)))
}

fn finding(message: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format_args!("{message}"))
}

/// None for a refusal, which must not hide a finding in a later step.
pub fn attempt<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code() == Code::Internal { Err(error) } else { Ok(None) })
}

/// A folder beside the program. The statics that would hold a temporary one are never dropped.
pub fn scratch(name: &str) -> PathBuf {
    let beside = std::env::current_exe().unwrap().with_extension("scratch").join(name);
    std::fs::create_dir_all(&beside).unwrap();
    beside
}

/// Asks of a program what a device would before compiling it.
fn query(program: &Program) -> Result<()> {
    for (ordinal, entry) in program.entry_points.iter().enumerate().take(4) {
        program.find(&entry.name).map_err(finding)?;
        for bits in [0, 3, u32::MAX.into()] {
            let values = entry.specializations.iter().map(|constant| (constant.id, bits)).collect();
            attempt(program.specialized_shape(ordinal, &values))?;
        }
        attempt(translate::vulkan_code(program, ordinal, &SpecValues::new(), &VULKAN))?;
    }
    Ok(())
}

fn container(bytes: &[u8]) -> Result<()> {
    let options = Options::default();
    let Some(members) = program::executables(bytes)? else { return query(&Program::load(bytes, None, &options)?) };
    for member in members.iter().take(4) {
        attempt(Program::load_named(bytes, Some(&member.name), None, &options).and_then(|program| query(&program)))?;
    }
    Ok(())
}

fn tvm(bytes: &[u8]) -> Result<()> {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| scratch("tvm"));
    let Some(end) = bytes.windows(seeds::META.len()).position(|window| window == seeds::META) else {
        return container(bytes);
    };
    std::fs::write(FOLDER.join("m.vulkan"), &bytes[..end]).unwrap();
    std::fs::write(FOLDER.join("m.tvm_meta.json"), &bytes[end + seeds::META.len()..]).unwrap();
    query(&Program::load_file(&FOLDER.join("m.vulkan"), None, None, &Options::default())?)
}

fn reflection(bytes: &[u8]) -> Result<()> {
    let options = Options::default();
    // The disassembler takes code that is not valid, but is slow, so it sees a sample.
    if blake3::hash(bytes).as_bytes()[0] < 32 {
        attempt(program::spirv_words(bytes).and_then(|words| program::disassemble_spirv(&words)))?;
    }
    let program = Program::load(bytes, None, &options)?;
    query(&program)?;
    if let Module::Wgsl(_) = program.modules[0] {
        attempt(portable::to_wgsl(&program, 0, &options))?;
        attempt(msl::from_program(&program, 0, &options))?;
    }
    Ok(())
}

/// Whatever is written must load again.
fn rewriting(bytes: &[u8]) -> Result<()> {
    let options = Options::default();
    let program = Program::load(bytes, None, &options)?;
    let reload = |what: &str, code: &[u8]| {
        Program::load(code, None, &options).map_err(|error| finding(format!("{what}: {}", error.message())))
    };
    if let Some(code) = attempt(translate::vulkan_code(&program, 0, &SpecValues::new(), &VULKAN))? {
        reload("Vulkan's code", bytemuck::cast_slice(&code.words))?;
    }
    if blake3::hash(bytes).as_bytes()[0] < 32 {
        attempt(msl::from_program(&program, 0, &options))?;
    }
    reload("the WGSL", portable::to_wgsl(&program, 0, &options)?.as_bytes()).map(drop)
}

/// The bytes are a format, a zero, eight sizes of arguments, and records.
fn printf(bytes: &[u8]) -> Result<()> {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let text = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    let (sizes, records) = parts.next().unwrap_or_default().split_at_checked(8).unwrap_or_default();
    let size = |&byte: &u8| if byte < 0xF0 { byte.into() } else { u32::MAX - u32::from(0xFE - byte) };
    let argument_sizes = sizes.iter().take_while(|&&byte| byte != 0xFF).map(size).collect();
    let word = PrintFormat { text: "wörd".into(), argument_sizes: Vec::new() };
    let formats = [(0, PrintFormat { text, argument_sizes }), (1, word)].into();
    let words: Vec<u32> = records.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let pieces = std::cell::Cell::new(0);
    crate::printf::decode(&words, false, &formats, &|_| pieces.set(pieces.get() + 1));
    let pieces = pieces.get();
    ensure!(pieces <= words.len() && (pieces > 0 || words.is_empty()), Internal, "records were lost or made up");
    Ok(())
}

/// A store that answers every name with one entry, and keeps the last that it is given.
#[derive(Debug, Default)]
struct OneEntry {
    entry: Option<Vec<u8>>,
    /// Add the checksum that the name calls for, so that the entry is decoded.
    sealed: bool,
    stored: Mutex<Vec<u8>>,
}

impl Store for OneEntry {
    fn load(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let key = blake3::Hash::from_hex(name.split_once('-').unwrap().1).unwrap();
        let seal = |entry: &[u8]| [entry, blake3::keyed_hash(key.as_bytes(), entry).as_bytes()].concat();
        Ok(self.entry.as_deref().map(|entry| if self.sealed { seal(entry) } else { entry.into() }))
    }

    fn store(&self, _: &str, bytes: &[u8]) -> Result<()> {
        *self.stored.lock() = bytes.into();
        Ok(())
    }
}

/// The result of one of three things that are cached.
fn cached(which: u8, store: Arc<OneEntry>) -> Result<String> {
    static SPIRV: LazyLock<Vec<u8>> = LazyLock::new(|| seeds::read("tvm/vulkan_vadd_dyn/kernel.spv"));
    static WGSL: LazyLock<Vec<u8>> = LazyLock::new(|| seeds::read("tvm/webgpu_vadd_dyn/kernel.wgsl"));
    let mut options = Options::default();
    options.cache_store = Some(store);
    match which % 3 {
        0 => Ok(format!("{:?}", Program::load(&SPIRV, None, &options)?.entry_points[0].features)),
        1 => portable::to_wgsl(&Program::load(&WGSL, None, &options)?, 0, &options),
        _ => Ok(msl::from_wgsl(&WGSL, None, &msl::Request::default(), &options)?.source),
    }
}

/// The first byte says what is asked for, and whether the entry after it is given a right checksum.
/// Without one, an entry changes no result.
fn cache(bytes: &[u8]) -> Result<()> {
    static RIGHT: LazyLock<[String; 3]> =
        LazyLock::new(|| [0, 1, 2].map(|which| cached(which, Arc::default()).unwrap()));
    let Some((&first, entry)) = bytes.split_first() else { return Ok(()) };
    let (which, sealed) = (first % 3, first >= 3);
    let result = cached(which, Arc::new(OneEntry { entry: Some(entry.into()), sealed, ..OneEntry::default() }));
    ensure!(result.map_err(finding)? == RIGHT[which as usize] || sealed, Internal, "a damaged entry was believed");
    Ok(())
}

fn cache_seeds() -> Seeds {
    let seeds = |which| {
        let store = Arc::new(OneEntry::default());
        cached(which, store.clone()).unwrap();
        let entry = store.stored.lock();
        [[&[which], &entry[..]].concat(), [&[which + 3], &entry[..entry.len() - blake3::OUT_LEN]].concat()]
    };
    (0..3).flat_map(seeds).collect()
}

/// The bytes are an array, or the number of a corpus folder and a case to read in a copy of it.
fn case(bytes: &[u8]) -> Result<()> {
    static FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let copy = |(index, case): (usize, PathBuf)| {
            let folder = scratch("cases").join(index.to_string());
            std::fs::create_dir_all(&folder).unwrap();
            for file in std::fs::read_dir(case.parent().unwrap()).unwrap().flatten() {
                std::fs::copy(file.path(), folder.join(file.file_name())).unwrap();
            }
            folder
        };
        seeds::paths("corpus", &["json"]).into_iter().enumerate().map(copy).collect()
    });
    let Some((&first, text)) = bytes.split_first() else { return Ok(()) };
    let folder = &FOLDERS[usize::from(first.wrapping_sub(b' ')) % FOLDERS.len()];
    let path = folder.join("fuzzed");
    if first == 0x93 {
        std::fs::write(&path, bytes).unwrap();
        let array = Array::load(&path)?;
        Comparison::new(&array, &array, Tolerance::new(0.0, 0.0)?);
        array.save(&path)?;
        ensure!(Array::load(&path).is_ok_and(|again| again == array), Internal, "{array} changed when it was saved");
        return Ok(());
    }
    // A case names files and a compiler's options. None may be outside the copy, and nothing may be run.
    ensure!(!text.contains(&b'/') && !text.contains(&b'\\'), InvalidArgument, "the case could leave its folder");
    let mut options = Options::default();
    options.clspv = Some(folder.join("absent"));
    options.iree_compile = options.clspv.clone();
    options.set("disable_validation", "1").unwrap();
    std::fs::write(&path, text).unwrap();
    let file = json::CaseFile::read(&path)?;
    if file.is_for_model() { model_case::read(&file).map(drop) } else { case::read(&file, &options).map(drop) }
}
