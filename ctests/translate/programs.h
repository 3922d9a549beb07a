// Loading programs, and what translating them gives, for as long as the test runs.

#ifndef HALYARD_CTESTS_TRANSLATE_PROGRAMS_H_
#define HALYARD_CTESTS_TRANSLATE_PROGRAMS_H_

#include "support/kernels.h"

static inline halyard_program_t* program_of(blob_t bytes) {
  halyard_program_t* program = NULL;
  OK(halyard_program_load(bytes, NULL, NULL, NULL, host_allocator, &program));
  return program;
}

// Moves a result into scratch memory, with the NUL that follows it.
static inline blob_t keep(iree_byte_span_t result) {
  if (!result.data) return iree_const_byte_span_empty();
  uint8_t* copy = copy_of(iree_make_const_byte_span(result.data, result.data_length + 1));
  iree_allocator_free(host_allocator, result.data);
  return iree_make_const_byte_span(copy, result.data_length);
}

static inline iree_status_t try_pack(size_t count, const blob_t* files, blob_t* out_packed) {
  halyard_program_t** programs = scratch(count * sizeof *programs);
  for (size_t i = 0; i < count; ++i) programs[i] = program_of(files[i]);
  iree_byte_span_t packed;
  iree_status_t status = halyard_pack_programs(count, programs, NULL, host_allocator, &packed);
  for (size_t i = 0; i < count; ++i) halyard_program_release(programs[i]);
  *out_packed = keep(packed);
  return status;
}

static inline kernel_t open_packed(blob_t packed, iree_hal_pipeline_layout_t* layout, size_t entry_count) {
  iree_hal_executable_params_t params = params_for("webgpu-wgsl-fb", packed, layout, entry_count);
  iree_hal_executable_t* executable = NULL;
  OK(iree_hal_webgpu_executable_create(halyard_device_webgpu_handle(device), &params, host_allocator, &executable));
  return (kernel_t){OWN(executable), layout, 0};
}

#endif  // HALYARD_CTESTS_TRANSLATE_PROGRAMS_H_
