find_package(Vulkan QUIET)
find_program(HALYARD_GLSLANG glslangValidator)
if(Vulkan_FOUND AND HALYARD_GLSLANG)
  add_custom_command(OUTPUT samples.h DEPENDS samples.comp VERBATIM
    COMMAND "${HALYARD_GLSLANG}" --quiet --target-env vulkan1.1 --vn samples_spv -o samples.h
      "${CMAKE_CURRENT_SOURCE_DIR}/samples.comp")
  halyard_add_program(host_vulkan host_vulkan.c engine.c "${CMAKE_CURRENT_BINARY_DIR}/samples.h")
  target_include_directories(host_vulkan PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(host_vulkan PRIVATE Vulkan::Vulkan)
endif()
