// One request and its latest result, which each test starts afresh.

#ifndef HALYARD_CTESTS_MSL_TRANSLATE_H_
#define HALYARD_CTESTS_MSL_TRANSLATE_H_

#include "halyard/halyard.h"
#include "support/check.h"

#define OUT "@group(0) @binding(0) var<storage, read_write> out: array<i32>;"
#define COMPUTE(body) "@compute @workgroup_size(1) fn run() {" body "}"

static halyard_msl_request_t* request;
static halyard_options_t* options;
static halyard_msl_t* msl;

static inline void begin(void) {
  halyard_msl_request_release(request);
  halyard_options_release(options);
  options = NULL;
  OK(halyard_msl_request_create(iree_allocator_system(), &request));
}

static inline void set(uint32_t setting, uint32_t value) {
  OK(halyard_msl_request_set(request, setting, value));
}

static inline iree_status_t translate(const char* wgsl, const char* entry) {
  iree_allocator_free(iree_allocator_system(), msl);
  return halyard_msl_from_wgsl(iree_make_const_byte_span(wgsl, strlen(wgsl)),
                               entry, request, options, iree_allocator_system(),
                               &msl);
}

static inline bool has(const char* text) { return strstr(msl->source, text); }

// Each resource as kind:group.binding=buffer/texture/sampler.
static inline iree_string_view_t resources(void) {
  static char text[1024];
  int used = 0;
  for (size_t i = 0; i < msl->resource_count; ++i) {
    const halyard_msl_resource_t* it = &msl->resources[i];
    used += snprintf(text + used, sizeof text - used, "%s%u:%u.%u=%d/%d/%d",
                     i ? " " : "", it->kind, it->group, it->binding,
                     it->buffer_index, it->texture_index, it->sampler_index);
  }
  return iree_make_string_view(text, used);
}

#endif  // HALYARD_CTESTS_MSL_TRANSLATE_H_
