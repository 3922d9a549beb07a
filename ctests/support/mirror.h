// A device buffer with a model in host memory. Each function records a command and does the same to
// the model at once.

#ifndef HALYARD_CTESTS_SUPPORT_MIRROR_H_
#define HALYARD_CTESTS_SUPPORT_MIRROR_H_

#include "kernels.h"

typedef struct {
  iree_hal_buffer_t* buffer;
  uint8_t* model;
  size_t size;
} mirror_t;

// While this is set, fill() and copy() call it in place of the command buffer's own functions.
static iree_hal_builtin_executable_t* builtins;

static inline void run_with_builtins(void (*body)(void), bool wanted) {
  builtins = NULL;
  if (wanted) OK(iree_hal_builtin_executable_create(device, host_allocator, &builtins));
  body();
  if (wanted) iree_hal_builtin_executable_destroy(builtins);
  builtins = NULL;
}

// Defines a test of the command buffer and one of the built-in executable.
#define TRANSFER_TEST(name)                                                      \
  static void transfer_##name(void);                                             \
  DEVICE_TEST(name) { run_with_builtins(transfer_##name, false); }               \
  DEVICE_TEST(name##_with_builtins) { run_with_builtins(transfer_##name, true); } \
  static void transfer_##name(void)

static inline iree_status_t fill(iree_hal_command_buffer_t* commands, iree_hal_buffer_ref_t target,
                                 const void* pattern, size_t width) {
  if (!builtins) return iree_hal_command_buffer_fill_buffer(commands, target, pattern, width);
  return iree_hal_builtin_executable_fill_buffer(builtins, commands, target.buffer, target.offset, target.length,
                                                 pattern, width);
}

static inline iree_status_t copy(iree_hal_command_buffer_t* commands, iree_hal_buffer_ref_t source,
                                 iree_hal_buffer_ref_t target) {
  if (!builtins) return iree_hal_command_buffer_copy_buffer(commands, source, target);
  return iree_hal_builtin_executable_copy_buffer(builtins, commands, source.buffer, source.offset, target.buffer,
                                                 target.offset, target.length);
}

static inline mirror_t new_mirror(uint64_t seed, size_t size) {
  uint8_t* model = random_bytes(seed, size);
  return (mirror_t){new_buffer(model, size), model, size};
}

static inline mirror_t mirror_subspan(mirror_t parent, size_t offset, size_t size) {
  return (mirror_t){new_subspan(parent.buffer, offset, size), parent.model + offset, size};
}

#define EXPECT_MIRRORED(mirror) EXPECT_BYTES(download((mirror).buffer, 0, (mirror).size), (mirror).model, (mirror).size)

static inline void mirror_fill(iree_hal_command_buffer_t* commands, mirror_t target, size_t offset, size_t length,
                               uint32_t pattern, size_t width) {
  OK(fill(commands, range(target.buffer, offset, length), &pattern, width));
  for (size_t i = 0; i < length; ++i) target.model[offset + i] = ((uint8_t*)&pattern)[i % width];
}

static inline void mirror_copy(iree_hal_command_buffer_t* commands, mirror_t source, size_t from, mirror_t target,
                               size_t to, size_t length) {
  OK(copy(commands, range(source.buffer, from, length), range(target.buffer, to, length)));
  memcpy(target.model + to, source.model + from, length);
}

static inline void mirror_update(iree_hal_command_buffer_t* commands, const uint8_t* source, size_t from,
                                 mirror_t target, size_t to, size_t length) {
  OK(iree_hal_command_buffer_update_buffer(commands, source, from, range(target.buffer, to, length)));
  memcpy(target.model + to, source + from, length);
}

// `a`, `b` and `c` are byte offsets in `memory`. The range at `c` equals or misses each of the others.
static inline void mirror_step(iree_hal_command_buffer_t* commands, kernel_t step, mirror_t memory, size_t a, size_t b,
                               size_t c, size_t length, uint32_t addend) {
  OK(record_step(commands, step, range(memory.buffer, a, length), range(memory.buffer, b, length),
                 range(memory.buffer, c, length), addend));
  uint32_t* words = (uint32_t*)memory.model;
  for (size_t i = 0; i < length / 4; ++i) words[c / 4 + i] = step_of(words[a / 4 + i], words[b / 4 + i], addend);
}

#endif  // HALYARD_CTESTS_SUPPORT_MIRROR_H_
