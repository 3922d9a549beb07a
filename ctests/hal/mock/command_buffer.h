// A host's own command buffer. It does copies and updates as they are recorded.

#ifndef HALYARD_CTESTS_HAL_MOCK_COMMAND_BUFFER_H_
#define HALYARD_CTESTS_HAL_MOCK_COMMAND_BUFFER_H_

#include "buffer.h"
#include "objects.h"

#define REF iree_hal_make_buffer_ref
#define SLOT iree_hal_make_indirect_buffer_ref

// Every command buffer is of the same kind, so none writes its own name.
#define COMMANDS iree_hal_command_buffer_t* commands IREE_ATTRIBUTE_UNUSED

static inline void write_ref(iree_hal_buffer_ref_t ref) {
  if (ref.buffer) {
    mock_write(" %s", buffer_name(ref.buffer));
  } else {
    mock_write(" slot%u", ref.buffer_slot);
  }
  mock_write("@%zu+%zu", ref.offset, ref.length);
}

static inline void write_barriers(size_t memory_count,
                                  const iree_hal_memory_barrier_t* memory,
                                  size_t buffer_count,
                                  const iree_hal_buffer_barrier_t* buffers) {
  for (size_t i = 0; i < memory_count; ++i) {
    mock_write(" %u>%u", memory[i].source_scope, memory[i].target_scope);
  }
  for (size_t i = 0; i < buffer_count; ++i) write_ref(buffers[i].buffer_ref);
}

static inline void commands_destroy(iree_hal_command_buffer_t* commands) {
  NOTE("commands.destroy");
  mock_live -= 1;
  free(commands);
}

static inline iree_status_t commands_begin(COMMANDS) {
  NOTE("begin");
  return mock_status();
}

static inline iree_status_t commands_end(COMMANDS) {
  NOTE("end");
  return mock_status();
}

static inline void commands_begin_group(
    COMMANDS, iree_string_view_t label, iree_hal_label_color_t color,
    const iree_hal_label_location_t* location) {
  NOTE("group %.*s %u,%u,%u,%u", VIEW(label), color.r, color.g, color.b,
       color.a);
  if (location) mock_write(" %.*s:%d", VIEW(location->file), location->line);
}

static inline void commands_end_group(COMMANDS) { NOTE("end_group"); }

static inline iree_status_t commands_barrier(
    COMMANDS, uint32_t source, uint32_t target, uint32_t flags,
    size_t memory_count, const iree_hal_memory_barrier_t* memory,
    size_t buffer_count, const iree_hal_buffer_barrier_t* buffers) {
  NOTE("barrier %u %u %u", source, target, flags);
  write_barriers(memory_count, memory, buffer_count, buffers);
  return mock_status();
}

static inline iree_status_t commands_signal(COMMANDS, iree_hal_event_t* event,
                                            uint32_t stages) {
  NOTE("signal %s %u", name_of(event), stages);
  return mock_status();
}

static inline iree_status_t commands_reset(COMMANDS, iree_hal_event_t* event,
                                           uint32_t stages) {
  NOTE("reset %s %u", name_of(event), stages);
  return mock_status();
}

static inline iree_status_t commands_wait(
    COMMANDS, size_t event_count, const iree_hal_event_t** events,
    uint32_t source, uint32_t target, size_t memory_count,
    const iree_hal_memory_barrier_t* memory, size_t buffer_count,
    const iree_hal_buffer_barrier_t* buffers) {
  NOTE("wait %u %u", source, target);
  for (size_t i = 0; i < event_count; ++i)
    mock_write(" %s", name_of(events[i]));
  write_barriers(memory_count, memory, buffer_count, buffers);
  return mock_status();
}

static inline iree_status_t commands_discard(COMMANDS,
                                             iree_hal_buffer_ref_t ref) {
  NOTE("discard");
  write_ref(ref);
  return mock_status();
}

static inline iree_status_t commands_fill(COMMANDS,
                                          iree_hal_buffer_ref_t target,
                                          const void* pattern, size_t length) {
  NOTE("fill %.*s", (int)length, (const char*)pattern);
  write_ref(target);
  return mock_status();
}

static inline iree_status_t commands_update(COMMANDS, const void* source,
                                            size_t offset,
                                            iree_hal_buffer_ref_t target) {
  NOTE("update %zu", offset);
  write_ref(target);
  if (target.buffer) {
    memcpy(bytes_of(target.buffer) + target.offset,
           (const char*)source + offset, target.length);
  }
  return mock_status();
}

static inline iree_status_t commands_copy(COMMANDS,
                                          iree_hal_buffer_ref_t source,
                                          iree_hal_buffer_ref_t target) {
  NOTE("copy");
  write_ref(source);
  write_ref(target);
  if (source.buffer && target.buffer) {
    memcpy(bytes_of(target.buffer) + target.offset,
           bytes_of(source.buffer) + source.offset, target.length);
  }
  return mock_status();
}

static inline iree_status_t commands_collective(
    COMMANDS, iree_hal_channel_t* channel, iree_hal_collective_op_t op,
    uint32_t param, iree_hal_buffer_ref_t send, iree_hal_buffer_ref_t receive,
    size_t count) {
  NOTE("collective %s %x %u %zu", name_of(channel), op.packed, param, count);
  write_ref(send);
  write_ref(receive);
  return mock_status();
}

static inline iree_status_t commands_constants(
    COMMANDS, iree_hal_pipeline_layout_t* layout, size_t offset,
    const void* values, size_t length) {
  NOTE("constants %s %zu %.*s", name_of(layout), offset, (int)length,
       (const char*)values);
  return mock_status();
}

static inline iree_status_t commands_set(
    COMMANDS, iree_hal_pipeline_layout_t* layout, uint32_t set, size_t count,
    const iree_hal_buffer_ref_t* bindings) {
  NOTE("set %s %u", name_of(layout), set);
  for (size_t i = 0; i < count; ++i) {
    mock_write(" #%u", bindings[i].ordinal);
    write_ref(bindings[i]);
  }
  return mock_status();
}

static inline iree_status_t commands_dispatch(COMMANDS,
                                              iree_hal_executable_t* executable,
                                              int32_t entry, uint32_t x,
                                              uint32_t y, uint32_t z) {
  NOTE("dispatch %s %d %ux%ux%u", name_of(executable), entry, x, y, z);
  return mock_status();
}

static inline iree_status_t commands_indirect(COMMANDS,
                                              iree_hal_executable_t* executable,
                                              int32_t entry,
                                              iree_hal_buffer_ref_t counts) {
  NOTE("indirect %s %d", name_of(executable), entry);
  write_ref(counts);
  return mock_status();
}

static inline uint32_t allow_queues(iree_hal_allocator_t* allocator,
                                    iree_hal_buffer_params_t* params,
                                    size_t* size) {
  (void)allocator, (void)params, (void)size;
  return IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_TRANSFER |
         IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_DISPATCH;
}

// Validation asks an allocator which buffers the device can use: here, all.
static inline iree_hal_allocator_t* permissive_allocator(void) {
  static const iree_hal_allocator_vtable_t vtable = {
      .query_buffer_compatibility = allow_queues};
  static iree_hal_resource_t allocator = {.ref_count = 1, .vtable = &vtable};
  return (iree_hal_allocator_t*)&allocator;
}

static inline iree_hal_command_buffer_t* mock_commands(uint32_t mode,
                                                       uint32_t categories,
                                                       size_t slots) {
  static const iree_hal_command_buffer_vtable_t vtable = {
      commands_destroy,     commands_begin,      commands_end,
      commands_begin_group, commands_end_group,  commands_barrier,
      commands_signal,      commands_reset,      commands_wait,
      commands_discard,     commands_fill,       commands_update,
      commands_copy,        commands_collective, commands_constants,
      commands_set,         commands_dispatch,   commands_indirect};
  iree_hal_command_buffer_t* commands =
      calloc(1, sizeof(*commands) +
                    iree_hal_command_buffer_validation_state_size(mode, slots));
  iree_hal_command_buffer_initialize(permissive_allocator(), mode, categories,
                                     IREE_HAL_QUEUE_AFFINITY_ANY, slots,
                                     commands + 1, &vtable, commands);
  mock_live += 1;
  return commands;
}

static inline iree_hal_command_buffer_t* recording(uint32_t categories,
                                                   size_t slots) {
  iree_hal_command_buffer_t* commands = mock_commands(0, categories, slots);
  OK(iree_hal_command_buffer_begin(commands));
  return commands;
}

#endif  // HALYARD_CTESTS_HAL_MOCK_COMMAND_BUFFER_H_
