//! Checks a kernel's cooperative matrices against those that the device lists. Any other is undefined behaviour.

use super::device::SharedDevice;
use crate::backend::CompileRequest;
use crate::base::{Result, text};
use crate::program::spirv::matrices::{Matrix, matrices};
use crate::program::spirv::{Outline, SpirvView, words};
use crate::translate::VulkanCode;
use ash::{khr, vk};
use std::collections::BTreeSet;

/// Gives the flags that the kernel's stage needs.
pub fn check(
    shared: &SharedDevice,
    request: &CompileRequest,
    code: &VulkanCode,
) -> Result<vk::PipelineShaderStageCreateFlags> {
    let used =
        matrices(SpirvView { words: &code.words, outline: &Outline::new(&code.words)? }, &code.symbol, request.values)?;
    let (properties, offered) = (&shared.properties, offered_products(shared)?);
    let product = |[a, b, c, _]: &[Matrix; 4]| format!("{a} * {b} + {c}");
    let unlisted_product = used.products.difference(&offered).next().map(product);
    let unlisted_type = used.types.iter().find(|&ty| !offered.iter().flatten().any(|listed| listed == ty));
    if let Some(unlisted) = unlisted_product.or(unlisted_type.map(Matrix::to_string))
        && !properties.features.contains("cooperativeMatrixFlexibleDimensions")
    {
        let listed = if offered.is_empty() { "none".into() } else { text::list(offered.iter().map(product)) };
        fail!(Unavailable, "the kernel needs a cooperativeMatrix of {unlisted}, and {} has {listed}", properties.name);
    }
    if !used.types.iter().any(|ty| ty.scope == vk::ScopeKHR::SUBGROUP.as_raw() as u64) {
        return Ok(Default::default());
    }
    let width = request.program.specialized_shape(request.entry, request.values)?.0[0];
    let lanes = request.subgroup_size.unwrap_or(properties.subgroup_size);
    ensure!(
        width.is_multiple_of(lanes),
        Unavailable,
        "cooperative matrices need whole subgroups, and the workgroup's width of {width} is not a multiple of {lanes}"
    );
    // From SPIR-V 1.6, such a workgroup has full subgroups unasked.
    let must_ask = words::version(&code.words) < (1, 6) && properties.features.contains("computeFullSubgroups");
    Ok(if must_ask { vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS } else { Default::default() })
}

/// Each as A, B, C and the result.
fn offered_products(shared: &SharedDevice) -> Result<BTreeSet<[Matrix; 4]>> {
    let (instance, physical) = shared.physical.handles();
    let calls = khr::cooperative_matrix::Instance::new(shared.physical.instance.shared_instance().entry(), instance);
    // SAFETY: the device has the extension, since it has the feature.
    let listed = unsafe { calls.get_physical_device_cooperative_matrix_properties(physical) }?;
    let product = |it: &vk::CooperativeMatrixPropertiesKHR| {
        let matrix = |role, rows: u32, columns: u32, element| {
            let ((is_float, bits), scope) = (number_type(element)?, it.scope.as_raw() as u64);
            Some(Matrix { role, rows: rows.into(), columns: columns.into(), is_float, bits, scope })
        };
        let (m, n, k) = (it.m_size, it.n_size, it.k_size);
        Some([
            matrix(0, m, k, it.a_type)?,
            matrix(1, k, n, it.b_type)?,
            matrix(2, m, n, it.c_type)?,
            matrix(2, m, n, it.result_type)?,
        ])
    };
    Ok(listed.iter().filter_map(product).collect())
}

/// Whether it is a float, and its bits.
fn number_type(element: vk::ComponentTypeKHR) -> Option<(bool, u8)> {
    use vk::ComponentTypeKHR as Type;
    // These are newer than ash.
    const BFLOAT16: Type = Type::from_raw(1_000_141_000);
    const FLOAT8_E4M3: Type = Type::from_raw(1_000_491_002);
    const FLOAT8_E5M2: Type = Type::from_raw(1_000_491_003);
    Some(match element {
        FLOAT8_E4M3 | FLOAT8_E5M2 => (true, 8),
        Type::FLOAT16 | BFLOAT16 => (true, 16),
        Type::FLOAT32 => (true, 32),
        Type::FLOAT64 => (true, 64),
        Type::SINT8 | Type::UINT8 => (false, 8),
        Type::SINT16 | Type::UINT16 => (false, 16),
        Type::SINT32 | Type::UINT32 => (false, 32),
        Type::SINT64 | Type::UINT64 => (false, 64),
        _ => return None,
    })
}
