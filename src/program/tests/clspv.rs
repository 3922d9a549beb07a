//! clspv's reflection: real output, and assembled modules for what clspv does not emit.

use super::*;
use crate::program::{Format, Module, disassemble_spirv};

fn real(case: &str) -> EntryPoint {
    only_entry(read(&format!("clspv/{case}/kernel.spv")))
}

#[test]
fn every_module_takes_the_arguments_of_its_case_and_is_stripped() {
    let all = case_files("clspv", "case.json");
    assert!(all.len() >= 19);
    for (name, folder, case) in all {
        let program =
            load(std::fs::read(folder.join("kernel.spv")).unwrap()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let entry = &program.entry_points[program.find(case["entry"].as_str().unwrap()).unwrap()];
        assert_takes(&name, entry, &case);
        let names = case["args"].as_array().unwrap().iter().map(|argument| argument["name"].as_str().unwrap());
        assert!(names.eq(entry.arguments.iter().map(|argument| &argument.name)), "{name}");

        let Module::Spirv(words) = &program.modules[0] else { panic!() };
        let text = disassemble_spirv(words).unwrap();
        assert!(!["NonSemantic", "non_semantic", "OpString"].iter().any(|word| text.contains(word)), "{name}");
        let stripped = Program::load(bytemuck::cast_slice(words), Some(Format::Clspv), &Options::default());
        assert_refused(stripped, Code::InvalidArgument, "may have been stripped");
        assert_eq!(program.format, Format::Clspv);
    }
}

#[test]
fn values_take_their_types_from_the_code() {
    let expected = ["bias:  1xu32 push 0", "in:  buffer 0.0", "scale: float4 4xf32 push 16", "out:  buffer 0.1"];
    assert_eq!(arguments(&real("pod_push"))[..4], expected);
    assert_eq!(arguments(&real("pod_storage"))[2..], ["t:  12 bytes block 0.2+0", "bias: float 1xf32 block 0.3+0"]);
    assert_eq!(arguments(&real("global_offset_push"))[1], "extra:  4 bytes push 16");
    assert_eq!(arguments(&real("local_arg"))[1], "part:  local spec 3/4");
}

#[test]
fn print_formats_are_kept_by_id() {
    let entry = real("printf");
    assert_eq!(supplied(&entry)[0], "PrintBuffer(4096) 1.0");
    let formats = &entry.print_formats;
    assert_eq!(
        (&*formats[&0].text, &formats[&0].argument_sizes[..], &*formats[&1].text),
        ("%s %u = %.2f\n", &[4; 3][..], "item")
    );
}

/// A kernel `k` that uses a variable of each of `types`, at bindings from 0. `push` is 128 bytes of
/// push constants. There are specialisation constants 0 to 9.
///
/// Each of `lines` is an instruction's number and its operands, where `k` is the Kernel with `count`
/// arguments, `@N` is the result of line N, and a word in quotes is a string.
fn module(types: &[&str], count: u32, lines: &[&str]) -> Vec<u8> {
    let [mut strings, mut notes, mut variables, mut body, mut reflection] = [const { String::new() }; 5];
    for (binding, &ty) in types.iter().enumerate() {
        let (class, held) = match ty {
            "storage" => ("StorageBuffer", "block"),
            "uniform" => ("Uniform", "block"),
            "push" => ("PushConstant", "block"),
            image => ("UniformConstant", image),
        };
        if ty != "push" {
            notes += &format!("OpDecorate %v{binding} DescriptorSet 0\nOpDecorate %v{binding} Binding {binding}\n");
        }
        variables +=
            &format!("%p{binding} = OpTypePointer {class} %{held}\n%v{binding} = OpVariable %p{binding} {class}\n");
        body += &format!("%l{binding} = OpLoad %{held} %v{binding}\n");
    }
    for (index, line) in lines.iter().enumerate() {
        let (number, operands) = line.split_once(' ').unwrap();
        reflection += &format!("%r{index} = OpExtInst %void %set {number}");
        for (position, operand) in operands.split(' ').enumerate() {
            if operand.starts_with('"') {
                strings += &format!("%s{index}_{position} = OpString {operand}\n");
                reflection += &format!(" %s{index}_{position}");
            } else {
                reflection += &format!(" %n{operand}").replace("n@", "r");
            }
        }
        reflection += "\n";
    }
    let each =
        |count, line: &str| (0..count).map(|n: u32| line.replace('#', &n.to_string()) + "\n").collect::<String>();
    let (ids, specs) = (each(10, "OpDecorate %spec# SpecId #"), each(10, "%spec# = OpSpecConstant %uint 1"));
    let numbers = each(256, "%n# = OpConstant %uint #");
    // Under another name the assembler takes any number and any operands.
    let mut bytes = assemble(&format!(
        "OpCapability Shader\nOpCapability SampledBuffer\nOpCapability ImageBuffer\nOpExtension \"SPV_KHR_non_semantic_info\"
        %set = OpExtInstImport \"NonSemantic.XlspvReflection.9\"\nOpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %nmain \"k\"\nOpExecutionMode %nmain LocalSize 2 1 1\n%name = OpString \"k\"\n{strings}{notes}{ids}
        OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\nOpDecorate %array ArrayStride 16
        %void = OpTypeVoid\n%kernel = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n%uint4 = OpTypeVector %uint 4\n{numbers}{specs}
        %array = OpTypeArray %uint4 %n8\n%block = OpTypeStruct %array\n%sampler = OpTypeSampler
        %sampled = OpTypeImage %uint 2D 0 0 0 1 Unknown\n%image = OpTypeImage %uint 2D 0 0 0 2 R32ui
        %texels = OpTypeImage %uint Buffer 0 0 0 1 Unknown\n%written = OpTypeImage %uint Buffer 0 0 0 2 R32ui\n{variables}
        %nmain = OpFunction %void None %kernel\n%start = OpLabel\n{body}OpReturn\nOpFunctionEnd
        %nk = OpExtInst %void %set 1 %nmain %name %n{count} %n1\n{reflection}"
    ));
    let at = bytes.windows(5).position(|window| window == b"Xlspv").unwrap();
    bytes[at] = b'C';
    bytes
}

#[test]
fn every_kind_of_argument_has_its_place() {
    let types =
        ["storage", "uniform", "storage", "uniform", "sampled", "image", "sampler", "written", "texels", "push"];
    let lines = [
        r#"2 "v" "short3" 0 0 0"#,
        "3 k 0 0 0",
        "4 k 1 0 1",
        "5 k 2 0 2 4 6 @0",
        "6 k 3 0 3 0 4",
        "7 k 4 8 2",
        "8 k 5 0 4",
        "9 k 6 0 5",
        "10 k 7 0 6",
        "11 k 8 9 16",
        "26 k 9 0 8",
        "27 k 10 0 3 8 8",
        "34 k 11 0 7",
        "35 k 12 0 8",
        "30 k 5 16 4",
        "31 k 6 20 4",
        "32 k 5 0 3 16 4",
        "33 k 6 0 3 20 4",
        "41 k 7 24 4",
        "41 k 5 16 4",
        "24 k 2 1 1",
        "42 main 4",
        "99 k 1 2",
    ];
    let entry = only_entry(module(&types, 14, &lines));
    assert_eq!(
        arguments(&entry),
        [
            "arg0:  buffer 0.0",
            "arg1:  buffer 0.1",
            "v: short3 3xi16 block 0.2+4",
            "arg3:  4 bytes block 0.3+0",
            "arg4:  2 bytes push 8",
            "arg5:  image 0.4",
            "arg6:  image 0.5",
            "arg7:  sampler 0.6",
            "arg8:  local spec 9/16",
            "arg9:  buffer push 0",
            "arg10:  buffer block 0.3+8",
            "arg11:  texels 0.7",
            "arg12:  texels 0.8",
            "arg13:  unknown dropped",
        ]
    );
    assert_eq!(
        supplied(&entry).join(", "),
        "ChannelOrder(5) push 16, ChannelType(6) push 20, ChannelOrder(5) block 0.3+16, ChannelType(6) block 0.3+20, \
         SamplerMask(7) push 24"
    );
    assert_eq!(entry.required_workgroup_size, Some([2, 1, 1]));
    assert_eq!([1, 3].map(|index| entry.bindings[index].min_size), [0, 128], "a user's uniform may be short");
}

#[test]
fn every_number_of_a_launch_has_its_place() {
    let lines =
        ["12 0 1 2", "13 3 4 5", "14 6", "25 7", "15 0 12", "16 16 12", "17 32 12", "18 48 12", "19 64 12", "20 80 12"];
    let found = supplied(&only_entry(module(&["push"], 0, &lines)));
    assert_eq!(found.len(), 26);
    assert_eq!(
        [2, 3, 6, 7, 9, 13, 14, 17, 21, 25].map(|index| &*found[index]).join(", "),
        "LocalSize(2) spec 2/1, GlobalOffset(0) spec 3/1, WorkDimensions spec 6/1, SubgroupSize spec 7/1, \
         GlobalOffset(1) push 4, EnqueuedLocalSize(2) push 24, GlobalSize(0) push 32, RegionOffset(0) push 48, \
         WorkgroupCount(1) push 68, RegionGroupOffset(2) push 88"
    );
}

#[test]
fn a_modules_buffers_and_samplers_go_to_the_kernels_that_use_them() {
    let data = format!("\"{}\"", "00".repeat(128));
    let (constants, variables) = (format!("21 0 0 {data}"), format!("28 0 2 {data}"));
    let lines = [
        r#"22 0 1 "01ff""#,
        "23 0 3 37",
        "39 0 4 64",
        r#"36 0 8 "02""#,
        r#"37 8 8 "000000000000000003""#,
        "29 8 0 8",
        "40 16 8 32",
        &constants,
        &variables,
        r#"21 5 5 "00""#,
        "23 5 6 16",
    ];
    let found =
        supplied(&only_entry(module(&["storage", "uniform", "storage", "sampler", "storage", "push"], 0, &lines)));
    assert_eq!(
        found[..6],
        [
            "ConstantData([1, 255]) 0.1",
            "Sampler(SamplerState { normalized: true, addressing: ClampToBorder, linear: true }) 0.3",
            "PrintBuffer(64) 0.4",
            "ConstantData([2]) push 0",
            "ProgramVariables { data: [0, 0, 0, 0, 0, 0, 0, 0, 3], relocations: [[8, 0, 8]] } push 8",
            "PrintBuffer(32) push 16",
        ]
    );
    assert!(found.len() == 8 && found[6].ends_with("0]) 0.0") && found[7].ends_with("[[8, 0, 8]] } 0.2"), "{found:?}");
}

#[test]
fn damage_and_contradictions_name_the_instruction() {
    let cases: &[(&[&str], &[&str], &str, &str)] = &[
        (&["storage"], &["3 k 0 0"], "ArgumentStorageBuffer", "it has 3 operands, and needs 4"),
        (&["storage"], &[r#"3 k 0 "0" 0"#], "ArgumentStorageBuffer", "is not a 32-bit integer constant"),
        (&["storage"], &["3 0 0 0 0"], "ArgumentStorageBuffer", "is not a Kernel"),
        (&["storage"], &["3 k 0 0 0 k"], "ArgumentStorageBuffer", "is not an ArgumentInfo"),
        (
            &["storage"],
            &["4 k 0 0 0"],
            "ArgumentUniform",
            "a uniform buffer at set 0, binding 0, where the code has a storage",
        ),
        (&["storage"], &["3 k 0 0 1"], "Kernel", "uses set 0, binding 0, which no instruction describes"),
        (&["storage"], &["3 k 2 0 0"], "ArgumentStorageBuffer", "ordinal is 2, and the kernel has 2"),
        (&["storage"], &["3 k 0 0 0", "3 k 0 0 1"], "ArgumentStorageBuffer", "argument 0 is already described"),
        (&["storage"], &["3 k 0 0 0", "39 0 0 64"], "PrintfBufferStorageBuffer", "has set 0, binding 0 too"),
        (&["storage"], &[r#"21 0 0 "0g""#], "ConstantDataStorageBuffer", "not hexadecimal"),
        (&["storage"], &[r#"21 0 0 "00""#], "ConstantDataStorageBuffer", "1 bytes of data, and the code has 128"),
        (
            &["uniform"],
            &["6 k 0 0 0 128 4"],
            "ArgumentPodUniform",
            "128 to 132 are outside the 128 bytes of the buffer",
        ),
        (&["push"], &["7 k 0 120 12"], "ArgumentPodPushConstant", "outside the 128 bytes of the push constants"),
        (&["push"], &["7 k 0 8 4", "15 0 12"], "PushConstantGlobalOffset", "overlap those of ArgumentPodPushConstant"),
        (&["push"], &["17 0 8"], "PushConstantGlobalSize", "its size is 8, and must be 12"),
        (&["push"], &["7 k 0 0 4", "30 k 0 4 4"], "ImageArgumentInfoChannelOrderPushConstant", "0 is not an image"),
        (&["push"], &[r#"37 0 8 "00""#, "29 0 0 8"], "ProgramScopeVariablePointerRelocation", "the data has 1"),
        (&["push"], &[], "Kernel", "uses push constants, which no instruction describes"),
        (&["sampler"], &["23 0 0 30"], "LiteralSampler", "0x1e is not a sampler's mask"),
        (&[], &["11 k 0 10 4"], "ArgumentWorkgroup", "no 32-bit specialisation constant with the id 10"),
        (&[], &["11 k 0 1 0"], "ArgumentWorkgroup", "a size of 0"),
        (&[], &["12 0 1 1"], "SpecConstantWorkgroupSize", "has the specialisation constant 1 too"),
        (&[], &["24 k 4 1 1"], "PropertyRequiredWorkgroupSize", "requires [4, 1, 1], and the code has [2, 1, 1]"),
        (&[], &[r#"1 main "j""#], "Kernel", "not a compute entry point named `j`"),
    ];
    for &(types, lines, instruction, words) in cases {
        let bytes = module(types, 2, lines);
        assert_refused(load(&bytes), Code::InvalidArgument, words);
        let message = load(&bytes).unwrap_err().message();
        let (_, rest) = message.split_once(&format!("wrong in {instruction} at word ")).expect(&message);
        let word: usize = rest[..rest.find(':').unwrap()].parse().unwrap();
        assert_eq!(bytes[4 * word], rspirv::spirv::Op::ExtInst as u8, "{message}");
    }
}

#[test]
fn no_changed_word_of_the_reflection_causes_a_panic() {
    let bytes = read("clspv/pod_ubo/kernel.spv");
    let mut refused = 0;
    for (at, change) in (bytes.len() - 440..bytes.len()).step_by(4).flat_map(|at| [(at, 1), (at, 6), (at + 2, 1)]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= change;
        refused += usize::from(load(damaged).is_err());
    }
    assert!(refused > 200, "only {refused} were refused");
}
