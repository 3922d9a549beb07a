//! What a translation for Vulkan is told of its device, and what it gives.

use crate::program::Constants;

/// What the code may rely on, and must do.
#[derive(Clone, Copy, Debug)]
pub struct VulkanTarget {
    /// The device's limit, in bytes.
    pub max_push_constant_size: u32,
    /// Add WebGPU's index checks and loop bounds to WGSL.
    pub checked: bool,
    /// Leave constants that are declared in a uniform buffer there.
    pub keep_uniform_constants: bool,
    /// The device has `shaderZeroInitializeWorkgroupMemory`.
    pub zero_initializes_workgroups: bool,
    /// The driver can compute wrong results from buffers that are marked read-only.
    pub distrusts_read_only: bool,
}

/// One kernel, ready for `vkCreateShaderModule`.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct VulkanCode {
    /// The module.
    pub words: Vec<u32>,
    /// The entry point's name in it.
    pub symbol: String,
    /// The number in set 0 of each of the entry point's bindings, counting from 0 without gaps.
    /// A buffer that became push constants has none.
    pub bindings: Vec<Option<u32>>,
    /// Where constants go now. A slot is the entry point's own, not the new number.
    pub constants: Constants,
    /// Bytes of push constants that the module declares.
    pub push_constant_size: u32,
}
