// The modules that CMakeLists.txt builds from kernels/, and a way into their reflection.

#ifndef HALYARD_CTESTS_OPENCL_MODULES_H_
#define HALYARD_CTESTS_OPENCL_MODULES_H_

#include "support/device.h"

static const struct {
  const char* name;
  iree_const_byte_span_t spirv;
} modules[] = {
#include "opencl/rows.inc"
    {NULL, {NULL, 0}},
};

static inline iree_const_byte_span_t module_named(const char* name) {
  size_t i = 0;
  while (modules[i].name && strcmp(modules[i].name, name) != 0) ++i;
  check_true(__FILE__, __LINE__, "the module was built, which takes clspv and spirv-as", modules[i].name);
  return modules[i].spirv;
}

// A copy of a module, to look into or to change.
typedef struct {
  uint32_t* words;
  size_t count;
} words_t;

enum { OP_STRING = 7, OP_EXT_INST_IMPORT = 11, OP_EXT_INST = 12, OP_CONSTANT = 43 };

#define EACH_INSTRUCTION(at, module) \
  for (uint32_t* at = (module).words + 5; at < (module).words + (module).count; at += *at >> 16)

static inline words_t words_of(const char* name) {
  iree_const_byte_span_t spirv = module_named(name);
  return (words_t){memcpy(scratch(spirv.data_length), spirv.data, spirv.data_length), spirv.data_length / 4};
}

static inline uint32_t* reflection_import(words_t module) {
  EACH_INSTRUCTION(at, module) {
    if ((uint16_t)*at == OP_EXT_INST_IMPORT && strstr((const char*)(at + 2), "ClspvReflection")) return at;
  }
  check_true(__FILE__, __LINE__, "the module has reflection", false);
  return NULL;
}

// The reflection instruction with this number that has `skip` of its kind before it, or NULL.
static inline uint32_t* find_reflection(words_t module, uint32_t number, int skip) {
  uint32_t set = reflection_import(module)[1];
  EACH_INSTRUCTION(at, module) {
    if ((uint16_t)*at == OP_EXT_INST && at[3] == set && at[4] == number && skip-- == 0) return at;
  }
  return NULL;
}

#endif  // HALYARD_CTESTS_OPENCL_MODULES_H_
