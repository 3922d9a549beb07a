// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_HALYARD_HALYARD_H_
#define HALYARD_HALYARD_HALYARD_H_

#include "iree/hal/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halyard_options_t halyard_options_t;
typedef struct iree_hal_builtin_executable_t iree_hal_builtin_executable_t;
typedef struct iree_hal_webgpu_device_options_t iree_hal_webgpu_device_options_t;
typedef struct iree_hal_webgpu_driver_options_t iree_hal_webgpu_driver_options_t;
typedef struct iree_hal_webgpu_entry_point_t iree_hal_webgpu_entry_point_t;
typedef struct iree_hal_webgpu_set_binding_info_t iree_hal_webgpu_set_binding_info_t;
typedef struct iree_hal_webgpu_staging_buffer_t iree_hal_webgpu_staging_buffer_t;

enum iree_hal_webgpu_device_flag_bits_t {
  IREE_HAL_WEBGPU_DEVICE_RESERVED = 0,
};

typedef enum iree_hal_webgpu_driver_backend_e {
  IREE_HAL_WEBGPU_DRIVER_BACKEND_ANY = 0,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_D3D12 = 1,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_METAL = 2,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_VULKAN = 3,
} iree_hal_webgpu_driver_backend_t;

typedef enum iree_hal_webgpu_driver_log_level_e {
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_OFF = 0,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_ERROR = 1,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_WARNING = 2,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_INFO = 3,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_DEBUG = 4,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_TRACE = 5,
} iree_hal_webgpu_driver_log_level_t;

#include "halyard/detail/webgpu.h"

typedef uint32_t iree_hal_webgpu_device_flags_t;

// Halyard stages constants in pooled memory as it needs to, so neither field has an effect.
struct iree_hal_webgpu_device_options_t {
  iree_hal_webgpu_device_flags_t flags;
  iree_device_size_t queue_uniform_buffer_size;
};

// No function takes these; Halyard's own options do the same jobs.
struct iree_hal_webgpu_driver_options_t {
  iree_hal_webgpu_driver_log_level_t log_level;
  iree_hal_webgpu_driver_backend_t backend_preference;
  struct iree_hal_webgpu_device_options_t device_options;
  WGPUPowerPreference power_preference;
};

struct iree_hal_webgpu_entry_point_t {
  WGPUComputePipeline pipeline;
  iree_hal_pipeline_layout_t *layout;
};

typedef uint32_t iree_hal_webgpu_binding_mask_t;

// A layout's first four sets. Each mask has a bit for each of bindings 0 to 31.
struct iree_hal_webgpu_set_binding_info_t {
  iree_host_size_t set_count;
  WGPUBindGroupLayout set_layouts[4];
  iree_hal_webgpu_binding_mask_t set_masks[4];
};

// -------------------------------------------------------------------------------------------------
// The built-in fill and copy kernels. A command buffer picks between these and the device's transfer
// commands by itself; these functions always use the kernels.
// -------------------------------------------------------------------------------------------------

// Compiles the kernels for a device.
// Ownership: free the result with iree_hal_builtin_executable_destroy.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_create(iree_hal_device_t *device,
                                                 iree_allocator_t host_allocator,
                                                 iree_hal_builtin_executable_t **out_executable);

// Frees the executable. Recorded commands still run. NULL is allowed.
// Ownership: consumes `executable`.
// Threads: any for the executable; one at a time for each command buffer.
void iree_hal_builtin_executable_destroy(iree_hal_builtin_executable_t *executable);

// Records a fill with a pattern of 1, 2 or 4 bytes, of which the offset and length are multiples.
// Ownership: borrows its arguments. A recorded command holds its buffers.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_fill_buffer(const iree_hal_builtin_executable_t *executable,
                                                      iree_hal_command_buffer_t *command_buffer,
                                                      iree_hal_buffer_t *target_buffer,
                                                      iree_device_size_t target_offset,
                                                      iree_device_size_t length,
                                                      const void *pattern,
                                                      iree_host_size_t pattern_length);

// Records a copy at any alignment, between ranges that do not overlap.
// Ownership: borrows its arguments. A recorded command holds its buffers.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_copy_buffer(const iree_hal_builtin_executable_t *executable,
                                                      iree_hal_command_buffer_t *command_buffer,
                                                      iree_hal_buffer_t *source_buffer,
                                                      iree_device_size_t source_offset,
                                                      iree_hal_buffer_t *target_buffer,
                                                      iree_device_size_t target_offset,
                                                      iree_device_size_t length);

// -------------------------------------------------------------------------------------------------
// Ways to a device.
// -------------------------------------------------------------------------------------------------

// Opens the device that the options name, or else the most capable.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_device_create(const halyard_options_t *options,
                                    iree_allocator_t host_allocator,
                                    iree_hal_device_t **out_device);

// The factory of the `webgpu` driver, to register in any copy of IREE.
// Ownership: the result is static.
// Threads: any.
const iree_hal_driver_factory_t *halyard_driver_factory(void);

// Registers the `webgpu` driver. The registry may be that of the host's own copy of IREE.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_webgpu_driver_module_register(iree_hal_driver_registry_t *registry);

// -------------------------------------------------------------------------------------------------
// Options. Wherever a function takes them, NULL gives the defaults and the environment.
// -------------------------------------------------------------------------------------------------

// The library's version, as MAJOR.MINOR.PATCH.
// Ownership: the result is static.
// Threads: any.
const char *halyard_version(void);

// Makes options from the defaults and the HALYARD_* variables.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_options_create(iree_allocator_t host_allocator,
                                     halyard_options_t **out_options);

// Sets the option whose variable is HALYARD_<KEY>. An unknown key lists the known ones.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_options_set(halyard_options_t *options, const char *key, const char *value);

// Frees options. What was made with them keeps its own copy. NULL is allowed.
// Ownership: consumes `options`.
// Threads: any.
void halyard_options_release(halyard_options_t *options);

// -------------------------------------------------------------------------------------------------
// The functions of IREE's experimental WebGPU driver. A WGPUDevice must be one that Halyard gave
// out; the other WGPU handles only tell objects apart.
// -------------------------------------------------------------------------------------------------

// Opens a device and gives its WGPUDevice.
// Ownership: release the result with halyard_webgpu_device_release.
// Threads: any.
iree_status_t halyard_webgpu_device_create(const halyard_options_t *options,
                                           WGPUDevice *out_device);

// Gives up a WGPUDevice. What was made from it goes on working. NULL is allowed.
// Ownership: consumes `device`.
// Threads: any.
void halyard_webgpu_device_release(WGPUDevice device);

// A HAL device's WGPUDevice, or NULL if it is another driver's.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUDevice halyard_device_webgpu_handle(iree_hal_device_t *device);

// Sets the defaults.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
void iree_hal_webgpu_device_options_initialize(struct iree_hal_webgpu_device_options_t *out_options);

// Sets the defaults.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
void iree_hal_webgpu_driver_options_initialize(struct iree_hal_webgpu_driver_options_t *out_options);

// Makes a HAL device, with a queue of its own, on a WGPUDevice.
// Ownership: release the result, which keeps the WGPUDevice open.
// Threads: any.
iree_status_t iree_hal_webgpu_wrap_device(iree_string_view_t identifier,
                                          const struct iree_hal_webgpu_device_options_t *options,
                                          WGPUDevice handle,
                                          iree_allocator_t host_allocator,
                                          iree_hal_device_t **out_device);

// Loads a `webgpu-wgsl-fb`, with one layout for each entry point.
// Ownership: release the result, which copies the data and holds the layouts.
// Threads: any.
iree_status_t iree_hal_webgpu_executable_create(WGPUDevice device,
                                                const iree_hal_executable_params_t *executable_params,
                                                iree_allocator_t host_allocator,
                                                iree_hal_executable_t **out_executable);

// An entry point's pipeline and layout, or NULL past the last. It works for every format.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
const struct iree_hal_webgpu_entry_point_t *iree_hal_webgpu_executable_lookup_entry_point(iree_hal_executable_t *executable,
                                                                                          uint32_t ordinal);

// As iree_hal_descriptor_set_layout_create.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_webgpu_descriptor_set_layout_create(WGPUDevice device,
                                                           iree_hal_descriptor_set_layout_flags_t flags,
                                                           iree_host_size_t binding_count,
                                                           const iree_hal_descriptor_set_layout_binding_t *bindings,
                                                           iree_allocator_t host_allocator,
                                                           iree_hal_descriptor_set_layout_t **out_descriptor_set_layout);

// The set layout's WGPU handle.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUBindGroupLayout iree_hal_webgpu_descriptor_set_layout_handle(iree_hal_descriptor_set_layout_t *layout);

// A bit for each of bindings 0 to 31 that the layout has.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
iree_hal_webgpu_binding_mask_t iree_hal_webgpu_descriptor_set_layout_binding_mask(iree_hal_descriptor_set_layout_t *layout);

// As iree_hal_pipeline_layout_create. `staging_buffer` must be NULL: Halyard has none.
// Ownership: release the result, which holds the set layouts.
// Threads: any.
iree_status_t iree_hal_webgpu_pipeline_layout_create(WGPUDevice device,
                                                     iree_host_size_t set_layout_count,
                                                     iree_hal_descriptor_set_layout_t *const *set_layouts,
                                                     iree_host_size_t push_constant_count,
                                                     struct iree_hal_webgpu_staging_buffer_t *staging_buffer,
                                                     iree_allocator_t host_allocator,
                                                     iree_hal_pipeline_layout_t **out_pipeline_layout);

// The pipeline layout's WGPU handle.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUPipelineLayout iree_hal_webgpu_pipeline_layout_handle(iree_hal_pipeline_layout_t *layout);

// How many 32-bit constants the layout has.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
iree_host_size_t iree_hal_webgpu_pipeline_layout_push_constant_count(iree_hal_pipeline_layout_t *layout);

// The layout's own sets. Unlike IREE's, it has no entry for the constants' group.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
const struct iree_hal_webgpu_set_binding_info_t *iree_hal_webgpu_pipeline_layout_set_binding_info(iree_hal_pipeline_layout_t *layout);

#ifdef __cplusplus
}
#endif

#endif
