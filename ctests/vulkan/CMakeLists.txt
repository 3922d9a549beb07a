# These programs are hosts, with a Vulkan device of their own.

if(NOT Vulkan_FOUND)
  halyard_add_missing_tool_test("Vulkan's headers" vulkan)
  return()
endif()

# With its synchronisation checks, the layer of version 1.3.239 blocks itself when one thread signals
# a semaphore from the host while another waits. It keeps all its other checks.
file(STRINGS "${HALYARD_LAYER_SETTINGS}" settings)
list(FILTER settings EXCLUDE REGEX SYNCHRONIZATION)
list(JOIN settings "\n" settings)
file(CONFIGURE OUTPUT vk_layer_settings.txt CONTENT "${settings}\n")
set(semaphore_environment "VK_LAYER_SETTINGS_PATH=${CMAKE_CURRENT_BINARY_DIR}/vk_layer_settings.txt")

foreach(name IN ITEMS device memory semaphore)
  target_link_libraries(vulkan_${name}_test PRIVATE Vulkan::Vulkan)
  halyard_add_test(NAME vulkan.${name} COMMAND vulkan_${name}_test ENVIRONMENT ${${name}_environment})
  halyard_add_test(NAME vulkan.${name}.forced COMMAND vulkan_${name}_test
    ENVIRONMENT ${${name}_environment} HALYARD_FORCE=staging,queues,descriptor-sets)
endforeach()

if(TARGET host_vulkan)
  halyard_add_test(NAME example.host_vulkan COMMAND host_vulkan ../examples/model/model.vmfb)
  set_tests_properties(example.host_vulkan PROPERTIES PASS_REGULAR_EXPRESSION "rising 0.94, falling 0.02, level 0.05")
endif()
