//! Containers that are built here, with what no compiler emits.

use super::*;
use crate::program::generated::{spve, vke1, wgsl};
use crate::program::{Constants, Format, Slot, Subgroups};
use flatbuffers::FlatBufferBuilder;

pub fn wgsl_container(sources: &[&str], indices: &[u32]) -> Vec<u8> {
    let builder = &mut FlatBufferBuilder::new();
    let module = |source: &&str| {
        let code = Some(builder.create_shared_string(source));
        wgsl::Module::create(builder, &wgsl::ModuleArgs { code, source_map: None })
    };
    let modules: Vec<_> = sources.iter().map(module).collect();
    let (modules, module_indices) = (Some(builder.create_vector(&modules)), Some(builder.create_vector(indices)));
    let root = wgsl::Executable::create(builder, &wgsl::ExecutableArgs { modules, module_indices });
    builder.finish(root, Some("WGSL"));
    builder.finished_data().into()
}

fn kernel_words(count: usize) -> Vec<u32> {
    crate::program::spirv::words::from_bytes(&many_kernels(count)).unwrap()
}

fn early_spve(names: &[&str], sizes: &[u32]) -> Vec<u8> {
    let builder = &mut FlatBufferBuilder::new();
    let names: Vec<_> = names.iter().map(|name| builder.create_string(name)).collect();
    let fields = spve::EarlyExecutableArgs {
        names: Some(builder.create_vector(&names)),
        subgroup_sizes: Some(builder.create_vector(sizes)),
        words: Some(builder.create_vector(&kernel_words(3))),
    };
    let root = spve::EarlyExecutable::create(builder, &fields);
    builder.finish(root, Some("SPVE"));
    builder.finished_data().into()
}

fn vke1(abi: u8, addresses: vke1::AddressesArgs) -> Vec<u8> {
    let builder = &mut FlatBufferBuilder::new();
    let words = Some(builder.create_vector(&kernel_words(1)));
    let module = vke1::Module::create(builder, &vke1::ModuleArgs { words });
    let (name, addresses) = (Some(builder.create_string("k0")), Some(vke1::Addresses::create(builder, &addresses)));
    let pipeline = vke1::Pipeline::create(builder, &vke1::PipelineArgs { name, abi, addresses, ..Default::default() });
    let (pipelines, modules) = (Some(builder.create_vector(&[pipeline])), Some(builder.create_vector(&[module])));
    let root = vke1::Executable::create(builder, &vke1::ExecutableArgs { pipelines, modules });
    builder.finish(root, Some("VKE1"));
    builder.finished_data().into()
}

fn counted(bytes: &[u8], count: usize) -> Result<Program> {
    Program::load_counted(bytes, Some(Format::IreeWgsl), Some(count), &Options::default())
}

const D0: &str = "@compute @workgroup_size(1) fn d0() {}";

#[test]
fn format_names_go_both_ways() {
    assert_eq!(Format::ALL.map(|format| Format::from_name(format.name())), Format::ALL.map(Some));
    assert_eq!(Format::from_name("metal-msl-fb"), None);
}

#[test]
fn early_spve_exports_by_name_with_required_sizes() {
    let program = load(early_spve(&["k2", "k0"], &[64, 0])).unwrap();
    let found: Vec<_> = program.entry_points.iter().map(|entry| (access(entry), entry.subgroups)).collect();
    assert_eq!(found, [("1.2w".into(), Subgroups::Exactly(64)), ("1.0w".into(), Subgroups::Unused)]);
    assert_refused(program.find("k1"), Code::NotFound, "`k2`, `k0`");
}

#[test]
fn inconsistent_spve_is_refused() {
    assert_refused(load(early_spve(&["k9"], &[])), Code::InvalidArgument, "`k9`; it has `k0`, `k1`, `k2`");
    assert_refused(load(early_spve(&["k0"], &[1, 2])), Code::InvalidArgument, "2 subgroup sizes");
    assert_refused(load(early_spve(&["k0"], &[24])), Code::InvalidArgument, "not a power of two");
}

#[test]
fn reserved_address_layouts_are_refused() {
    let usual = vke1::AddressesArgs::default;
    assert_eq!(load(vke1(1, usual())).unwrap().format, Format::IreeSpirvBda);
    assert_refused(load(vke1(2, usual())), Code::Unimplemented, "ABI is 2");
    assert_refused(load(vke1(1, vke1::AddressesArgs { entry_kind: 1, ..usual() })), Code::Unimplemented, "kind is 1");
    assert_refused(load(vke1(1, vke1::AddressesArgs { version: 2, ..usual() })), Code::Unimplemented, "version is 2");
    let huge = vke1::AddressesArgs { binding_count: u32::MAX, ..usual() };
    assert_refused(load(vke1(1, huge)), Code::ResourceExhausted, "address table");
}

#[test]
fn wgsl_entry_points_spread_over_modules() {
    let other = "@group(3) @binding(0) var<uniform> c: vec4u;
        @compute @workgroup_size(2) fn d0() { _ = c.x; } @compute @workgroup_size(4) fn d2() {}";
    let program = counted(&wgsl_container(&["@compute @workgroup_size(3) fn d1() {}", other], &[1, 0, 1]), 3).unwrap();
    let found: Vec<_> = program.entry_points.iter().map(|it| (it.module, it.workgroup_size[0], it.constants)).collect();
    let uniform = Constants::Uniform(Slot { set: 3, binding: 0 });
    assert_eq!(found, [(1, 2, uniform), (0, 3, Constants::Push), (1, 4, Constants::Push)]);
}

#[test]
fn wgsl_container_faults_come_in_the_order_of_iree() {
    let good = wgsl_container(&[D0], &[0]);
    assert_refused(counted(&good[..12], 9), Code::InvalidArgument, "at least 16");
    assert_refused(counted(&good[..40], 9), Code::InvalidArgument, "verification failed");
    assert_refused(counted(D0.as_bytes(), 9), Code::InvalidArgument, "identifier `WGSL`");
    assert_refused(
        counted(&wgsl_container(&["?", ""], &[5]), 9),
        Code::InvalidArgument,
        "module 1 is missing or empty",
    );
    assert_refused(counted(&wgsl_container(&["?"], &[5]), 9), Code::FailedPrecondition, "1 entry points, but 9");
    assert_refused(counted(&wgsl_container(&["?"], &[5]), 1), Code::InvalidArgument, "shader module 5");
    assert_refused(counted(&wgsl_container(&[D0, "?"], &[0]), 1), Code::InvalidArgument, "in shader module 1");
    assert_refused(counted(&wgsl_container(&[D0], &[0, 0]), 2), Code::InvalidArgument, "`d1`");
    assert!(counted(&wgsl_container(&[], &[]), 0).unwrap().entry_points.is_empty());
}

#[test]
fn the_layout_count_is_checked_for_bare_code() {
    let result = Program::load_counted(D0.as_bytes(), None, Some(2), &Options::default());
    assert_refused(result, Code::FailedPrecondition, "1 entry points, but 2");
}

#[test]
fn one_module_aliased_many_times_is_refused() {
    let padded = D0.to_owned() + &" ".repeat(1 << 16);
    assert_refused(load(wgsl_container(&[padded.as_str(); 1000], &[0])), Code::ResourceExhausted, "again and again");
}
