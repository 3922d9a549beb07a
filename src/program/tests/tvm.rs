//! TVM's saved modules.

use super::*;
use crate::program::tvm::{Kernel, write_module};
use crate::program::{Format, Module, spirv_words};
use std::io::Write;

fn vadd_words() -> Vec<u32> {
    spirv_words(&read("tvm/vulkan_vadd_dyn/kernel.spv")).unwrap()
}

const VADD: [&str; 4] =
    ["A_ptr: float[] buffer 0.0", "B_ptr: float[] buffer 0.1", "C_ptr: float[] buffer 0.2", "arg3: int32 1xi32 push 0"];

#[test]
fn every_module_takes_the_arguments_of_its_case() {
    let mut count = 0;
    for (name, folder, case) in case_files("tvm", "case-module.json") {
        let loaded = Program::load_file(&folder.join("module.tvmbin"), None, Some(Format::Tvm), &Options::default());
        if name == "webgpu_int8_dot" {
            assert_refused(loaded, Code::InvalidArgument, "i8");
            continue;
        }
        let program = loaded.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_takes(&name, &program.entry_points[program.find(case["entry"].as_str().unwrap()).unwrap()], &case);
        count += 1;
    }
    assert_eq!(count, 15);
}

#[test]
fn scalars_have_slots_of_eight_bytes_and_move_to_a_uniform_past_sixteen() {
    let few = arguments(&only_entry(read("tvm/vulkan_axpy_scalars/module.tvmbin")));
    assert_eq!(few[2..], ["arg2: float32 1xf32 push 0", "arg3: int32 1xi32 push 8", "arg4: int64 1xi64 push 16"]);
    let many = only_entry(read("tvm/vulkan_many_scalars/module.tvmbin"));
    assert_eq!(many.arguments[18].place, Place::Block(Slot { set: 0, binding: 2 }, 128));
}

#[test]
fn wgsl_scalars_have_names_and_the_grid_is_supplied() {
    let entry = only_entry(read("tvm/webgpu_vadd_dyn/module.tvmbin"));
    assert_eq!(arguments(&entry)[2..], ["C_ptr: array<f32> buffer 0.2", "n: int32 1xi32 block 0.3+0"]);
    assert_eq!(supplied(&entry), ["LastGroupX block 0.3+4"]);
}

#[test]
fn a_corrected_guard_gets_the_count_of_workgroups_however_it_is_spaced() {
    let (module, guard) = (read("tvm/webgpu_vadd_dyn/module.tvmbin"), b" > podArgs.packGridDimX");
    let start = module.windows(guard.len()).position(|text| text == guard).unwrap();
    for corrected in [b">= podArgs.packGridDimX", b" >=podArgs.packGridDimX"] {
        let entry = only_entry([&module[..start], corrected, &module[start + guard.len()..]].concat());
        assert_eq!(supplied(&entry), ["WorkgroupCount(0) block 0.3+4"]);
    }
}

#[test]
fn libraries_and_archives_hold_the_same_kernel_as_the_blob() {
    let code = |program: &Program| match &program.modules[0] {
        Module::Spirv(words) => bytemuck::cast_slice(words).to_vec(),
        Module::Wgsl(module) => module.source.clone().into_bytes(),
    };
    for folder in ["tvm/vulkan_vadd_dyn", "tvm/webgpu_vadd_dyn"] {
        let blob = load(read(&format!("{folder}/module.tvmbin"))).unwrap();
        let (library, archive) = (read(&format!("{folder}/module.so")), read(&format!("{folder}/module.tar")));
        let plain = std::io::Read::bytes(std::io::BufReader::new(flate2::read::GzDecoder::new(&archive[..])));
        for bytes in [library, plain.map(|byte| byte.unwrap()).collect(), archive] {
            let program = load(bytes).unwrap();
            assert_eq!((program.format, code(&program)), (Format::Tvm, code(&blob)));
            assert_eq!(program.entry_points[0].arguments, blob.entry_points[0].arguments);
        }
    }
}

#[test]
fn every_truncation_is_refused() {
    for file in ["module.tvmbin", "module.tar", "module.so"] {
        let bytes = read(&format!("tvm/vulkan_vadd_dyn/{file}"));
        for length in (0..bytes.len()).step_by(bytes.len() / 200) {
            assert!(
                Program::load(&bytes[..length], Some(Format::Tvm), &Options::default()).is_err(),
                "{file} {length}"
            );
        }
    }
    let blob = read("tvm/vulkan_vadd_dyn/module.tvmbin");
    assert_refused(load(&blob[..900]), Code::InvalidArgument, "cut short or damaged: the module at byte 8");
}

#[test]
fn an_archive_is_unpacked_only_up_to_the_limit() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..257).for_each(|_| encoder.write_all(&vec![0; 1 << 20]).unwrap());
    assert_refused(load(encoder.finish().unwrap()), Code::ResourceExhausted, "unpacks to over");
}

fn kernel(name: &str, words: Vec<u32>, types: &str) -> Kernel {
    Kernel {
        name: name.into(),
        words,
        arg_types: types.split_whitespace().map(Into::into).collect(),
        ..Kernel::default()
    }
}

#[test]
fn the_writer_gives_the_bytes_that_tvm_does() {
    let launch_tags = vec!["blockIdx.x".into(), "threadIdx.x".into()];
    let vadd = Kernel { launch_tags, ..kernel("vadd_kernel", vadd_words(), "handle handle handle int32") };
    assert!(write_module(&[vadd]).unwrap() == read("tvm/vulkan_vadd_dyn/module.tvmbin"));
}

fn main_kernel(name: &str, types: &str) -> Kernel {
    let source = "layout(binding = 1) buffer B { int b[]; }; layout(push_constant) uniform P { int i; layout(offset = 8) float f; };
        void main() { b[i] = int(f); }";
    kernel(name, spirv_words(&glsl("vulkan1.1", source)).unwrap(), types)
}

#[test]
fn a_kernel_whose_code_has_only_main_keeps_its_own_name() {
    let kernels = [main_kernel("typed", "handle handle int32 float32 int64"), main_kernel("untyped", "")];
    let program = load(write_module(&kernels).unwrap()).unwrap();
    let [typed, untyped] = &program.entry_points[..] else { panic!() };
    assert_eq!([&typed.name, &typed.symbol, &untyped.name], ["typed", "main", "untyped"]);
    let expected =
        ["arg0: handle buffer 0.0", "b: int[] buffer 0.1", "i: int32 1xi32 push 0", "f: float32 1xf32 push 8"];
    assert_eq!(arguments(typed)[..4], expected);
    assert_eq!((typed.arguments[4].place, untyped.arguments.len(), untyped.module), (Place::Dropped, 3, 1));
}

#[test]
fn function_info_that_contradicts_the_code_is_refused() {
    for (types, code, words) in [
        ("handle int32 float32", Code::InvalidArgument, "set 0, binding 1, which is not one of the 1 buffers"),
        ("handle handle int32", Code::InvalidArgument, "`f` at byte 8"),
        (
            "handle handle int32 int32",
            Code::InvalidArgument,
            "parameter 3 is `int32` in the function info, but `float`",
        ),
        ("handle handle int32 float16", Code::Unimplemented, "parameter 3 is `float16`"),
    ] {
        assert_refused(load(write_module(&[main_kernel("k", types)]).unwrap()), code, words);
    }
    let renamed = write_module(&[kernel("other", vadd_words(), "")]).unwrap();
    assert_refused(load(renamed), Code::InvalidArgument, "no entry point `other` or `main`; it has `vadd_kernel`");
    assert_refused(
        write_module(&[kernel("k", vadd_words(), "tensor")]),
        Code::InvalidArgument,
        "`tensor` is not a TVM type",
    );
    assert_refused(
        write_module(&vec![kernel("k", vadd_words(), ""); 2]),
        Code::InvalidArgument,
        "two kernels named `k`",
    );
}

fn number(value: usize) -> Vec<u8> {
    (value as u64).to_le_bytes().into()
}

fn framed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&number(bytes.as_ref().len()), bytes.as_ref()].concat()
}

/// The map of shaders up to TVM 0.23.
fn old_shaders() -> Vec<u8> {
    let words = vadd_words();
    [number(1), framed("vadd_kernel"), vec![0; 4], number(words.len()), bytemuck::cast_slice(&words).into()].concat()
}

fn old_payload(extra_tags: bool) -> Vec<u8> {
    let types = [[3, 64, 1, 0], [3, 64, 1, 0], [3, 64, 1, 0], [0, 32, 1, 0]].concat();
    let info = [framed("vadd_kernel"), number(4), types, number(1), framed("blockIdx.x")].concat();
    let tags = if extra_tags { [number(4), vec![0; 16]].concat() } else { Vec::new() };
    [framed("vulkan"), number(1), framed("vadd_kernel"), info, tags, old_shaders()].concat()
}

#[test]
fn older_layouts_load_and_other_kinds_are_skipped_or_named() {
    let tree = [3, 0, 1, 1, 1, 1].map(number).concat();
    let today = |modules: &[Vec<u8>]| framed([tree.clone(), modules.concat()].concat());
    let early = |kind: &str, extra_tags| {
        let entries = [framed("_lib"), framed(kind), old_payload(extra_tags), framed("_import_tree"), tree.clone()];
        framed([number(3), entries.concat()].concat())
    };
    let beside_cuda = today(&[framed("cuda"), framed("ptx"), framed("vulkan"), framed(old_payload(true))]);
    for blob in [early("vulkan", false), early("vulkan", true), beside_cuda] {
        assert_eq!(arguments(&only_entry(blob)), VADD);
    }
    assert_refused(load(early("cuda", false)), Code::Unimplemented, "kind `cuda`");
    assert_refused(load(today(&[framed("_lib"), framed("metal"), framed("msl")])), Code::Unimplemented, "`metal`");
}

#[test]
fn a_vulkan_file_is_read_with_the_meta_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, bytes) = (folder.path().join("m.VULKAN"), [vec![0x27, 0, 0x70, 2], old_shaders()].concat());
    std::fs::write(&path, &bytes).unwrap();
    let load_file = || Program::load_file(&path, None, None, &Options::default());
    assert_refused(load(bytes), Code::InvalidArgument, "load it by its path");
    assert_refused(load_file(), Code::NotFound, "m.tvm_meta.json");

    let meta = r#"{"tvm_version": "0.1.0", "func_info": {"vadd_kernel": {"name": "vadd_kernel",
        "arg_types": ["handle", "handle", "handle", "int32"], "thread_axis_tags": ["blockIdx.x"]}}}"#;
    std::fs::write(folder.path().join("m.tvm_meta.json"), format!("\u{FEFF}{meta}\r\n")).unwrap();
    assert_eq!(arguments(&load_file().unwrap().entry_points[0]), VADD);
}
