// Fills and copies at any alignment, for a host that drives Metal itself. Only
// Apple targets have these functions.
//
// Ownership: a function borrows its arguments, unless it says otherwise.
// Threads: any for the executable; one at a time for each encoder.

#ifndef HALYARD_IREE_HAL_DRIVERS_METAL_BUILTIN_EXECUTABLES_H_
#define HALYARD_IREE_HAL_DRIVERS_METAL_BUILTIN_EXECUTABLES_H_

#ifndef __OBJC__
#error "This header is for Objective-C and Objective-C++"
#endif

#import <Metal/Metal.h>

#include "iree/hal/api.h"

#ifdef __cplusplus
extern "C" {
#endif

// The executable owns these objects, with or without ARC.
typedef struct iree_hal_metal_kernel_params_t {
  __unsafe_unretained id<MTLLibrary> library;
  __unsafe_unretained id<MTLFunction> function;
  __unsafe_unretained id<MTLComputePipelineState> pso;
  uint32_t threadgroup_size[3];
  iree_hal_pipeline_layout_t* layout;
} iree_hal_metal_kernel_params_t;

typedef struct iree_hal_metal_builtin_executable_t {
  iree_allocator_t host_allocator;
  iree_host_size_t entry_point_count;
  iree_hal_metal_kernel_params_t entry_points[];
} iree_hal_metal_builtin_executable_t;

// Compiles the kernels for a device. Destroy the result.
iree_status_t iree_hal_metal_builtin_executable_create(
    id<MTLDevice> device, iree_allocator_t host_allocator,
    iree_hal_metal_builtin_executable_t** out_executable);

// Consumes `executable`. NULL is allowed.
void iree_hal_metal_builtin_executable_destroy(
    iree_hal_metal_builtin_executable_t* executable);

// Encodes a fill that repeats the pattern's four bytes, low byte first, from
// `target_offset`. It replaces the encoder's pipeline and buffers 0 to 4.
iree_status_t iree_hal_metal_builtin_executable_fill_buffer(
    const iree_hal_metal_builtin_executable_t* executable,
    id<MTLComputeCommandEncoder> encoder, id<MTLBuffer> target_buffer,
    iree_device_size_t target_offset, iree_device_size_t length,
    uint32_t pattern);

// Encodes a copy between ranges that do not overlap. It replaces the encoder's
// pipeline and buffers 0 to 4.
iree_status_t iree_hal_metal_builtin_executable_copy_buffer(
    const iree_hal_metal_builtin_executable_t* executable,
    id<MTLComputeCommandEncoder> encoder, id<MTLBuffer> source_buffer,
    iree_device_size_t source_offset, id<MTLBuffer> target_buffer,
    iree_device_size_t target_offset, iree_device_size_t length);

#ifdef __cplusplus
}
#endif

#endif
