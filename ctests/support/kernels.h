// Layouts, loading, and the `step` kernel that most tests dispatch.

#ifndef HALYARD_CTESTS_SUPPORT_KERNELS_H_
#define HALYARD_CTESTS_SUPPORT_KERNELS_H_

#include "containers.h"
#include "shaders/step.h"

typedef struct {
  iree_hal_executable_t* executable;
  iree_hal_pipeline_layout_t* layout;
  int32_t ordinal;
} kernel_t;

// A letter for each binding: r and w are read-only and writable storage, u is uniform, - is a gap.
static inline iree_hal_descriptor_set_layout_t* new_set_layout(const char* letters) {
  iree_hal_descriptor_set_layout_binding_t bindings[32] = {{0}};
  size_t count = 0;
  for (uint32_t i = 0; letters[i]; ++i) {
    if (letters[i] == '-') continue;
    bindings[count++] = (iree_hal_descriptor_set_layout_binding_t){
        i, letters[i] == 'u' ? IREE_HAL_DESCRIPTOR_TYPE_UNIFORM_BUFFER : IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        letters[i] == 'w' ? IREE_HAL_DESCRIPTOR_FLAG_NONE : IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY};
  }
  iree_hal_descriptor_set_layout_t* set = NULL;
  OK(iree_hal_descriptor_set_layout_create(device, 0, count, bindings, &set));
  return OWN(set);
}

static inline iree_hal_pipeline_layout_t* new_layout(const char* letters, size_t constant_count) {
  iree_hal_descriptor_set_layout_t* set = new_set_layout(letters);
  iree_hal_pipeline_layout_t* layout = NULL;
  OK(iree_hal_pipeline_layout_create(device, constant_count, 1, &set, &layout));
  release_now(set);
  return OWN(layout);
}

static inline iree_hal_executable_cache_t* new_cache(void) {
  iree_hal_executable_cache_t* cache = NULL;
  OK(iree_hal_executable_cache_create(device, IREE_SV("test"), iree_loop_inline(scratch(sizeof(iree_status_t))),
                                      &cache));
  return OWN(cache);
}

// Gives `layout` to each of `layout_count` entry points.
static inline iree_hal_executable_params_t params_for(const char* format, blob_t data,
                                                      iree_hal_pipeline_layout_t* layout, size_t layout_count) {
  iree_hal_pipeline_layout_t** layouts = scratch(layout_count * sizeof *layouts);
  for (size_t i = 0; i < layout_count; ++i) layouts[i] = layout;
  iree_hal_executable_params_t params;
  iree_hal_executable_params_initialize(&params);
  params.executable_format = iree_make_cstring_view(format);
  params.executable_data = data;
  params.pipeline_layout_count = layout_count;
  params.pipeline_layouts = layout_count ? layouts : NULL;
  return params;
}

// The entry point of a loaded executable, with the layout that it was given or worked out.
static inline kernel_t kernel_of(iree_hal_executable_t* executable, int32_t ordinal) {
  const iree_hal_webgpu_entry_point_t* entry = iree_hal_webgpu_executable_lookup_entry_point(executable, ordinal);
  EXPECT(entry && entry->layout);
  return (kernel_t){executable, entry->layout, ordinal};
}

// On failure, also checks that nothing was returned and that no host allocation is left over.
static inline iree_status_t try_load(iree_hal_executable_params_t params, kernel_t* out_kernel) {
  iree_hal_executable_cache_t* cache = new_cache();
  int before = live_allocations();
  iree_hal_executable_t* executable = NULL;
  iree_status_t status = iree_hal_executable_cache_prepare_executable(cache, &params, &executable);
  if (iree_status_is_ok(status)) {
    *out_kernel = params.pipeline_layout_count ? (kernel_t){OWN(executable), params.pipeline_layouts[0], 0}
                                               : kernel_of(OWN(executable), 0);
  } else {
    EXPECT(!executable && live_allocations() <= before);
  }
  release_now(cache);
  return status;
}

// For one entry point. `layout` may be NULL.
static inline iree_status_t try_load_one(const char* format, blob_t data, iree_hal_pipeline_layout_t* layout) {
  kernel_t kernel;
  return try_load(params_for(format, data, layout, layout ? 1 : 0), &kernel);
}

static inline kernel_t load_with(iree_hal_executable_params_t params) {
  kernel_t kernel = {0};
  OK(try_load(params, &kernel));
  return kernel;
}

static inline kernel_t load(const char* format, blob_t data, iree_hal_pipeline_layout_t* layout) {
  return load_with(params_for(format, data, layout, layout ? 1 : 0));
}

// Binds refs[i] to binding i of set 0.
static inline iree_status_t bind_all(iree_hal_command_buffer_t* commands, kernel_t kernel, size_t count,
                                     iree_hal_buffer_ref_t* refs) {
  for (size_t i = 0; i < count; ++i) refs[i].ordinal = (uint8_t)i;
  return iree_hal_command_buffer_push_descriptor_set(commands, kernel.layout, 0, count, refs);
}

static inline iree_status_t dispatch(iree_hal_command_buffer_t* commands, kernel_t kernel, uint32_t workgroups) {
  return iree_hal_command_buffer_dispatch(commands, kernel.executable, kernel.ordinal, workgroups, 1, 1);
}

// Runs one workgroup of a kernel whose only binding is its output, which starts as 64 zero words.
static inline const uint32_t* output_of(kernel_t kernel) {
  iree_hal_buffer_ref_t output = whole(new_buffer(NULL, 256));
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_all(commands, kernel, 1, &output));
  OK(dispatch(commands, kernel, 1));
  finish(commands);
  return download(output.buffer, 0, 256);
}

//===----------------------------------------------------------------------===//
// step: c[i] = 3 * a[i] + b[i] + addend, for i below count
//===----------------------------------------------------------------------===//

static const char step_wgsl[] =
    "@group(0) @binding(0) var<storage, read> a: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read> b: array<u32>;\n"
    "@group(0) @binding(2) var<storage, read_write> c: array<u32>;\n"
    "@group(3) @binding(0) var<uniform> k: array<vec4<u32>, 1>;\n"
    "@compute @workgroup_size(64) fn d0(@builtin(global_invocation_id) id: vec3<u32>) {\n"
    "  if (id.x < k[0].x) { c[id.x] = 3u * a[id.x] + b[id.x] + k[0].y; }\n"
    "}\n";

static inline uint32_t step_of(uint32_t a, uint32_t b, uint32_t addend) { return 3 * a + b + addend; }

static inline kernel_t spirv_step(void) {
  return load("vulkan-spirv-fb", pack_spve(one_kernel(BLOB(step_spv))), new_layout("rrw", 2));
}

static inline kernel_t wgsl_step(void) {
  return load("webgpu-wgsl-fb", pack_wgsl(one_kernel(text_blob(step_wgsl))), new_layout("rrw", 2));
}

// Defines a test of each language's kernel, which is `step` in the body.
#define STEP_TEST(name)                                   \
  static void step_##name(kernel_t step);                 \
  DEVICE_TEST(name##_spirv) { step_##name(spirv_step()); } \
  DEVICE_TEST(name##_wgsl) { step_##name(wgsl_step()); }   \
  static void step_##name(kernel_t step)

// Everything but the dispatch. The count is c's length.
static inline iree_status_t bind_step(iree_hal_command_buffer_t* commands, kernel_t step, iree_hal_buffer_ref_t a,
                                      iree_hal_buffer_ref_t b, iree_hal_buffer_ref_t c, uint32_t addend) {
  uint32_t constants[] = {(uint32_t)(c.length / 4), addend};
  IREE_RETURN_IF_ERROR(iree_hal_command_buffer_push_constants(commands, step.layout, 0, constants, sizeof constants));
  return bind_all(commands, step, 3, (iree_hal_buffer_ref_t[]){a, b, c});
}

static inline iree_status_t record_step(iree_hal_command_buffer_t* commands, kernel_t step, iree_hal_buffer_ref_t a,
                                        iree_hal_buffer_ref_t b, iree_hal_buffer_ref_t c, uint32_t addend) {
  IREE_RETURN_IF_ERROR(bind_step(commands, step, a, b, c, addend));
  return dispatch(commands, step, (uint32_t)((c.length + 255) / 256));
}

// Checks that `step` computes what it should, and stops at its count.
static inline void expect_step_works(kernel_t step) {
  enum { WORDS = 200, SIZE = 4 * WORDS };
  uint32_t* a = (uint32_t*)random_bytes(1, SIZE);
  uint32_t* b = (uint32_t*)random_bytes(2, SIZE);
  uint32_t expected[WORDS + 1] = {0};
  for (int i = 0; i < WORDS; ++i) expected[i] = step_of(a[i], b[i], 77);
  iree_hal_buffer_t* c = new_buffer(NULL, sizeof expected);
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, step, whole(new_buffer(a, SIZE)), whole(new_buffer(b, SIZE)), range(c, 0, SIZE), 77));
  finish(commands);
  EXPECT_BYTES(download(c, 0, sizeof expected), expected, sizeof expected);
}

#endif  // HALYARD_CTESTS_SUPPORT_KERNELS_H_
