# The queue under load. These need glibc.

halyard_add_program(queue_soak soak.c)
target_link_libraries(queue_soak PRIVATE Threads::Threads)
halyard_add_device_test(NAME queue.soak COMMAND queue_soak 1 30)
halyard_add_test(NAME queue.soak.window COMMAND queue_soak 2 30 ENVIRONMENT HALYARD_FORCE=window,queues)

# Without the validation layer, whose own records grow.
halyard_add_test_program(queue_pressure pressure.c)
foreach(backend vulkan portable webgpu)
  add_test(NAME queue.pressure.${backend} COMMAND queue_pressure WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/ctests")
  set_tests_properties(queue.pressure.${backend} PROPERTIES ENVIRONMENT HALYARD_BACKEND=${backend} TIMEOUT 600)
endforeach()
