# Every <area>/<name>_test.c is a program and a test. An area that needs more has its own
# CMakeLists.txt, with the functions of cmake/testing.cmake.

include("${PROJECT_SOURCE_DIR}/cmake/testing.cmake")
find_package(Threads REQUIRED)
find_package(Python3 COMPONENTS Interpreter)
find_program(HALYARD_GLSLANG glslangValidator)

if(NOT HALYARD_GLSLANG OR NOT Python3_Interpreter_FOUND)
  halyard_add_missing_tool_test("glslangValidator and python3" C)
  return()
endif()

# data/<name>.comp becomes the array <name>_spv in shaders/<name>.h, so that test programs need no
# file from the build folder.
file(GLOB shaders CONFIGURE_DEPENDS data/*.comp)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/shaders")
set(shader_headers "")
foreach(shader IN LISTS shaders)
  get_filename_component(name "${shader}" NAME_WE)
  set(header "${CMAKE_CURRENT_BINARY_DIR}/shaders/${name}.h")
  add_custom_command(OUTPUT "${header}" DEPENDS "${shader}" VERBATIM
    COMMAND "${HALYARD_GLSLANG}" --quiet --target-env vulkan1.1 --vn ${name}_spv -o "${header}" "${shader}")
  list(APPEND shader_headers "${header}")
endforeach()
add_custom_target(halyard_test_shaders DEPENDS ${shader_headers})

# The programs' target names, for the areas below.
set(HALYARD_TEST_PROGRAMS "")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.c)
find_package(Vulkan QUIET)
if(NOT Vulkan_FOUND)
  list(FILTER sources EXCLUDE REGEX "^vulkan/")
endif()
if(NOT EXISTS "$ENV{HALYARD_WGPU_NATIVE}/webgpu.h")
  list(REMOVE_ITEM sources webgpu/host_test.c)
endif()
# These fork, run compilers, or load other Linux libraries.
set(for_linux "^(cache/|vulkan/|webgpu/host|device/no_device|kernel/source|opencl/(source|tool))")
if(NOT HALYARD_NATIVE_LINUX)
  list(FILTER sources EXCLUDE REGEX "${for_linux}")
endif()
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^(.+)/(.+)_test\\.c$" "\\1.\\2" name "${source}")
  string(REPLACE "." "_" program "${name}_test")
  halyard_add_test_program(${program} "${source}")
  set(labels anywhere)
  if(source MATCHES "${for_linux}")
    set(labels "")
  endif()
  list(APPEND HALYARD_TEST_PROGRAMS ${program})
  if(source MATCHES "^(device|kernel|model|opencl|portable|faults)/")
    halyard_add_device_test(NAME ${name} LABELS ${labels} COMMAND ${program})
  elseif(source MATCHES "^cache/")
    # Only the Vulkan back end keeps its pipelines.
    halyard_add_test(NAME ${name} COMMAND ${program} ENVIRONMENT HALYARD_PORTABLE=0)
  elseif(NOT source MATCHES "^vulkan/") # That area adds its own.
    halyard_add_test(NAME ${name} LABELS ${labels} COMMAND ${program})
  endif()
endforeach()

if(TARGET iree_kernel)
  halyard_add_device_test(NAME example.iree_kernel LABELS anywhere
    COMMAND iree_kernel corpus/iree/matmul-2024/executable.fb)
  halyard_add_test(NAME example.model LABELS anywhere COMMAND model ../examples/model/model.vmfb)
  set_tests_properties(example.model PROPERTIES PASS_REGULAR_EXPRESSION "rising 0.94, falling 0.02, level 0.05")
endif()

# The loader ignores a layer that it cannot find, and then every test would look clean.
if(HALYARD_TEST_VALIDATION)
  set(settings "${CMAKE_CURRENT_BINARY_DIR}/layer/verbose/vk_layer_settings.txt")
  halyard_write_layer_settings("${settings}" error,warn,perf,info)
  halyard_add_test(NAME layer.is_active_with_synchronisation_checks
    COMMAND "${HALYARD_COMMAND}" devices ENVIRONMENT "VK_LAYER_SETTINGS_PATH=${settings}")
  set_tests_properties(layer.is_active_with_synchronisation_checks PROPERTIES
    PASS_REGULAR_EXPRESSION "Current (Validation )?Enable[sd]:.*(SYNCHRONIZATION|Synchronization)")
endif()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/CMakeLists.txt$" "")
if(NOT HALYARD_NATIVE_LINUX)
  set(areas abi corpus cpp kernel opencl)
endif()
foreach(area IN LISTS areas)
  add_subdirectory(${area})
endforeach()
