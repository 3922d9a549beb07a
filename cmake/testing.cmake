# Functions for ctests/CMakeLists.txt and for each area's own.

option(HALYARD_TEST_VALIDATION "Run tests under the Vulkan validation layer" ON)

# Many tests rely on Linux, or run this machine's tools on the library. The rest have the label `anywhere`.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  set(HALYARD_NATIVE_LINUX ON)
endif()

# Builds a program that may use ctests/support and the shaders of ctests/data.
function(halyard_add_test_program target)
  halyard_add_program(${target} ${ARGN})
  add_dependencies(${target} halyard_test_shaders)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/ctests" "${PROJECT_BINARY_DIR}/ctests")
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# The layer's settings. `levels` are the kinds of message that it prints. Layers of 1.3 need `enables`, and the filter hides
# a later layer's warning that it is deprecated. Later layers look at what kernels access only if asked.
function(halyard_write_layer_settings path levels)
  file(CONFIGURE OUTPUT "${path}" CONTENT [[
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.message_id_filter = VALIDATION-SETTINGS
khronos_validation.syncval_shader_accesses_heuristic = true
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = stdout
khronos_validation.report_flags = @levels@
]])
endfunction()
set(HALYARD_LAYER_SETTINGS "${PROJECT_BINARY_DIR}/ctests/layer/vk_layer_settings.txt")
halyard_write_layer_settings("${HALYARD_LAYER_SETTINGS}" error,warn,perf)

# halyard_add_test(NAME <name> [LABELS <label>...] COMMAND <command>... [ENVIRONMENT <NAME=value>...])
#
# The test runs in ctests/ with no disk cache, and fails on any message from the validation layer.
function(halyard_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "COMMAND;ENVIRONMENT;LABELS")
  list(PREPEND arg_ENVIRONMENT HALYARD_CACHE_DIR=)
  if(HALYARD_TEST_VALIDATION)
    list(PREPEND arg_ENVIRONMENT
      VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "VK_LAYER_SETTINGS_PATH=${HALYARD_LAYER_SETTINGS}")
  endif()
  list(GET arg_COMMAND 0 program)
  if(program STREQUAL HALYARD_COMMAND)
    list(PREPEND arg_COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR})
  endif()
  add_test(NAME ${arg_NAME} COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/ctests")
  set_tests_properties(${arg_NAME} PROPERTIES
    ENVIRONMENT "${arg_ENVIRONMENT}"
    LABELS "${arg_LABELS}"
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance Warning)|VUID-|SYNC-HAZARD"
    TIMEOUT 600)
endfunction()

# As halyard_add_test, and once more as each of <name>.forced, on the paths that other hardware takes, <name>.portable
# and <name>.webgpu. Only the first has the labels.
function(halyard_add_device_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "COMMAND;ENVIRONMENT;LABELS")
  halyard_add_test(NAME ${arg_NAME} LABELS ${arg_LABELS} COMMAND ${arg_COMMAND} ENVIRONMENT ${arg_ENVIRONMENT})
  halyard_add_test(NAME ${arg_NAME}.forced COMMAND ${arg_COMMAND} ENVIRONMENT ${arg_ENVIRONMENT}
    HALYARD_FORCE=staging,queues,kernels,descriptor-sets,uniform-constants,no-read-only-hints)
  halyard_add_test(NAME ${arg_NAME}.portable COMMAND ${arg_COMMAND} ENVIRONMENT ${arg_ENVIRONMENT}
    HALYARD_PORTABLE=1)
  halyard_add_test(NAME ${arg_NAME}.webgpu COMMAND ${arg_COMMAND} ENVIRONMENT ${arg_ENVIRONMENT}
    HALYARD_BACKEND=webgpu)
endfunction()

# Sets `variable` to a COMMAND that runs a case file. The other arguments are run_case.cmake's.
function(halyard_case_command variable case)
  set(${variable} "${CMAKE_COMMAND}" "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" "-DHALYARD=${HALYARD_COMMAND}"
    "-DCASE=${case}" ${ARGN} -P "${PROJECT_SOURCE_DIR}/cmake/run_case.cmake" PARENT_SCOPE)
endfunction()

# A tool that only tests need does not stop the library's build; its absence is a test that fails.
function(halyard_add_missing_tool_test tool area)
  set(text "The ${area} tests need ${tool}, which was not found; scripts/test installs it")
  message(STATUS "${text}")
  add_test(NAME ${area}.needs_tools COMMAND "${CMAKE_COMMAND}" -E echo "${text}")
  set_tests_properties(${area}.needs_tools PROPERTIES WILL_FAIL ON)
endfunction()
