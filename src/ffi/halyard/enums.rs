//! IREE's WebGPU driver enumerations. C sees each name behind `IREE_HAL_`.

c_enums! {
    iree_hal_webgpu_device_flag_bits_t: u32 {
        IREE_HAL_WEBGPU_DEVICE_RESERVED = 0,
    }
    iree_hal_webgpu_driver_backend_e as iree_hal_webgpu_driver_backend_t: u32 {
        IREE_HAL_WEBGPU_DRIVER_BACKEND_ANY = 0,
        IREE_HAL_WEBGPU_DRIVER_BACKEND_D3D12 = 1,
        IREE_HAL_WEBGPU_DRIVER_BACKEND_METAL = 2,
        IREE_HAL_WEBGPU_DRIVER_BACKEND_VULKAN = 3,
    }
    iree_hal_webgpu_driver_log_level_e as iree_hal_webgpu_driver_log_level_t: u32 {
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_OFF = 0,
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_ERROR = 1,
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_WARNING = 2,
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_INFO = 3,
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_DEBUG = 4,
        IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_TRACE = 5,
    }
}
