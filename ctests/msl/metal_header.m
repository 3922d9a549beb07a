// Parsed, never linked: the Metal headers against IREE's layouts and signatures.

#include "halyard/metal.h"
#include "iree/hal/drivers/metal/builtin_executables.h"

typedef iree_hal_metal_builtin_executable_t executable_t;
typedef iree_hal_metal_kernel_params_t params_t;
typedef iree_device_size_t size;

_Static_assert(sizeof(executable_t) == 24 && offsetof(executable_t, entry_point_count) == 16, "");
_Static_assert(sizeof(params_t) == 48 && offsetof(params_t, pso) == 16, "");
_Static_assert(offsetof(params_t, threadgroup_size) == 24 && offsetof(params_t, layout) == 40, "");

iree_status_t (*create)(id<MTLDevice>, iree_allocator_t, executable_t**) = iree_hal_metal_builtin_executable_create;
void (*destroy)(executable_t*) = iree_hal_metal_builtin_executable_destroy;
iree_status_t (*fill)(const executable_t*, id<MTLComputeCommandEncoder>, id<MTLBuffer>, size, size,
                      uint32_t) = iree_hal_metal_builtin_executable_fill_buffer;
iree_status_t (*copy)(const executable_t*, id<MTLComputeCommandEncoder>, id<MTLBuffer>, size, id<MTLBuffer>, size,
                      size) = iree_hal_metal_builtin_executable_copy_buffer;
iree_status_t (*compile)(id<MTLDevice>, const halyard_msl_t*, const char*,
                         id<MTLFunction>*) = halyard_metal_function_create;
