# Each folder is a release, named by its commit, and never changes: its headers, programs written
# against them, and files that it wrote. tests/released/ does the same for the Rust API.

set(release "${CMAKE_CURRENT_SOURCE_DIR}/6c7d0f0")
set(stored "${release}/stored")

# They link today's library, and see none of today's headers.
foreach(name quickstart iree_kernel stored)
  add_executable(released_${name} "${release}/${name}.c")
  target_include_directories(released_${name} PRIVATE "${release}/include")
  target_link_libraries(released_${name} PRIVATE "$<TARGET_LINKER_FILE:halyard::halyard>")
  set_target_properties(released_${name} PROPERTIES BUILD_RPATH "$<TARGET_FILE_DIR:halyard::halyard>")
  add_dependencies(released_${name} halyard)
  if(NOT MSVC)
    target_compile_options(released_${name} PRIVATE -Wall -Wextra -Werror)
  endif()
endforeach()

add_library(released_declarations OBJECT "${release}/declarations.c")
target_link_libraries(released_declarations PRIVATE halyard::halyard)

halyard_add_test(NAME released.quickstart COMMAND released_quickstart)
set_tests_properties(released.quickstart PROPERTIES PASS_REGULAR_EXPRESSION "10 20 30 40")
halyard_add_device_test(NAME released.iree_kernel COMMAND released_iree_kernel "${stored}/matmul.fb")
halyard_add_test(NAME released.exports
  COMMAND "${CMAKE_COMMAND}" "-DRELEASED=${release}/exports.txt" "-DCURRENT=${PROJECT_SOURCE_DIR}/exports.txt"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")

# A run adds entries to its cache, so it gets a copy.
file(COPY "${stored}/cache" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}")
set(cache "${CMAKE_CURRENT_BINARY_DIR}/cache")
halyard_add_device_test(NAME released.stored
  COMMAND released_stored "${cache}" "${stored}/packed.fb" "${stored}/built.tvmbin")
foreach(case arguments bindings built)
  halyard_add_test(NAME released.case.${case} COMMAND "${HALYARD_COMMAND}" run "${stored}/${case}.json"
    ENVIRONMENT "HALYARD_CACHE_DIR=${cache}")
endforeach()
