// Reference counting for any HAL object that starts with an
// iree_hal_resource_t. Hosts that implement a vtable build their objects on it.

#ifndef HALYARD_IREE_HAL_DETAIL_RESOURCE_H_
#define HALYARD_IREE_HAL_DETAIL_RESOURCE_H_

#define IREE_HAL_ASSERT_VTABLE_LAYOUT(vtable_type)   \
  static_assert(offsetof(vtable_type, destroy) == 0, \
                #vtable_type " must start with destroy");

#define IREE_HAL_ASSERT_TYPE(resource, vtable) \
  IREE_ASSERT(iree_hal_resource_is(resource, vtable))

// Gives the caller the only reference. `vtable` must outlive the object.
static inline void iree_hal_resource_initialize(
    const void* vtable, iree_hal_resource_t* out_resource) {
  memset(out_resource, 0, sizeof(*out_resource));
  out_resource->ref_count = 1;
  out_resource->vtable = vtable;
}

// Adds a reference. NULL is ignored.
static inline void iree_hal_resource_retain(const void* object) {
  if (!object) return;
  iree_atomic_ref_count_inc(&((iree_hal_resource_t*)object)->ref_count);
}

// Drops a reference, and with the last one calls the vtable's first function.
// NULL is ignored.
static inline void iree_hal_resource_release(const void* object) {
  if (!object) return;
  iree_hal_resource_t* resource = (iree_hal_resource_t*)object;
  if (iree_atomic_ref_count_dec(&resource->ref_count) != 1) return;
  ((const iree_hal_resource_vtable_t*)resource->vtable)->destroy(resource);
}

// False for NULL.
static inline bool iree_hal_resource_is(const void* object,
                                        const void* vtable) {
  return object && ((const iree_hal_resource_t*)object)->vtable == vtable;
}

#endif  // HALYARD_IREE_HAL_DETAIL_RESOURCE_H_
