//! Kernels that are made of a few lines, repeated.

use halyard_validator::{TargetEnv, assemble};

/// A kernel `main`, which may use `%bool`, `%true`, `%uint` and `%one`.
pub fn kernel(declarations: &str, body: &str) -> Vec<u8> {
    named_kernel("", declarations, body)
}

pub fn named_kernel(names: &str, declarations: &str, body: &str) -> Vec<u8> {
    let text = format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        {names}
        %void = OpTypeVoid
        %kernel = OpTypeFunction %void
        %bool = OpTypeBool
        %true = OpConstantTrue %bool
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        {declarations}
        %main = OpFunction %void None %kernel
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"
    );
    bytemuck::cast_slice(&assemble(&text, TargetEnv::Vulkan_1_1).unwrap()).into()
}

pub fn wgsl(declarations: &str, body: &str) -> String {
    format!("{declarations}\n@compute @workgroup_size(1) fn main() {{ var x = 1; {body} }}")
}

/// `line` for each number, with `#` for the number and `$` for the next.
pub fn repeat(numbers: impl Iterator<Item = usize>, line: &str) -> String {
    numbers.map(|n| line.replace('#', &n.to_string()).replace('$', &(n + 1).to_string()) + "\n").collect()
}
