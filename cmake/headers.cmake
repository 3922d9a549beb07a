# IREE has a header for each object and hosts include them by name. Halyard has three, so each of
# IREE's names is a line that forwards to one of those.

set(HALYARD_FORWARDING_DIR "${PROJECT_BINARY_DIR}/include")

function(halyard_forward_headers destination folder)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${HALYARD_FORWARDING_DIR}/${folder}/${name}.h"
      CONTENT "#include \"${destination}\"\n")
  endforeach()
endfunction()

halyard_forward_headers(iree/base/api.h iree/base
  alignment allocator assert attributes bitfield config internal/atomics internal/atomics_clang loop
  loop_inline status string_builder string_view target_platform time tracing wait_source)
halyard_forward_headers(iree/base/api.h iree/io file_handle stream)
halyard_forward_headers(iree/hal/api.h iree/hal
  allocator buffer buffer_transfer buffer_view buffer_view_util channel channel_provider
  command_buffer device driver driver_registry event executable executable_cache fence file
  pipeline_layout resource semaphore string_util)
halyard_forward_headers(halyard/halyard.h experimental/webgpu
  api executable pipeline_layout registration/driver_module)
