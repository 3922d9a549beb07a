# The benchmark, built as a user would build it: against an install that has since been moved.

if(NOT HALYARD_INSTALL)
  return()
endif()

set(scratch "${CMAKE_CURRENT_BINARY_DIR}/scratch")
halyard_add_test(NAME install.builds_the_benchmark COMMAND "${CMAKE_COMMAND}"
  "-DBUILD=${PROJECT_BINARY_DIR}" "-DCONFIG=$<CONFIG>" "-DSCRATCH=${scratch}"
  "-DCOMPILER=${CMAKE_C_COMPILER}" -P "${CMAKE_CURRENT_SOURCE_DIR}/build_consumer.cmake")
set_tests_properties(install.builds_the_benchmark PROPERTIES FIXTURES_SETUP consumer)

function(halyard_add_benchmark_test program format kernel)
  set(name install.${program}_runs_${kernel})
  halyard_add_test(NAME ${name}
    COMMAND "${scratch}/bin/${program}" ${format} "${PROJECT_SOURCE_DIR}/benches/step.${kernel}" 1)
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED consumer)
endfunction()
halyard_add_benchmark_test(shared vulkan-spirv-fb spve)
halyard_add_benchmark_test(shared webgpu-wgsl-fb wgslfb)
halyard_add_benchmark_test(static vulkan-spirv-fb spve)
if(UNIX)
  halyard_add_benchmark_test(pkg_config webgpu-wgsl-fb wgslfb)
endif()

halyard_add_test(NAME install.command_runs_a_case
  COMMAND "${scratch}/moved/${CMAKE_INSTALL_BINDIR}/halyard" run corpus/iree/elementwise-2024/case.json)
set_tests_properties(install.command_runs_a_case PROPERTIES FIXTURES_REQUIRED consumer)
