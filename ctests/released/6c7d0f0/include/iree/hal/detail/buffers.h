// Inline functions of buffer parameters, transfers and allocator statistics.

#ifndef HALYARD_IREE_HAL_DETAIL_BUFFERS_H_
#define HALYARD_IREE_HAL_DETAIL_BUFFERS_H_

// Replaces a zero usage, access, type or queue affinity with its default.
static inline void iree_hal_buffer_params_canonicalize(
    iree_hal_buffer_params_t* params) {
  if (params->usage == 0) params->usage = IREE_HAL_BUFFER_USAGE_DEFAULT;
  if (params->access == 0) params->access = IREE_HAL_MEMORY_ACCESS_ALL;
  if (params->type == 0) params->type = IREE_HAL_MEMORY_TYPE_OPTIMAL;
  if (params->queue_affinity == 0) {
    params->queue_affinity = IREE_HAL_QUEUE_AFFINITY_ANY;
  }
}

// Adds `usage` to that of `params`, where zero stands for the default.
static inline iree_hal_buffer_params_t iree_hal_buffer_params_with_usage(
    iree_hal_buffer_params_t params, iree_hal_buffer_usage_t usage) {
  if (params.usage == 0) usage |= IREE_HAL_BUFFER_USAGE_DEFAULT;
  params.usage |= usage;
  return params;
}

static inline iree_hal_buffer_release_callback_t
iree_hal_buffer_release_callback_null(void) {
  iree_hal_buffer_release_callback_t none = {NULL, NULL};
  return none;
}

static inline iree_hal_transfer_buffer_t iree_hal_make_host_transfer_buffer(
    iree_byte_span_t bytes) {
  iree_hal_transfer_buffer_t end = {bytes, NULL};
  return end;
}

static inline iree_hal_transfer_buffer_t
iree_hal_make_host_transfer_buffer_span(void* data, iree_host_size_t length) {
  return iree_hal_make_host_transfer_buffer(iree_make_byte_span(data, length));
}

static inline iree_hal_transfer_buffer_t iree_hal_make_device_transfer_buffer(
    iree_hal_buffer_t* buffer) {
  iree_hal_transfer_buffer_t end = {{NULL, 0}, buffer};
  return end;
}

// Counts host-local memory as the host's and all other as the device's. One
// thread at a time may update `totals`.
static inline void iree_hal_allocator_statistics_record_alloc(
    iree_hal_allocator_statistics_t* totals, iree_hal_memory_type_t type,
    iree_device_size_t size) {
  bool host = iree_all_bits_set(type, IREE_HAL_MEMORY_TYPE_HOST_LOCAL);
  iree_device_size_t* allocated =
      host ? &totals->host_bytes_allocated : &totals->device_bytes_allocated;
  iree_device_size_t* peak =
      host ? &totals->host_bytes_peak : &totals->device_bytes_peak;
  *allocated += size;
  iree_device_size_t live = *allocated - (host ? totals->host_bytes_freed
                                               : totals->device_bytes_freed);
  if (live > *peak) *peak = live;
}

// One thread at a time may update `totals`.
static inline void iree_hal_allocator_statistics_record_free(
    iree_hal_allocator_statistics_t* totals, iree_hal_memory_type_t type,
    iree_device_size_t size) {
  bool host = iree_all_bits_set(type, IREE_HAL_MEMORY_TYPE_HOST_LOCAL);
  *(host ? &totals->host_bytes_freed : &totals->device_bytes_freed) += size;
}

#endif  // HALYARD_IREE_HAL_DETAIL_BUFFERS_H_
