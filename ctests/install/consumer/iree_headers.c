// Hosts include IREE's headers by their own names, in any order.

#include "iree/io/stream.h"
_Static_assert(sizeof(iree_io_stream_t) > 0, "iree/io forwards");

#include "iree/hal/buffer.h"
_Static_assert(sizeof(iree_hal_buffer_t) > 0, "iree/hal forwards");

#include "experimental/webgpu/registration/driver_module.h"
_Static_assert(sizeof(iree_hal_webgpu_entry_point_t) > 0, "webgpu forwards");
