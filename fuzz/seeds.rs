//! Each target's first inputs, from the corpus.

use halyard::program::Program;
use halyard::{Options, translate};
use std::path::{Path, PathBuf};

pub type Seeds = Vec<Vec<u8>>;

/// Larger files only slow a run down.
const MAX_BYTES: u64 = 20_000;
/// Ends a `.vulkan` file, and starts its `.tvm_meta.json`.
pub const META: &[u8] = b"\n--meta--\n";

fn walk(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { walk(&path) } else { vec![path] }).collect()
}

fn in_tests(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("ctests").join(folder)
}

pub fn paths(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths = walk(&in_tests(folder));
    paths.retain(|path| extensions.iter().any(|&known| path.extension() == Some(known.as_ref())));
    paths.retain(|path| path.metadata().unwrap().len() <= MAX_BYTES);
    paths.sort();
    paths
}

pub fn files(extensions: &[&str]) -> Seeds {
    paths("", extensions).into_iter().map(|path| std::fs::read(path).unwrap()).collect()
}

pub fn read(path: &str) -> Vec<u8> {
    std::fs::read(in_tests("corpus").join(path)).unwrap()
}

pub fn containers() -> Seeds {
    let options = Options::default();
    let program = Program::load(&read("tvm/webgpu_vadd_dyn/kernel.wgsl"), None, &options).unwrap();
    [files(&["fb", "vmfb"]), vec![translate::portable::pack(&[program], &options).unwrap()]].concat()
}

pub fn tvm() -> Seeds {
    let (mut seeds, code) = (files(&["tvmbin", "so", "tar"]), read("tvm/vulkan_vadd_dyn/kernel.spv"));
    let mut unpacked = Vec::new();
    let archive = read("tvm/vulkan_vadd_dyn/module.tar");
    std::io::copy(&mut flate2::read::GzDecoder::new(&archive[..]), &mut unpacked).unwrap();
    let [one, name, words] = [1, 11, code.len() as u64 / 4].map(u64::to_le_bytes);
    let meta = br#"{"func_info": {"vadd_kernel": {"arg_types": ["handle", "handle", "handle", "int32"]}}}"#;
    let pair = [&[0x27, 0, 0x70, 2][..], &one, &name, b"vadd_kernel", &[0; 4], &words, &code, META, meta].concat();
    seeds.extend([unpacked, pair]);
    seeds
}

pub fn reflection() -> Seeds {
    let sources = [&include_bytes!("../src/device/builtins/kernels.wgsl")[..], include_bytes!("features.wgsl")];
    [spirv(), files(&["wgsl"]), sources.map(Vec::from).into()].concat()
}

/// The bare modules, and those inside IREE's containers.
pub fn spirv() -> Seeds {
    let programs = files(&["fb"]).into_iter().filter_map(|bytes| Program::load(&bytes, None, &Options::default()).ok());
    let inside = programs.flat_map(|program| program.modules).filter_map(|module| match module {
        halyard::program::Module::Spirv(words) => Some(bytemuck::cast_slice(&words).to_vec()),
        halyard::program::Module::Wgsl(_) => None,
    });
    let options = Options::default();
    let features = Program::load(include_bytes!("features.wgsl"), None, &options).unwrap();
    let features = translate::portable::to_spirv(&features, 0, &options).unwrap();
    inside.chain(files(&["spv"])).chain([bytemuck::cast_slice(&features).to_vec()]).collect()
}

/// Each is a format, a zero, eight sizes of arguments, and records.
pub fn printf() -> Seeds {
    let program = Program::load(&read("clspv/printf/kernel.spv"), None, &Options::default()).unwrap();
    let own = program.entry_points[0].print_formats.values().map(|it| (it.text.as_str(), &it.argument_sizes[..]));
    let others =
        [("%-8.3s|%#llx %+hhd %c %p 100%%\n", &[4, 8, 4, 4, 8][..]), ("%5.1v4hlf %v3hu %La %G", &[16, 8, 8, 2])];
    let seed = |(text, sizes): (&str, &[u32])| {
        let record = (0..=sizes.iter().sum::<u32>().div_ceil(4)).flat_map(|word| word.min(1).to_le_bytes());
        let sizes = (0..8).map(|index| sizes.get(index).map_or(0xFF, |&size| size as u8));
        text.bytes().chain([0]).chain(sizes).chain(record).collect()
    };
    own.chain(others).map(seed).collect()
}

/// Each is the number of a case's folder and the case, or an array.
pub fn cases() -> Seeds {
    let case = |(path, index): (PathBuf, u8)| {
        let text = std::fs::read_to_string(path).unwrap().replace(['/', '\\'], " ");
        [&[b' ' + index], text.as_bytes()].concat()
    };
    let arrays = files(&["npy"]).into_iter().filter(|bytes| bytes.len() <= 400);
    paths("corpus", &["json"]).into_iter().zip(0..).map(case).chain(arrays).collect()
}
