// A host's own device. Its allocator is the shared heap, and its queue signals
// as soon as work is submitted.

#ifndef HALYARD_CTESTS_HAL_MOCK_DEVICE_H_
#define HALYARD_CTESTS_HAL_MOCK_DEVICE_H_

#include "command_buffer.h"

#define NO_SEMAPHORES iree_hal_semaphore_list_empty()
#define SEMAPHORE_AT(semaphore, value) \
  ((iree_hal_semaphore_list_t){1, &(semaphore), (uint64_t[]){value}})

// The parameters that every queue operation starts with.
#define QUEUE                                   \
  iree_hal_device_t *device, uint64_t affinity, \
      iree_hal_semaphore_list_t waits, iree_hal_semaphore_list_t signals
#define NOTE_QUEUE(operation)                                    \
  (NOTE("%s." operation " %" PRIx64, name_of(device), affinity), \
   write_semaphores(waits), write_semaphores(signals))

static inline void write_semaphores(iree_hal_semaphore_list_t list) {
  mock_write(" [");
  for (size_t i = 0; i < list.count; ++i) {
    mock_write("%s%" PRIu64, name_of(list.semaphores[i]),
               list.payload_values[i]);
  }
  mock_write("]");
}

static inline iree_string_view_t device_id(iree_hal_device_t* device) {
  return IREE_SV(name_of(device));
}

static inline iree_allocator_t device_host_allocator(
    iree_hal_device_t* device) {
  return (iree_allocator_t){device, iree_allocator_system_ctl};
}

static inline iree_hal_allocator_t* device_allocator(
    iree_hal_device_t* device) {
  (void)device;
  return shared_heap();
}

static inline void device_replace_allocator(iree_hal_device_t* device,
                                            iree_hal_allocator_t* allocator) {
  NOTE("%s.allocator %s", name_of(device),
       allocator == shared_heap() ? "heap" : "other");
}

static inline void device_replace_provider(
    iree_hal_device_t* device, iree_hal_channel_provider_t* provider) {
  NOTE("%s.provider %s", name_of(device), name_of(provider));
}

static inline iree_status_t device_trim(iree_hal_device_t* device) {
  NOTE("%s.trim", name_of(device));
  return mock_status();
}

static inline iree_status_t device_query(iree_hal_device_t* device,
                                         iree_string_view_t category,
                                         iree_string_view_t key,
                                         int64_t* out_value) {
  NOTE("%s.query %.*s %.*s", name_of(device), VIEW(category), VIEW(key));
  MOCK_RETURN(out_value, -7);
}

static inline iree_status_t device_channel(iree_hal_device_t* device,
                                           uint64_t affinity,
                                           iree_hal_channel_params_t params,
                                           iree_hal_channel_t** out_channel) {
  NOTE("%s.channel %" PRIx64 " %.*s %d/%d", name_of(device), affinity,
       VIEW(params.group), params.rank, params.count);
  MOCK_RETURN(out_channel, mock_channel("channel"));
}

static inline iree_status_t device_commands(
    iree_hal_device_t* device, uint32_t mode, uint32_t categories,
    uint64_t affinity, size_t slots, iree_hal_command_buffer_t** out_commands) {
  NOTE("%s.commands %u %u %" PRIx64 " %zu", name_of(device), mode, categories,
       affinity, slots);
  mode |= ((mock_t*)device)->added_command_mode;
  MOCK_RETURN(out_commands, mock_commands(mode, categories, slots));
}

static inline iree_status_t device_set_layout(
    iree_hal_device_t* device, uint32_t flags, size_t count,
    const iree_hal_descriptor_set_layout_binding_t* bindings,
    iree_hal_descriptor_set_layout_t** out_layout) {
  NOTE("%s.set_layout %u", name_of(device), flags);
  for (size_t i = 0; i < count; ++i) mock_write(" #%u", bindings[i].binding);
  MOCK_RETURN(out_layout, mock_plain("set_layout"));
}

static inline iree_status_t device_event(iree_hal_device_t* device,
                                         iree_hal_event_t** out_event) {
  NOTE("%s.event", name_of(device));
  MOCK_RETURN(out_event, mock_plain("event"));
}

static inline iree_status_t device_cache(
    iree_hal_device_t* device, iree_string_view_t identifier, iree_loop_t loop,
    iree_hal_executable_cache_t** out_cache) {
  NOTE("%s.cache %.*s %s", name_of(device), VIEW(identifier),
       loop.ctl == iree_loop_inline_ctl ? "inline" : "other");
  MOCK_RETURN(out_cache, mock_cache("cache"));
}

static inline iree_status_t device_file(iree_hal_device_t* device,
                                        uint64_t affinity, uint16_t access,
                                        iree_io_file_handle_t* handle,
                                        uint32_t flags,
                                        iree_hal_file_t** out_file) {
  NOTE("%s.file %" PRIx64 " %u %zu %u", name_of(device), affinity, access,
       iree_io_file_handle_value(handle).host_allocation.data_length, flags);
  MOCK_RETURN(out_file, mock_plain("file"));
}

static inline iree_status_t device_layout(
    iree_hal_device_t* device, size_t constants, size_t count,
    iree_hal_descriptor_set_layout_t* const* sets,
    iree_hal_pipeline_layout_t** out_layout) {
  NOTE("%s.layout %zu", name_of(device), constants);
  for (size_t i = 0; i < count; ++i) mock_write(" %s", name_of(sets[i]));
  MOCK_RETURN(out_layout, mock_plain("layout"));
}

static inline iree_status_t device_semaphore(
    iree_hal_device_t* device, uint64_t value,
    iree_hal_semaphore_t** out_semaphore) {
  NOTE("%s.semaphore %" PRIu64, name_of(device), value);
  MOCK_RETURN(out_semaphore, mock_semaphore("semaphore", value));
}

static inline uint32_t device_compatibility(iree_hal_device_t* device,
                                            iree_hal_semaphore_t* semaphore) {
  NOTE("%s.compatibility %s", name_of(device), name_of(semaphore));
  return IREE_HAL_SEMAPHORE_COMPATIBILITY_HOST_ONLY;
}

static inline iree_status_t device_alloca(QUEUE, uint32_t pool,
                                          iree_hal_buffer_params_t params,
                                          size_t size,
                                          iree_hal_buffer_t** out_buffer) {
  NOTE_QUEUE("alloca");
  mock_write(" %u %u %zu", pool, params.usage, size);
  MOCK_RETURN(out_buffer,
              mock_buffer("transient", size, params.type, params.usage));
}

static inline iree_status_t device_dealloca(QUEUE, iree_hal_buffer_t* buffer) {
  NOTE_QUEUE("dealloca");
  mock_write(" %s", buffer_name(buffer));
  return mock_status();
}

static inline iree_status_t device_read(QUEUE, iree_hal_file_t* file,
                                        uint64_t from,
                                        iree_hal_buffer_t* buffer, size_t to,
                                        size_t length, uint32_t flags) {
  NOTE_QUEUE("read");
  mock_write(" %s@%" PRIu64 " %u", name_of(file), from, flags);
  write_ref(REF(buffer, to, length));
  return mock_status();
}

static inline iree_status_t device_write(QUEUE, iree_hal_buffer_t* buffer,
                                         size_t from, iree_hal_file_t* file,
                                         uint64_t to, size_t length,
                                         uint32_t flags) {
  NOTE_QUEUE("write");
  write_ref(REF(buffer, from, length));
  mock_write(" %s@%" PRIu64 " %u", name_of(file), to, flags);
  return mock_status();
}

static inline iree_status_t device_execute(
    QUEUE, size_t count, iree_hal_command_buffer_t* const* commands,
    const iree_hal_buffer_binding_table_t* tables) {
  NOTE_QUEUE("execute");
  for (size_t i = 0; i < count; ++i) {
    mock_write(" %u/%zu", commands[i]->binding_count,
               tables ? tables[i].count : 0);
  }
  for (size_t i = 0; i < signals.count; ++i) {
    ((mock_t*)signals.semaphores[i])->value = signals.payload_values[i];
  }
  return mock_status();
}

static inline iree_status_t device_flush(iree_hal_device_t* device,
                                         uint64_t affinity) {
  NOTE("%s.flush %" PRIx64, name_of(device), affinity);
  return mock_status();
}

static inline iree_status_t device_wait(iree_hal_device_t* device,
                                        iree_hal_wait_mode_t mode,
                                        iree_hal_semaphore_list_t list,
                                        iree_timeout_t timeout) {
  NOTE("%s.wait %d %" PRId64, name_of(device), mode, timeout.nanos);
  write_semaphores(list);
  return mock_status();
}

static inline iree_status_t device_profiling_begin(
    iree_hal_device_t* device,
    const iree_hal_device_profiling_options_t* options) {
  NOTE("%s.profiling_begin %u %s", name_of(device), options->mode,
       options->file_path);
  return mock_status();
}

static inline iree_status_t device_profiling_flush(iree_hal_device_t* device) {
  NOTE("%s.profiling_flush", name_of(device));
  return mock_status();
}

static inline iree_status_t device_profiling_end(iree_hal_device_t* device) {
  NOTE("%s.profiling_end", name_of(device));
  return mock_status();
}

static inline iree_hal_device_t* mock_device(const char* name) {
  static const iree_hal_device_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_device_t),
      device_id,
      device_host_allocator,
      device_allocator,
      device_replace_allocator,
      device_replace_provider,
      device_trim,
      device_query,
      device_channel,
      device_commands,
      device_set_layout,
      device_event,
      device_cache,
      device_file,
      device_layout,
      device_semaphore,
      device_compatibility,
      device_alloca,
      device_dealloca,
      device_read,
      device_write,
      device_execute,
      device_flush,
      device_wait,
      device_profiling_begin,
      device_profiling_flush,
      device_profiling_end};
  return mock_new(&vtable, name);
}

#endif  // HALYARD_CTESTS_HAL_MOCK_DEVICE_H_
