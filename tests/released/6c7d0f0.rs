//! Names every public item of 6c7d0f0, with its type. Patterns list every field and variant, so adding
//! one to a type that users can build or match in full is an error too.
#![allow(clippy::all)]

use std::sync::Arc;

fn is<T>(_: T) {}

macro_rules! implements {
    ($type:ty: $($bound:path),*) => {{
        fn check<T: Sized $(+ $bound)*>() {}
        check::<$type>();
    }};
}

#[derive(Debug)]
struct NoStore;

impl halyard::cache::Store for NoStore {
    fn load(&self, _: &str) -> halyard::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn store(&self, _: &str, _: &[u8]) -> Result<(), halyard::Error> {
        Ok(())
    }
}

#[test]
fn a_program_of_the_release_runs_a_kernel() -> halyard::Result<()> {
    use halyard::program::Program;
    use halyard::{Context, Device, Kernel, Launch, Options, Value};
    let _ = [cache_items, program_items, toolchain_items, translate_items, root_items, generic_items];

    let mut options = Options::from_environment()?;
    options.cache_store = Some(Arc::new(NoStore));
    let source = "@group(0) @binding(0) var<storage, read_write> data: u32;
                  @compute @workgroup_size(1) fn main() { data *= 6u; }";
    let program = Program::load(source.as_bytes(), None, &options).context(|| "loading".into())?;
    let device = Device::open(&options)?;
    let (buffer, mut kernel) = (device.buffer(4)?, Kernel::new(&device, Arc::new(program), 0)?);
    buffer.write(0, &7u32.to_le_bytes())?;
    kernel.set(kernel.position("data")?, Value::Buffer(&buffer))?;
    kernel.on_print(|_: &str| {});
    kernel.run(Launch::Groups([1, 1, 1]))?;
    let mut result = [0; 4];
    buffer.read(0, &mut result)?;
    assert_eq!(u32::from_le_bytes(result), 42);
    Ok(())
}

fn generic_items() {
    use halyard::program::{ImageFormat, Program};
    use halyard::translate::portable::pack;
    use halyard::{Code, Error, Options, Result};
    is::<Vec<ImageFormat>>(ImageFormat::all().collect());
    is::<Error>(Error::new(Code::Internal, 7).annotate("text").annotate(b"bytes"));
    let _ = |cause: std::io::Error| is::<Error>(cause.into());
    let _ = |owned: &[Program], options: &Options| is::<Result<Vec<u8>>>(pack(owned, options));
    let _ = |shared: &[Arc<Program>], options: &Options| is::<Result<Vec<u8>>>(pack(shared, options));
    is::<halyard::toolchain::builder::PostProcessor>(Box::new(|_: &str, words: &[u32]| Ok(words.to_vec())));
}

fn cache_items() {
    use halyard::cache::*;
    implements!(Folder: Send, Sync, std::fmt::Debug, Store);
    let _ = |Folder { path, limit }: Folder| {
        is::<&std::path::Path>(path);
        is::<u64>(limit);
    };
    let _ = |a0: &halyard::Options| is::<Option<Folder>>(Folder::from_options(a0));
    let _ = |a0: &Folder| is::<halyard::Result<[Usage; 4]>>(Folder::usage(a0));
    let _ = |a0: &Folder| is::<halyard::Result<()>>(Folder::clear(a0));
    implements!(Usage: Send, Sync, Clone, Copy, std::fmt::Debug, Default, PartialEq, Eq);
    let _ = |Usage { entries, bytes }: Usage| {
        is::<u64>(entries);
        is::<u64>(bytes);
    };
    is::<usize>(MAX_ENTRY);
    implements!(Kind: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: Kind| match value {
        Kind::Verdict | Kind::Translation | Kind::Clspv | Kind::Pipeline => {}
    };
    is::<[Kind; 4]>(Kind::ALL);
    let _ = |a0: Kind| is::<&'static str>(Kind::name(a0));
    implements!(Counts: Send, Sync, Clone, Copy, std::fmt::Debug, Default, PartialEq, Eq);
    let _ = |Counts { hits, misses, stores }: Counts| {
        is::<u64>(hits);
        is::<u64>(misses);
        is::<u64>(stores);
    };
    let _ = |a0: Kind| is::<Counts>(counts(a0));
}

fn program_items() {
    use halyard::program::*;
    is::<usize>(limits::BYTES);
    is::<usize>(limits::VMFB_BYTES);
    is::<usize>(limits::ARGUMENTS);
    is::<usize>(limits::MODULES);
    is::<usize>(limits::ENTRY_POINTS);
    is::<usize>(limits::ADDRESSES);
    is::<usize>(limits::SPIRV_IDS);
    is::<usize>(limits::SPIRV_NESTING);
    is::<usize>(limits::SPIRV_BLOCKS);
    is::<usize>(limits::SPIRV_CALLS);
    is::<usize>(limits::WGSL_BYTES);
    is::<usize>(limits::WGSL_NESTING);
    is::<usize>(limits::WGSL_CHAIN);
    is::<usize>(limits::WGSL_DECLARATIONS);
    is::<usize>(limits::WGSL_TOKENS);
    is::<usize>(limits::TYPE_PARTS);
    is::<usize>(limits::CONSTANT_PARTS);
    is::<usize>(limits::WGSL_UNIFORM_BYTES);
    is::<usize>(limits::TYPE_DEPTH);
    is::<usize>(limits::REFLECTED_ITEMS);
    implements!(tvm::Kernel: Send, Sync, Clone, std::fmt::Debug, Default);
    let _ = |tvm::Kernel { name, words, arg_types, launch_tags, scalars_in_uniform }: tvm::Kernel| {
        is::<String>(name);
        is::<Vec<u32>>(words);
        is::<Vec<String>>(arg_types);
        is::<Vec<String>>(launch_tags);
        is::<bool>(scalars_in_uniform);
    };
    let _ = |a0: &[tvm::Kernel]| is::<halyard::Result<Vec<u8>>>(tvm::write_module(a0));
    let _ = |a0: &str, a1: &std::path::Path, a2: std::io::Error| is::<halyard::Error>(file_failure(a0, a1, a2));
    let _ = |a0: &std::path::Path| is::<halyard::Result<Vec<u8>>>(read_file(a0));
    let _ = |a0: &[u8]| is::<halyard::Result<Vec<u32>>>(spirv_words(a0));
    let _ = |a0: &[u32]| is::<halyard::Result<String>>(disassemble_spirv(a0));
    let _ = |a0: &[u32], a1: u32, a2: u32| is::<halyard::Result<()>>(validate_spirv(a0, a1, a2));
    implements!(Embedded: Send, Sync, Clone, std::fmt::Debug);
    let _ = |Embedded { name, format, bytes }: Embedded| {
        is::<String>(name);
        is::<String>(format);
        is::<Vec<u8>>(bytes);
    };
    let _ = |a0: &[u8]| is::<halyard::Result<Option<Vec<Embedded>>>>(executables(a0));
    implements!(Argument: Send, Sync, Clone, std::fmt::Debug, PartialEq);
    let _ = |Argument { name, type_name, kind, place }: Argument| {
        is::<String>(name);
        is::<String>(type_name);
        is::<ArgumentKind>(kind);
        is::<Place>(place);
    };
    implements!(ArgumentKind: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: ArgumentKind| match value {
        ArgumentKind::Value { size, elements } => {
            is::<u32>(size);
            is::<Option<(Scalar, u32)>>(elements);
        }
        ArgumentKind::Buffer
        | ArgumentKind::Local
        | ArgumentKind::Image
        | ArgumentKind::Sampler
        | ArgumentKind::Texels
        | ArgumentKind::Unknown => {}
    };
    implements!(Place: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: Place| match value {
        Place::Binding(f0) => {
            is::<Slot>(f0);
        }
        Place::Push(f0) => {
            is::<u32>(f0);
        }
        Place::Block(f0, f1) => {
            is::<Slot>(f0);
            is::<u32>(f1);
        }
        Place::Specialization { id, unit } => {
            is::<u32>(id);
            is::<u32>(unit);
        }
        Place::AddressTable(f0) => {
            is::<u32>(f0);
        }
        Place::Dropped => {}
    };
    implements!(Supplied: Send, Sync, Clone, std::fmt::Debug, PartialEq);
    let _ = |Supplied { value, place }: Supplied| {
        is::<Supply>(value);
        is::<Place>(place);
    };
    implements!(Supply: Send, Sync, Clone, std::fmt::Debug, PartialEq);
    let _ = |value: Supply| match value {
        Supply::LocalSize(f0) => {
            is::<usize>(f0);
        }
        Supply::EnqueuedLocalSize(f0) => {
            is::<usize>(f0);
        }
        Supply::GlobalOffset(f0) => {
            is::<usize>(f0);
        }
        Supply::GlobalSize(f0) => {
            is::<usize>(f0);
        }
        Supply::WorkgroupCount(f0) => {
            is::<usize>(f0);
        }
        Supply::RegionOffset(f0) => {
            is::<usize>(f0);
        }
        Supply::RegionGroupOffset(f0) => {
            is::<usize>(f0);
        }
        Supply::ConstantData(f0) => {
            is::<std::sync::Arc<[u8]>>(f0);
        }
        Supply::ProgramVariables { data, relocations } => {
            is::<std::sync::Arc<[u8]>>(data);
            is::<Vec<[u32; 3]>>(relocations);
        }
        Supply::Sampler(f0) => {
            is::<SamplerState>(f0);
        }
        Supply::ChannelOrder(f0) => {
            is::<usize>(f0);
        }
        Supply::ChannelType(f0) => {
            is::<usize>(f0);
        }
        Supply::SamplerMask(f0) => {
            is::<usize>(f0);
        }
        Supply::PrintBuffer(f0) => {
            is::<u32>(f0);
        }
        Supply::WorkDimensions | Supply::SubgroupSize | Supply::LastGroupX => {}
    };
    implements!(PrintFormat: Send, Sync, Clone, std::fmt::Debug, PartialEq, Eq);
    let _ = |PrintFormat { text, argument_sizes }: PrintFormat| {
        is::<String>(text);
        is::<Vec<u32>>(argument_sizes);
    };
    implements!(ImageType: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |ImageType { dimensions, arrayed, texel, format }: ImageType| {
        is::<u8>(dimensions);
        is::<bool>(arrayed);
        is::<ScalarKind>(texel);
        is::<Option<ImageFormat>>(format);
    };
    implements!(ImageFormat: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, std::fmt::Display);
    let _ = |ImageFormat { channels, channel }: ImageFormat| {
        is::<u8>(channels);
        is::<Channel>(channel);
    };
    let _ = |a0: &str| is::<halyard::Result<ImageFormat>>(ImageFormat::from_name(a0));
    let _ = |a0: ImageFormat| is::<usize>(ImageFormat::size(a0));
    let _ = |a0: ImageFormat| is::<ScalarKind>(ImageFormat::texel(a0));
    implements!(Channel: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: Channel| match value {
        Channel::Unorm8
        | Channel::Snorm8
        | Channel::Uint8
        | Channel::Sint8
        | Channel::Unorm16
        | Channel::Snorm16
        | Channel::Uint16
        | Channel::Sint16
        | Channel::Float16
        | Channel::Uint32
        | Channel::Sint32
        | Channel::Float32 => {}
    };
    implements!(SamplerState: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |SamplerState { normalized, addressing, linear }: SamplerState| {
        is::<bool>(normalized);
        is::<Addressing>(addressing);
        is::<bool>(linear);
    };
    implements!(Addressing: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: Addressing| match value {
        Addressing::Unspecified
        | Addressing::ClampToEdge
        | Addressing::ClampToBorder
        | Addressing::Repeat
        | Addressing::MirroredRepeat => {}
    };
    implements!(Program: Send, Sync, std::fmt::Debug);
    let _ = |Program { format, modules, entry_points, .. }: Program| {
        is::<Format>(format);
        is::<Vec<Module>>(modules);
        is::<Vec<EntryPoint>>(entry_points);
    };
    let _ = |a0: &std::path::Path, a1: Option<&str>, a2: Option<Format>, a3: &halyard::Options| {
        is::<halyard::Result<Program>>(Program::load_file(a0, a1, a2, a3))
    };
    let _ = |a0: &[u8], a1: Option<Format>, a2: &halyard::Options| {
        is::<halyard::Result<Program>>(Program::load(a0, a1, a2))
    };
    let _ = |a0: &[u8], a1: Option<Format>, a2: Option<usize>, a3: &halyard::Options| {
        is::<halyard::Result<Program>>(Program::load_counted(a0, a1, a2, a3))
    };
    let _ = |a0: &[u8], a1: Option<&str>, a2: Option<Format>, a3: &halyard::Options| {
        is::<halyard::Result<Program>>(Program::load_named(a0, a1, a2, a3))
    };
    let _ = |a0: &Program, a1: &str| is::<halyard::Result<usize>>(Program::find(a0, a1));
    let _ = |a0: &Program, a1: usize| is::<halyard::Result<&EntryPoint>>(Program::entry_point(a0, a1));
    let _ = |a0: &Program, a1: usize, a2: &SpecValues| {
        is::<halyard::Result<([u32; 3], u64)>>(Program::specialized_shape(a0, a1, a2))
    };
    implements!(Format: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: Format| match value {
        Format::IreeSpirv
        | Format::IreeSpirvBda
        | Format::IreeWgsl
        | Format::Spirv
        | Format::Wgsl
        | Format::Tvm
        | Format::Clspv => {}
    };
    is::<[Format; 7]>(Format::ALL);
    let _ = |a0: Format| is::<&'static str>(Format::name(a0));
    let _ = |a0: &str| is::<Option<Format>>(Format::from_name(a0));
    implements!(Module: Send, Sync, std::fmt::Debug);
    let _ = |value: Module| match value {
        Module::Spirv(f0) => {
            is::<Vec<u32>>(f0);
        }
        Module::Wgsl(f0) => {
            is::<Box<WgslModule>>(f0);
        }
    };
    implements!(WgslModule: Send, Sync, std::fmt::Debug);
    let _ = |WgslModule { source, ir, info }: &WgslModule| {
        is::<&String>(source);
        is::<&naga::Module>(ir);
        is::<&naga::valid::ModuleInfo>(info);
    };
    implements!(EntryPoint: Send, Sync, Clone, std::fmt::Debug, Default);
    let _ = |EntryPoint {
                 name,
                 symbol,
                 module,
                 workgroup_size,
                 bindings,
                 push_constant_size,
                 constants,
                 address_table,
                 specializations,
                 workgroup_memory,
                 features,
                 subgroups,
                 arguments,
                 supplied,
                 hides_supplied,
                 required_workgroup_size,
                 print_formats,
             }: EntryPoint| {
        is::<String>(name);
        is::<String>(symbol);
        is::<usize>(module);
        is::<[u32; 3]>(workgroup_size);
        is::<Vec<Binding>>(bindings);
        is::<u32>(push_constant_size);
        is::<Constants>(constants);
        is::<Option<u32>>(address_table);
        is::<Vec<Specialization>>(specializations);
        is::<u64>(workgroup_memory);
        is::<std::collections::BTreeSet<String>>(features);
        is::<Subgroups>(subgroups);
        is::<Vec<Argument>>(arguments);
        is::<Vec<Supplied>>(supplied);
        is::<bool>(hides_supplied);
        is::<Option<[u32; 3]>>(required_workgroup_size);
        is::<std::sync::Arc<std::collections::BTreeMap<u32, PrintFormat>>>(print_formats);
    };
    implements!(Slot: Send, Sync, Clone, Copy, std::fmt::Debug, Default, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash, serde::Serialize, serde::de::DeserializeOwned, std::fmt::Display);
    let _ = |Slot { set, binding }: Slot| {
        is::<u32>(set);
        is::<u32>(binding);
    };
    implements!(Binding: Send, Sync, Clone, std::fmt::Debug);
    let _ = |Binding { slot, name, kind, reads, writes, measures, min_size }: Binding| {
        is::<Slot>(slot);
        is::<String>(name);
        is::<BindingKind>(kind);
        is::<bool>(reads);
        is::<bool>(writes);
        is::<bool>(measures);
        is::<u64>(min_size);
    };
    implements!(BindingKind: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: BindingKind| match value {
        BindingKind::SampledImage(f0) => {
            is::<ImageType>(f0);
        }
        BindingKind::CombinedImage(f0) => {
            is::<ImageType>(f0);
        }
        BindingKind::StorageImage(f0) => {
            is::<ImageType>(f0);
        }
        BindingKind::UniformTexels(f0) => {
            is::<ImageType>(f0);
        }
        BindingKind::StorageTexels(f0) => {
            is::<ImageType>(f0);
        }
        BindingKind::StorageBuffer | BindingKind::UniformBuffer | BindingKind::Sampler => {}
    };
    implements!(Constants: Send, Sync, Clone, Copy, std::fmt::Debug, Default, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |value: Constants| match value {
        Constants::PushAfter(f0) => {
            is::<u32>(f0);
        }
        Constants::Uniform(f0) => {
            is::<Slot>(f0);
        }
        Constants::Push => {}
    };
    implements!(Subgroups: Send, Sync, Clone, Copy, std::fmt::Debug, Default, PartialEq, Eq);
    let _ = |value: Subgroups| match value {
        Subgroups::AtLeast(f0) => {
            is::<u32>(f0);
        }
        Subgroups::Exactly(f0) => {
            is::<u32>(f0);
        }
        Subgroups::Unused => {}
    };
    implements!(Specialization: Send, Sync, Clone, std::fmt::Debug);
    let _ = |Specialization { id, name, scalar, default }: Specialization| {
        is::<u32>(id);
        is::<String>(name);
        is::<Scalar>(scalar);
        is::<Option<u64>>(default);
    };
    let _ = |value: SpecValues| is::<std::collections::BTreeMap<u32, u64>>(value);
    implements!(Scalar: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |Scalar { kind, bytes }: Scalar| {
        is::<ScalarKind>(kind);
        is::<u8>(bytes);
    };
    implements!(ScalarKind: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: ScalarKind| match value {
        ScalarKind::Bool | ScalarKind::Signed | ScalarKind::Unsigned | ScalarKind::Float => {}
    };
}

fn toolchain_items() {
    use halyard::toolchain::*;
    implements!(builder::Kernel: Send, Sync, Clone, std::fmt::Debug, Default);
    let _ = |builder::Kernel { name, words, arg_types, launch_tags, scalars_in_uniform }: builder::Kernel| {
        is::<String>(name);
        is::<Vec<u32>>(words);
        is::<Vec<String>>(arg_types);
        is::<Vec<String>>(launch_tags);
        is::<bool>(scalars_in_uniform);
    };
    implements!(builder::Target: Send, Sync, Clone, Copy, std::fmt::Debug, Default);
    let _ = |builder::Target { vulkan_version, spirv_version, webgpu }: builder::Target| {
        is::<u32>(vulkan_version);
        is::<u32>(spirv_version);
        is::<bool>(webgpu);
    };
    implements!(builder::Builder: Send);
    let _ = |a0: builder::Target, a1: &halyard::Options| is::<builder::Builder>(builder::Builder::new(a0, a1));
    let _ = |a0: &mut builder::Builder, a1: Option<builder::PostProcessor>| {
        is::<()>(builder::Builder::set_post_processor(a0, a1))
    };
    let _ = |a0: &mut builder::Builder, a1: halyard::program::tvm::Kernel, a2: &[u8]| {
        is::<halyard::Result<()>>(builder::Builder::add(a0, a1, a2))
    };
    let _ = |a0: &builder::Builder| is::<&[halyard::program::tvm::Kernel]>(builder::Builder::kernels(a0));
    let _ = |a0: &builder::Builder| is::<&str>(builder::Builder::source(a0));
    let _ = |a0: &builder::Builder| is::<halyard::Result<Vec<u8>>>(builder::Builder::save(a0));
    is::<std::time::Duration>(clspv::DEFAULT_TIME_LIMIT);
    let _ = |a0: &[u8], a1: Option<&std::path::Path>, a2: &[String], a3: &halyard::Options| {
        is::<halyard::Result<Vec<u8>>>(clspv::compile(a0, a1, a2, a3))
    };
    let _ = |a0: &[u8],
             a1: Option<&std::path::Path>,
             a2: &[String],
             a3: &halyard::Options,
             a4: Option<std::time::Duration>| {
        is::<halyard::Result<Vec<u8>>>(clspv::compile_within(a0, a1, a2, a3, a4))
    };
    let _ = |a0: &std::path::Path| is::<halyard::Result<Vec<u8>>>(clspv::read_source(a0));
    let _ = |a0: &str| is::<halyard::Result<Vec<String>>>(clspv::split_options(a0));
}

fn translate_items() {
    use halyard::translate::*;
    let _ = |a0: &[u8], a1: Option<&str>, a2: &msl::Request, a3: &halyard::Options| {
        is::<halyard::Result<msl::Translation>>(msl::from_wgsl(a0, a1, a2, a3))
    };
    let _ = |a0: &halyard::program::Program, a1: usize, a2: &halyard::Options| {
        is::<halyard::Result<msl::Translation>>(msl::from_program(a0, a1, a2))
    };
    implements!(msl::Request: Send, Sync, Clone, std::fmt::Debug, serde::Serialize, Default);
    let _ = |msl::Request {
                 layout,
                 overrides,
                 lengths_index,
                 rename_symbols,
                 robustness,
                 zero_workgroup_memory,
                 guard_division,
                 strict_math,
                 max_workgroup_size,
                 max_workgroup_invocations,
                 max_workgroup_memory,
                 full_subgroup_size,
                 vertex_pulling,
                 vertex_buffers,
                 point_size,
                 sample_mask,
                 ..
             }: msl::Request| {
        is::<std::collections::BTreeMap<(u32, u32), msl::LayoutEntry>>(layout);
        is::<std::collections::BTreeMap<String, f64>>(overrides);
        is::<u32>(lengths_index);
        is::<bool>(rename_symbols);
        is::<bool>(robustness);
        is::<bool>(zero_workgroup_memory);
        is::<bool>(guard_division);
        is::<bool>(strict_math);
        is::<[u32; 3]>(max_workgroup_size);
        is::<u32>(max_workgroup_invocations);
        is::<u32>(max_workgroup_memory);
        is::<u32>(full_subgroup_size);
        is::<bool>(vertex_pulling);
        is::<std::collections::BTreeMap<u32, msl::VertexBuffer>>(vertex_buffers);
        is::<bool>(point_size);
        is::<u32>(sample_mask);
    };
    let _ = |a0: &mut msl::Request, a1: u32, a2: u32, a3: msl::LayoutEntry| {
        is::<halyard::Result<()>>(msl::Request::add_binding(a0, a1, a2, a3))
    };
    let _ = |a0: &mut msl::Request, a1: u32, a2: u32, a3: bool| {
        is::<halyard::Result<()>>(msl::Request::add_vertex_buffer(a0, a1, a2, a3))
    };
    let _ = |a0: &mut msl::Request, a1: u32, a2: msl::VertexAttribute| {
        is::<halyard::Result<()>>(msl::Request::add_vertex_attribute(a0, a1, a2))
    };
    implements!(msl::LayoutEntry: Send, Sync, Clone, Copy, std::fmt::Debug, serde::Serialize);
    let _ = |msl::LayoutEntry { kind, stages }: msl::LayoutEntry| {
        is::<msl::BindingKind>(kind);
        is::<u32>(stages);
    };
    implements!(msl::BindingKind: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |value: msl::BindingKind| match value {
        msl::BindingKind::UniformBuffer
        | msl::BindingKind::StorageBuffer
        | msl::BindingKind::Sampler
        | msl::BindingKind::Texture
        | msl::BindingKind::StorageTexture
        | msl::BindingKind::ExternalTexture => {}
    };
    implements!(msl::Stage: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |value: msl::Stage| match value {
        msl::Stage::Vertex | msl::Stage::Fragment | msl::Stage::Compute => {}
    };
    implements!(msl::VertexBuffer: Send, Sync, Clone, std::fmt::Debug, serde::Serialize);
    let _ = |msl::VertexBuffer { stride, per_instance, attributes }: msl::VertexBuffer| {
        is::<u32>(stride);
        is::<bool>(per_instance);
        is::<Vec<msl::VertexAttribute>>(attributes);
    };
    implements!(msl::VertexAttribute: Send, Sync, Clone, std::fmt::Debug, serde::Serialize);
    let _ = |msl::VertexAttribute { location, format, offset }: msl::VertexAttribute| {
        is::<u32>(location);
        is::<String>(format);
        is::<u32>(offset);
    };
    implements!(msl::Translation: Send, Sync, Clone, std::fmt::Debug, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |msl::Translation {
                 source,
                 entry_point,
                 stage,
                 workgroup_size,
                 threadgroup_allocations,
                 resources,
                 needs_lengths,
                 has_invariant,
                 math_mode,
                 language_version,
                 ..
             }: msl::Translation| {
        is::<String>(source);
        is::<String>(entry_point);
        is::<msl::Stage>(stage);
        is::<[u32; 3]>(workgroup_size);
        is::<Vec<u32>>(threadgroup_allocations);
        is::<Vec<msl::Resource>>(resources);
        is::<bool>(needs_lengths);
        is::<bool>(has_invariant);
        is::<msl::MathMode>(math_mode);
        is::<(u8, u8)>(language_version);
    };
    implements!(msl::Resource: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |msl::Resource { role, buffer, texture, sampler }: msl::Resource| {
        is::<msl::Role>(role);
        is::<Option<u8>>(buffer);
        is::<Option<u8>>(texture);
        is::<Option<u8>>(sampler);
    };
    implements!(msl::Role: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |value: msl::Role| match value {
        msl::Role::Binding(f0, f1, f2) => {
            is::<msl::BindingKind>(f0);
            is::<u32>(f1);
            is::<u32>(f2);
        }
        msl::Role::VertexBuffer(f0) => {
            is::<u32>(f0);
        }
        msl::Role::Immediates | msl::Role::Lengths => {}
    };
    implements!(msl::MathMode: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |value: msl::MathMode| match value {
        msl::MathMode::Safe | msl::MathMode::Fast => {}
    };
    let _ = |a0: &halyard::program::Program, a1: usize, a2: &halyard::Options| {
        is::<halyard::Result<Vec<u32>>>(portable::to_spirv(a0, a1, a2))
    };
    let _ = |a0: &halyard::program::Program, a1: usize, a2: &halyard::Options| {
        is::<halyard::Result<String>>(portable::to_wgsl(a0, a1, a2))
    };
    implements!(portable::NagaKernel: Send, Sync, std::fmt::Debug);
    let _ = |portable::NagaKernel { module, info }: portable::NagaKernel| {
        is::<naga::Module>(module);
        is::<naga::valid::ModuleInfo>(info);
    };
    let _ = |a0: &halyard::program::Program, a1: usize, a2: &halyard::program::SpecValues, a3: &halyard::Options| {
        is::<halyard::Result<portable::NagaKernel>>(portable::naga_kernel(a0, a1, a2, a3))
    };
    implements!(VulkanCode: Send, Sync, Clone, std::fmt::Debug, serde::Serialize, serde::de::DeserializeOwned);
    let _ = |VulkanCode { words, symbol, bindings, constants, push_constant_size }: VulkanCode| {
        is::<Vec<u32>>(words);
        is::<String>(symbol);
        is::<Vec<Option<u32>>>(bindings);
        is::<halyard::program::Constants>(constants);
        is::<u32>(push_constant_size);
    };
    implements!(VulkanTarget: Send, Sync, Clone, Copy, std::fmt::Debug);
    let _ = |VulkanTarget {
                 max_push_constant_size,
                 checked,
                 keep_uniform_constants,
                 zero_initializes_workgroups,
                 distrusts_read_only,
             }: VulkanTarget| {
        is::<u32>(max_push_constant_size);
        is::<bool>(checked);
        is::<bool>(keep_uniform_constants);
        is::<bool>(zero_initializes_workgroups);
        is::<bool>(distrusts_read_only);
    };
    let _ = |a0: &halyard::program::Program, a1: usize, a2: &halyard::program::SpecValues, a3: &VulkanTarget| {
        is::<halyard::Result<VulkanCode>>(vulkan_code(a0, a1, a2, a3))
    };
}

fn root_items() {
    implements!(halyard::Code: Send, Sync, Clone, Copy, std::fmt::Debug, PartialEq, Eq);
    let _ = |value: halyard::Code| match value {
        halyard::Code::Ok
        | halyard::Code::Cancelled
        | halyard::Code::Unknown
        | halyard::Code::InvalidArgument
        | halyard::Code::DeadlineExceeded
        | halyard::Code::NotFound
        | halyard::Code::AlreadyExists
        | halyard::Code::PermissionDenied
        | halyard::Code::ResourceExhausted
        | halyard::Code::FailedPrecondition
        | halyard::Code::Aborted
        | halyard::Code::OutOfRange
        | halyard::Code::Unimplemented
        | halyard::Code::Internal
        | halyard::Code::Unavailable
        | halyard::Code::DataLoss
        | halyard::Code::Unauthenticated
        | halyard::Code::Deferred => {}
    };
    implements!(halyard::Error: Send, Sync, Clone, std::fmt::Display, std::fmt::Debug, std::error::Error);
    let _ = |a0: &halyard::Error| is::<halyard::Code>(halyard::Error::code(a0));
    let _ = |a0: &halyard::Error| is::<String>(halyard::Error::message(a0));
    implements!(halyard::DeviceInfo: Send, Sync, Clone, std::fmt::Debug);
    let _ = |halyard::DeviceInfo { name, kind, backend, driver, .. }: halyard::DeviceInfo| {
        is::<String>(name);
        is::<String>(kind);
        is::<String>(backend);
        is::<String>(driver);
    };
    let _ = || is::<halyard::Result<Vec<halyard::DeviceInfo>>>(halyard::devices());
    implements!(halyard::Force: Send, Sync, Clone, Copy, std::fmt::Debug, Default);
    let _ = |halyard::Force { staging, kernels, descriptor_sets, uniform_constants, .. }: halyard::Force| {
        is::<bool>(staging);
        is::<bool>(kernels);
        is::<bool>(descriptor_sets);
        is::<bool>(uniform_constants);
    };
    implements!(halyard::Options: Send, Sync, Clone, std::fmt::Debug, Default);
    let _ = |halyard::Options {
                 device,
                 low_power,
                 portable,
                 cache_dir,
                 cache_size,
                 cache_store,
                 clspv,
                 dump_dir,
                 disable_validation,
                 checked,
                 force,
                 ..
             }: halyard::Options| {
        is::<Option<String>>(device);
        is::<bool>(low_power);
        is::<bool>(portable);
        is::<Option<std::path::PathBuf>>(cache_dir);
        is::<Option<u64>>(cache_size);
        is::<Option<std::sync::Arc<dyn halyard::cache::Store>>>(cache_store);
        is::<Option<std::path::PathBuf>>(clspv);
        is::<Option<std::path::PathBuf>>(dump_dir);
        is::<bool>(disable_validation);
        is::<bool>(checked);
        is::<halyard::Force>(force);
    };
    let _ = || is::<halyard::Result<halyard::Options>>(halyard::Options::from_environment());
    let _ =
        |a0: &mut halyard::Options, a1: &str, a2: &str| is::<halyard::Result<()>>(halyard::Options::set(a0, a1, a2));
    implements!(halyard::Device: Send, Sync, Clone);
    let _ = |a0: &halyard::Options| is::<halyard::Result<halyard::Device>>(halyard::Device::open(a0));
    let _ = |a0: &halyard::Options| is::<halyard::Result<usize>>(halyard::Device::default_index(a0));
    let _ = |a0: &halyard::Device| is::<String>(halyard::Device::describe(a0));
    let _ = |a0: &halyard::Device, a1: usize| is::<halyard::Result<halyard::Buffer>>(halyard::Device::buffer(a0, a1));
    let _ = |a0: &halyard::Device, a1: std::sync::Arc<halyard::program::Program>| {
        is::<halyard::Result<halyard::Executable>>(halyard::Device::executable(a0, a1))
    };
    let _ = |a0: &halyard::Device| is::<halyard::Result<halyard::Commands>>(halyard::Device::commands(a0));
    let _ = |a0: &halyard::Device, a1: halyard::program::ImageFormat, a2: &[u32], a3: bool| {
        is::<halyard::Result<halyard::Image>>(halyard::Device::image(a0, a1, a2, a3))
    };
    let _ = |a0: &halyard::Device, a1: halyard::program::SamplerState| {
        is::<halyard::Result<halyard::Sampler>>(halyard::Device::sampler(a0, a1))
    };
    implements!(halyard::Buffer: Send, Sync, Clone);
    let _ = |a0: &halyard::Buffer| is::<usize>(halyard::Buffer::len(a0));
    let _ = |a0: &halyard::Buffer| is::<bool>(halyard::Buffer::is_empty(a0));
    let _ = |a0: &halyard::Buffer, a1: usize, a2: &[u8]| is::<halyard::Result<()>>(halyard::Buffer::write(a0, a1, a2));
    let _ = |a0: &halyard::Buffer| is::<halyard::Result<()>>(halyard::Buffer::clear(a0));
    let _ =
        |a0: &halyard::Buffer, a1: usize, a2: &mut [u8]| is::<halyard::Result<()>>(halyard::Buffer::read(a0, a1, a2));
    implements!(halyard::Executable: Send, Sync, Clone);
    implements!(halyard::Commands: Send, Sync);
    let _ = |a0: &mut halyard::Commands,
             a1: &halyard::Executable,
             a2: usize,
             a3: &[(halyard::program::Slot, &halyard::Buffer)],
             a4: &[u32],
             a5: [u32; 3]| is::<halyard::Result<()>>(halyard::Commands::dispatch(a0, a1, a2, a3, a4, a5));
    let _ = |a0: &mut halyard::Commands| is::<()>(halyard::Commands::barrier(a0));
    let _ = |a0: halyard::Commands| is::<halyard::Result<()>>(halyard::Commands::run(a0));
    let _ = |a0: &mut halyard::Commands, a1: &halyard::Kernel, a2: halyard::Launch| {
        is::<halyard::Result<()>>(halyard::Commands::launch(a0, a1, a2))
    };
    let _ = |a0: halyard::Commands| is::<halyard::Result<Vec<halyard::DispatchTime>>>(halyard::Commands::run_timed(a0));
    implements!(halyard::Launch: Send, Sync, Clone, Copy, std::fmt::Debug);
    let _ = |value: halyard::Launch| match value {
        halyard::Launch::Groups(f0) => {
            is::<[u32; 3]>(f0);
        }
        halyard::Launch::Range { global, local, offset } => {
            is::<&[usize]>(global);
            is::<Option<&[usize]>>(local);
            is::<Option<&[usize]>>(offset);
        }
    };
    implements!(halyard::Kernel: Send, Sync);
    let _ = |a0: &halyard::Device, a1: std::sync::Arc<halyard::program::Program>, a2: usize| {
        is::<halyard::Result<halyard::Kernel>>(halyard::Kernel::new(a0, a1, a2))
    };
    let _ = |a0: &halyard::Kernel| is::<&halyard::program::EntryPoint>(halyard::Kernel::entry_point(a0));
    let _ = |a0: &halyard::Kernel, a1: &str| is::<halyard::Result<usize>>(halyard::Kernel::position(a0, a1));
    let _ = |a0: &mut halyard::Kernel, a1: usize, a2: halyard::Value| {
        is::<halyard::Result<()>>(halyard::Kernel::set(a0, a1, a2))
    };
    let _ = |a0: &mut halyard::Kernel, a1: &str, a2: halyard::program::Scalar, a3: &[u8]| {
        is::<halyard::Result<()>>(halyard::Kernel::specialize(a0, a1, a2, a3))
    };
    let _ = |a0: &halyard::Kernel, a1: halyard::Launch| is::<halyard::Result<()>>(halyard::Kernel::run(a0, a1));
    implements!(halyard::Image: Send, Sync, Clone);
    let _ = |a0: &halyard::Image| is::<usize>(halyard::Image::byte_size(a0));
    let _ = |a0: &halyard::Image, a1: &[u8]| is::<halyard::Result<()>>(halyard::Image::write(a0, a1));
    let _ = |a0: &halyard::Image, a1: &mut [u8]| is::<halyard::Result<()>>(halyard::Image::read(a0, a1));
    implements!(halyard::Sampler: Send, Sync, Clone);
    implements!(halyard::Value: Send, Sync, Clone, Copy);
    let _ = |value: halyard::Value| match value {
        halyard::Value::Buffer(f0) => {
            is::<&halyard::Buffer>(f0);
        }
        halyard::Value::Typed(f0, f1) => {
            is::<halyard::program::Scalar>(f0);
            is::<&[u8]>(f1);
        }
        halyard::Value::Bytes(f0) => {
            is::<&[u8]>(f0);
        }
        halyard::Value::Local(f0) => {
            is::<usize>(f0);
        }
        halyard::Value::Image(f0) => {
            is::<&halyard::Image>(f0);
        }
        halyard::Value::Sampler(f0) => {
            is::<&halyard::Sampler>(f0);
        }
        halyard::Value::Combined(f0, f1) => {
            is::<&halyard::Image>(f0);
            is::<&halyard::Sampler>(f1);
        }
        halyard::Value::Texels(f0, f1) => {
            is::<&halyard::Buffer>(f0);
            is::<halyard::program::ImageFormat>(f1);
        }
    };
    implements!(halyard::DispatchTime: Send, Sync, Clone, std::fmt::Debug);
    let _ = |halyard::DispatchTime { name, start, duration, .. }: halyard::DispatchTime| {
        is::<String>(name);
        is::<std::time::Duration>(start);
        is::<std::time::Duration>(duration);
    };
    let _ = || is::<halyard::Result<()>>(halyard::begin_trace());
    let _ = |a0: &std::path::Path| is::<halyard::Result<()>>(halyard::end_trace(a0));
}
