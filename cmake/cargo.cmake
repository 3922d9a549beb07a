# The target halyard_cargo, which makes the files HALYARD_ARCHIVE and HALYARD_COMMAND.
#
# There is one cargo profile whatever the build type, and by default one target folder for all build
# folders, because the dependencies take minutes to compile.

find_program(HALYARD_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT HALYARD_CARGO)
  message(FATAL_ERROR "Halyard needs Rust's cargo: install it with rustup, or set HALYARD_CARGO")
endif()

if(NOT "$ENV{CARGO_TARGET_DIR}" STREQUAL "")
  get_filename_component(target_dir "$ENV{CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")
elseif(PROJECT_IS_TOP_LEVEL)
  set(target_dir "${PROJECT_SOURCE_DIR}/target")
else()
  set(target_dir "${PROJECT_BINARY_DIR}/target")
endif()
set(HALYARD_CARGO_TARGET_DIR "${target_dir}" CACHE PATH "Cargo's target folder")

if(MSVC)
  set(cargo_archive halyard.lib)
  # halyard.lib is the DLL's import library.
  set(HALYARD_ARCHIVE_NAME halyard_static.lib)
else()
  set(cargo_archive libhalyard.a)
  set(HALYARD_ARCHIVE_NAME libhalyard.a)
endif()
set(HALYARD_ARCHIVE "${PROJECT_BINARY_DIR}/${HALYARD_ARCHIVE_NAME}")
set(HALYARD_COMMAND "${PROJECT_BINARY_DIR}/bin/halyard${CMAKE_EXECUTABLE_SUFFIX}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

set(cargo_options "")
set(features spirv-tools variadic ${HALYARD_CARGO_FEATURES})
if(HALYARD_WEBGPU)
  list(APPEND features webgpu)
endif()

# The results are copied because another checkout may share the target folder.
set(release "${HALYARD_CARGO_TARGET_DIR}/${HALYARD_CARGO_TARGET}/release")
set(copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${release}/${cargo_archive}" "${HALYARD_ARCHIVE}")
if(HALYARD_BUILD_COMMAND)
  list(APPEND features command)
  list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${release}/halyard${CMAKE_EXECUTABLE_SUFFIX}" "${HALYARD_COMMAND}")
endif()

# Cargo keeps a build for each list of features, and `default` counts as one.
if(NOT HALYARD_WEBGPU OR NOT HALYARD_BUILD_COMMAND)
  set(cargo_options --no-default-features)
endif()
list(JOIN features "," features)
list(APPEND cargo_options --features "${features}")
if(HALYARD_CARGO_TARGET)
  list(APPEND cargo_options --target "${HALYARD_CARGO_TARGET}")
endif()

# Cargo knows what is stale, so it always runs; without MAKEFLAGS, which names a job server that make
# does not pass on.
add_custom_target(halyard_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS ${HALYARD_CARGO_ENVIRONMENT}
    "${HALYARD_CARGO}" build --release --locked --target-dir "${HALYARD_CARGO_TARGET_DIR}" ${cargo_options}
  ${copies}
  BYPRODUCTS "${HALYARD_ARCHIVE}" "${HALYARD_COMMAND}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building Halyard with cargo"
  USES_TERMINAL VERBATIM)
