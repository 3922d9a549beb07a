# Faults are injected by a stand-in for the Vulkan loader, which needs ELF's way of finding libraries.
find_library(HALYARD_VULKAN_LOADER libvulkan.so.1)
if(NOT HALYARD_VULKAN_LOADER)
  halyard_add_missing_tool_test(libvulkan.so.1 faults)
  return()
endif()

add_library(faulty_loader SHARED loader.c)
set_target_properties(faulty_loader PROPERTIES OUTPUT_NAME vulkan SOVERSION 1 C_STANDARD 11)
target_compile_definitions(faulty_loader PRIVATE "REAL_LOADER=\"${HALYARD_VULKAN_LOADER}\"")
target_compile_options(faulty_loader PRIVATE -Wall -Wextra -Werror)
target_link_libraries(faulty_loader PRIVATE ${CMAKE_DL_LIBS})

halyard_add_program(faults_sweep sweep.c)
target_include_directories(faults_sweep PRIVATE ..)
target_link_libraries(faults_sweep PRIVATE faulty_loader Threads::Threads)
# The jobs include device addresses, which the portable back end lacks.
halyard_add_test(NAME faults.sweep COMMAND faults_sweep ENVIRONMENT HALYARD_PORTABLE=0)
halyard_add_test(NAME faults.sweep.forced COMMAND faults_sweep
  ENVIRONMENT HALYARD_PORTABLE=0 HALYARD_FORCE=staging,queues,kernels,descriptor-sets,uniform-constants)
