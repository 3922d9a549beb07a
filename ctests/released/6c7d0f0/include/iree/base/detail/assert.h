// Assertions for a host's own code. The library uses none of them.

#ifndef HALYARD_IREE_BASE_DETAIL_ASSERT_H_
#define HALYARD_IREE_BASE_DETAIL_ASSERT_H_

#include <assert.h>
#include <stdlib.h>

#include "iree/base/detail/attributes.h"

IREE_ATTRIBUTE_NORETURN static inline void iree_abort(void) { abort(); }

// Arguments after the condition are notes for the reader and are dropped. With
// NDEBUG the condition is not evaluated, but its variables still count as used.
#ifdef NDEBUG
#define IREE_ASSERT(condition, ...) ((void)(0 && (condition)))
#define IREE_DETAIL_ASSERT_THAT(left, relation, right) \
  ((void)(0 && ((void)(left), (void)(right), 1)))
#else
#define IREE_ASSERT(condition, ...) assert(condition)
#define IREE_DETAIL_ASSERT_THAT(left, relation, right) \
  assert((left)relation(right))
#endif

#define IREE_ASSERT_ARGUMENT(argument) IREE_ASSERT(argument)
#define IREE_ASSERT_TRUE(condition, ...) IREE_ASSERT(condition)
#define IREE_ASSERT_FALSE(condition, ...) IREE_ASSERT(!(condition))
#define IREE_ASSERT_UNREACHABLE(...) IREE_ASSERT(0)
#define IREE_ASSERT_EQ(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, ==, b)
#define IREE_ASSERT_NE(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, !=, b)
#define IREE_ASSERT_LT(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, <, b)
#define IREE_ASSERT_LE(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, <=, b)
#define IREE_ASSERT_GT(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, >, b)
#define IREE_ASSERT_GE(a, b, ...) IREE_DETAIL_ASSERT_THAT(a, >=, b)

#endif  // HALYARD_IREE_BASE_DETAIL_ASSERT_H_
