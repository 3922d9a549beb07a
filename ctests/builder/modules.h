// Tiny SPIR-V modules, and a builder to add them to.

#ifndef HALYARD_CTESTS_BUILDER_MODULES_H_
#define HALYARD_CTESTS_BUILDER_MODULES_H_

#include "halyard/halyard.h"
#include "support/check.h"

#define VULKAN(minor) (1u << 22 | (minor) << 12)
#define SPIRV(minor) (1u << 16 | (minor) << 8)
#define SPAN(array) iree_make_const_byte_span(array, sizeof(array))

// What the validator says of a module from `invalid`.
#define DIAGNOSTIC "OpKill requires Fragment execution model"

typedef struct {
  uint32_t words[64];
  size_t count;
} module_t;

static inline void put(module_t* module, const uint32_t* words, size_t size) {
  memcpy(module->words + module->count, words, size);
  module->count += size / 4;
}
#define PUT(module, ...) put(&module, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

// A kernel that does nothing. Its name has 4 to 7 letters, so takes two words.
static inline module_t empty_kernel(const char* name, uint32_t spirv_minor, uint32_t width) {
  uint32_t text[2] = {0};
  memcpy(text, name, strlen(name));
  module_t module = {{0}, 0};
  PUT(module, 0x07230203, SPIRV(spirv_minor), 0, 5, 0);
  PUT(module, 2 << 16 | 17, 1, 3 << 16 | 14, 0, 1);      // Capability Shader, MemoryModel
  PUT(module, 5 << 16 | 15, 5, 1, text[0], text[1]);     // EntryPoint GLCompute
  PUT(module, 6 << 16 | 16, 1, 17, width, 1, 1);         // ExecutionMode LocalSize
  PUT(module, 4 << 16 | 5, 1, text[0], text[1]);         // Name
  PUT(module, 2 << 16 | 19, 2, 3 << 16 | 33, 3, 2);      // TypeVoid, TypeFunction
  PUT(module, 5 << 16 | 54, 2, 1, 0, 3, 2 << 16 | 248, 4);  // Function, Label
  PUT(module, 1 << 16 | 253, 1 << 16 | 56);              // Return, FunctionEnd
  return module;
}

static inline module_t invalid(const char* name) {
  module_t module = empty_kernel(name, 0, 1);
  module.words[module.count - 2] = 1 << 16 | 252;
  return module;
}

static inline iree_const_byte_span_t code_of(const module_t* module) {
  return iree_make_const_byte_span(module->words, 4 * module->count);
}

// `key` may be NULL.
static inline halyard_spirv_builder_t* builder_with(uint32_t flags, const char* key, const char* value) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(iree_allocator_system(), &options));
  if (key) OK(halyard_options_set(options, key, value));
  halyard_spirv_builder_t* builder = NULL;
  OK(halyard_spirv_builder_create(VULKAN(1), SPIRV(3), flags, options, iree_allocator_system(), &builder));
  halyard_options_release(options);
  return builder;
}

static inline halyard_spirv_builder_t* new_builder(void) { return builder_with(0, NULL, NULL); }

static inline iree_status_t add(halyard_spirv_builder_t* builder, const char* name, module_t module) {
  halyard_spirv_kernel_t kernel = {
      .name = iree_make_cstring_view(name), .code = code_of(&module), .source = IREE_SV("the caller's source")};
  return halyard_spirv_builder_add_kernel(builder, &kernel);
}

// Adds one kernel to a builder, and releases it.
static inline iree_status_t add_once(halyard_spirv_builder_t* builder, const char* name, module_t module) {
  iree_status_t status = add(builder, name, module);
  halyard_spirv_builder_release(builder);
  return status;
}

// The position of some text, or -1.
static inline long position_of(iree_string_view_t text, const char* part) {
  for (size_t at = 0, size = strlen(part); at + size <= text.size; ++at) {
    if (memcmp(text.data + at, part, size) == 0) return (long)at;
  }
  return -1;
}

#endif  // HALYARD_CTESTS_BUILDER_MODULES_H_
