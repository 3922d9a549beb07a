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

# A user's machine has none of the tools that only tests need, or just some.
function(halyard_add_bare_test name)
  list(TRANSFORM ARGN REPLACE ".+" "-DHALYARD_\\0=OFF" OUTPUT_VARIABLE hidden)
  halyard_add_test(NAME install.configures_${name} ENVIRONMENT HALYARD_CLSPV= HALYARD_DAWN_PYTHON=
    COMMAND "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${CMAKE_CURRENT_BINARY_DIR}/${name}"
            "-DHALYARD_CARGO=${HALYARD_CARGO}" ${hidden})
endfunction()
set(tools CLANG CLSPV SPIRV_AS SPIRV_DIS SPIRV_OPT VALGRIND)
halyard_add_bare_test(without_test_tools GLSLANG ${tools})
halyard_add_bare_test(with_only_glslang ${tools})

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND PROJECT_IS_TOP_LEVEL)
  foreach(origin install pkg-config tarball fetch)
    halyard_add_test(NAME install.examples_through_${origin} COMMAND "${CMAKE_COMMAND}" -DORIGIN=${origin}
      "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DCARGO=${HALYARD_CARGO}"
      "-DCARGO_TARGET_DIR=${HALYARD_CARGO_TARGET_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/build_examples.cmake")
  endforeach()
  # Both run cargo, and the other tests must not see its files change.
  set_tests_properties(install.examples_through_tarball install.examples_through_fetch PROPERTIES RUN_SERIAL ON TIMEOUT 1800)
endif()
