// Constructors of the values that commands and submissions take. None retains
// a buffer.

#ifndef HALYARD_IREE_HAL_DETAIL_COMMANDS_H_
#define HALYARD_IREE_HAL_DETAIL_COMMANDS_H_

static inline iree_hal_buffer_ref_t iree_hal_make_buffer_ref(
    iree_hal_buffer_t* buffer, iree_device_size_t offset,
    iree_device_size_t length) {
  iree_hal_buffer_ref_t ref = {0, 0, buffer, offset, length};
  return ref;
}

// A range of whichever buffer the binding table has at `slot`.
static inline iree_hal_buffer_ref_t iree_hal_make_indirect_buffer_ref(
    uint32_t slot, iree_device_size_t offset, iree_device_size_t length) {
  iree_hal_buffer_ref_t ref = iree_hal_make_buffer_ref(NULL, offset, length);
  // Saturates, so that a slot too large for the field is refused later instead
  // of naming another buffer.
  ref.buffer_slot = iree_min(slot, 0xFFFFFFu);
  return ref;
}

static inline iree_hal_label_color_t iree_hal_label_color_unspecified(void) {
  iree_hal_label_color_t transparent = {0, 0, 0, 0};
  return transparent;
}

static inline iree_hal_semaphore_list_t iree_hal_semaphore_list_empty(void) {
  iree_hal_semaphore_list_t none = {0, NULL, NULL};
  return none;
}

static inline iree_hal_buffer_binding_table_t
iree_hal_buffer_binding_table_empty(void) {
  iree_hal_buffer_binding_table_t none = {0, NULL};
  return none;
}

static inline bool iree_hal_buffer_binding_table_is_empty(
    iree_hal_buffer_binding_table_t table) {
  return table.count == 0;
}

// Turns a reference to a slot into one to that slot's buffer. A reference that
// already has a buffer is kept, and an empty table gives an all-zero one.
static inline iree_status_t iree_hal_buffer_binding_table_resolve_ref(
    iree_hal_buffer_binding_table_t table, iree_hal_buffer_ref_t ref,
    iree_hal_buffer_ref_t* out_ref) {
  *out_ref = ref.buffer ? ref : iree_hal_make_buffer_ref(NULL, 0, 0);
  if (ref.buffer || table.count == 0) return iree_ok_status();
  iree_host_size_t slot = ref.buffer_slot;
  if (slot >= table.count) {
    return iree_make_status(IREE_STATUS_OUT_OF_RANGE,
                            "slot %zu is past a binding table of %zu entries",
                            slot, table.count);
  }
  iree_hal_buffer_binding_t entry = table.bindings[slot];
  out_ref->ordinal = ref.ordinal;
  out_ref->buffer = entry.buffer;
  return iree_hal_buffer_calculate_range(entry.offset, entry.length, ref.offset,
                                         ref.length, &out_ref->offset,
                                         &out_ref->length);
}

#endif  // HALYARD_IREE_HAL_DETAIL_COMMANDS_H_
