// Compiles translated MSL on a host's MTLDevice. Only Apple targets have this
// function.

#ifndef HALYARD_HALYARD_METAL_H_
#define HALYARD_HALYARD_METAL_H_

#ifndef __OBJC__
#error "This header is for Objective-C and Objective-C++"
#endif

#import <Metal/Metal.h>

#include "halyard/halyard.h"

#ifdef __cplusplus
extern "C" {
#endif

// Compiles a translation with its own math mode, language version and
// invariance. The function is labelled `label::entry_point`; `label` may be
// NULL. If Metal refuses the code, the status has its compiler's message.
// Ownership: borrows its arguments. `*out_function` must be nil, and gets a
// reference that ARC takes over, or that the caller releases without ARC.
// Threads: any.
iree_status_t halyard_metal_function_create(
    id<MTLDevice> device, const halyard_msl_t* msl, const char* label,
    id<MTLFunction> __strong* out_function);

#ifdef __cplusplus
}
#endif

#endif
