// The constants, macros and inline functions of iree/hal/api.h. Unless its
// comment says otherwise, each only borrows its arguments and may be used on
// any thread.

#ifndef HALYARD_IREE_HAL_DETAIL_INLINE_H_
#define HALYARD_IREE_HAL_DETAIL_INLINE_H_

// As a length: everything from the offset to the end of the buffer.
#define IREE_WHOLE_BUFFER ((iree_device_size_t)IREE_DEVICE_SIZE_MAX)
#define IREE_HAL_QUEUE_AFFINITY_ANY ((iree_hal_queue_affinity_t)UINT64_MAX)
#define IREE_HAL_DEVICE_ID_DEFAULT 0ull
#define IREE_HAL_COMMAND_BUFFER_MAX_UPDATE_SIZE ((iree_device_size_t)65536)
#define IREE_HAL_SEMAPHORE_MAX_VALUE 0x7FFFFFFEull
#define IREE_HAL_SEMAPHORE_FAILURE_VALUE 0x7FFFFFFFull
#define IREE_HAL_CHANNEL_COUNT_DEFAULT (-1)
#define IREE_HAL_CHANNEL_NO_COLOR (-1)
#define IREE_HAL_CHANNEL_RANK_DEFAULT (-1)
#define PRIdim PRIdsz

#include "iree/hal/detail/buffers.h"
#include "iree/hal/detail/commands.h"
#include "iree/hal/detail/element_types.h"
#include "iree/hal/detail/resource.h"

#endif  // HALYARD_IREE_HAL_DETAIL_INLINE_H_
