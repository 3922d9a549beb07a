// The macros and inline functions of iree/base/api.h. Unless its comment says
// otherwise, each only borrows its arguments and may be used on any thread.

#ifndef HALYARD_IREE_BASE_DETAIL_INLINE_H_
#define HALYARD_IREE_BASE_DETAIL_INLINE_H_

#include "iree/base/detail/alignment.h"
#include "iree/base/detail/io.h"
#include "iree/base/detail/memory.h"
#include "iree/base/detail/status.h"
#include "iree/base/detail/strings.h"
#include "iree/base/detail/time.h"
#include "iree/base/detail/unaligned.h"
#include "iree/base/detail/waiting.h"

#endif  // HALYARD_IREE_BASE_DETAIL_INLINE_H_
