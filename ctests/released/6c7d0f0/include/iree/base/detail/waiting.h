// Constructors of wait primitives, wait sources and loops.

#ifndef HALYARD_IREE_BASE_DETAIL_WAITING_H_
#define HALYARD_IREE_BASE_DETAIL_WAITING_H_

static inline iree_wait_primitive_t iree_make_wait_primitive(
    iree_wait_primitive_type_t type, iree_wait_primitive_value_t value) {
  iree_wait_primitive_t primitive = {type, value};
  return primitive;
}

// A primitive whose wait is already over.
static inline iree_wait_primitive_t iree_wait_primitive_immediate(void) {
  iree_wait_primitive_t primitive = {IREE_WAIT_PRIMITIVE_TYPE_NONE, {0}};
  return primitive;
}

static inline bool iree_wait_primitive_is_immediate(
    iree_wait_primitive_t primitive) {
  return primitive.type == IREE_WAIT_PRIMITIVE_TYPE_NONE;
}

// A source whose wait is already over.
static inline iree_wait_source_t iree_wait_source_immediate(void) {
  iree_wait_source_t source;
  memset(&source, 0, sizeof(source));
  return source;
}

static inline bool iree_wait_source_is_immediate(iree_wait_source_t source) {
  return !source.ctl;
}

// A source whose wait is over at `deadline_ns`.
static inline iree_wait_source_t iree_wait_source_delay(
    iree_time_t deadline_ns) {
  iree_wait_source_t source = iree_wait_source_immediate();
  source.data = (uint64_t)deadline_ns;
  source.ctl = iree_wait_source_delay_ctl;
  return source;
}

static inline bool iree_wait_source_is_delay(iree_wait_source_t source) {
  return source.ctl == iree_wait_source_delay_ctl;
}

// A loop that refuses all work.
static inline iree_loop_t iree_loop_null(void) {
  iree_loop_t loop = {NULL, NULL};
  return loop;
}

// A loop that runs work on the calling thread before the call returns. The
// caller owns the failure, if any, that it leaves in `out_status`. One thread
// at a time may use the loop.
static inline iree_loop_t iree_loop_inline(iree_status_t* out_status) {
  iree_loop_t loop = {out_status, iree_loop_inline_ctl};
  return loop;
}

// As iree_loop_inline, with the queue and the failure kept in `storage`, which
// must outlive the loop.
static inline iree_loop_t iree_loop_inline_initialize(
    iree_loop_inline_storage_t* storage) {
  memset(storage, 0, sizeof(*storage));
  iree_loop_t loop = {storage, iree_loop_inline_using_storage_ctl};
  return loop;
}

// Frees the failure left in `storage`, which may be NULL.
static inline void iree_loop_inline_deinitialize(
    iree_loop_inline_storage_t* storage) {
  if (storage) storage->status = iree_status_ignore(storage->status);
}

#endif  // HALYARD_IREE_BASE_DETAIL_WAITING_H_
