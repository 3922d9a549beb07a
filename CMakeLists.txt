cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(halyard VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Runs GPU compute kernels and models behind IREE's C HAL API")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml exports.txt)

option(HALYARD_BUILD_COMMAND "Build the halyard command" ON)
option(HALYARD_WEBGPU "Compile in wgpu-core, which the webgpu back end needs unless the host gives it a device" ON)
set(HALYARD_CARGO_FEATURES "" CACHE STRING "More of the crate's features")
# The tests use the whole library, and extensions of GCC and Clang.
include(CMakeDependentOption)
cmake_dependent_option(HALYARD_BUILD_TESTS "Build Halyard's tests" ${PROJECT_IS_TOP_LEVEL}
  "HALYARD_BUILD_COMMAND;HALYARD_WEBGPU;NOT MSVC" OFF)
option(HALYARD_BUILD_EXAMPLES "Build Halyard's examples" ${PROJECT_IS_TOP_LEVEL})
option(HALYARD_INSTALL "Generate Halyard's install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Applies to C only; Rust is always optimised" FORCE)
  endif()
  # With Visual Studio, `cmake --build` and `cmake --install` would otherwise choose different configurations.
  if(CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_CONFIGURATION_TYPES Release)
  endif()
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, under the prefix")
  if(WIN32)
    # Windows has no run path: a program finds a DLL beside itself.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  endif()
endif()
include(GNUInstallDirs)

include(cmake/target.cmake)
include(cmake/cargo.cmake)
include(cmake/headers.cmake)
include(cmake/libraries.cmake)
if(HALYARD_INSTALL)
  include(cmake/install.cmake)
endif()

# Builds one of the project's own C or C++ programs against the shared library.
function(halyard_add_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE halyard::halyard)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 CXX_STANDARD 17)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Werror)
    target_link_libraries(${target} PRIVATE m)
  endif()
  if(MINGW)
    # Then it runs without MinGW's own DLLs.
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()

if(HALYARD_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HALYARD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(ctests)
endif()
