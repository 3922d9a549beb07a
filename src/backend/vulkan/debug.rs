//! Names and labels for RenderDoc and the validation layers. Without `VK_EXT_debug_utils` there are none.

use super::device::SharedDevice;
use crate::base::text;
use ash::vk;
use std::ffi::CStr;
use std::sync::Arc;

/// `object` is one of the device's, and no other thread has it yet.
pub fn name(shared: &SharedDevice, object: impl vk::Handle, name: &str) {
    let Some(debug_utils) = &shared.debug_utils else { return };
    let name = text::label(name.as_bytes());
    let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
    // SAFETY: the extension is on. An object works as well without its name.
    unsafe { debug_utils.set_debug_utils_object_name(&info) }.ok();
}

/// # Safety
/// `raw` is recording, and has at least `ended` groups open.
pub unsafe fn change_groups(shared: &SharedDevice, raw: vk::CommandBuffer, ended: usize, begun: &[Arc<CStr>]) {
    let Some(debug_utils) = &shared.debug_utils else { return };
    // SAFETY: the caller's contract.
    unsafe {
        (0..ended).for_each(|_| debug_utils.cmd_end_debug_utils_label(raw));
        for name in begun {
            debug_utils.cmd_begin_debug_utils_label(raw, &vk::DebugUtilsLabelEXT::default().label_name(name));
        }
    }
}
