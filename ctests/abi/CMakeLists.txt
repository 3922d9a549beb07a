set(abi_json "${CMAKE_CURRENT_SOURCE_DIR}/abi.json")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/../../exports.txt")

add_custom_command(
  OUTPUT layout_test.c
  COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/generate.py"
          "${abi_json}" layout_test.c
  DEPENDS generate.py "${abi_json}"
  VERBATIM)
add_executable(abi_layout_test "${CMAKE_CURRENT_BINARY_DIR}/layout_test.c")
add_executable(abi_headers_test headers_test.cc)

foreach(program IN ITEMS abi_layout_test abi_headers_test)
  set_target_properties(${program} PROPERTIES
    C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Werror)
  target_include_directories(${program} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/..")
  target_link_libraries(${program} PRIVATE halyard::halyard)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

# -B keeps Python from writing bytecode into the source tree.
add_test(NAME abi_exports
  COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_exports.py"
          $<TARGET_FILE:halyard::halyard> "${exports}" "${abi_json}")

set(test_files)
foreach(program IN LISTS HALYARD_TEST_PROGRAMS)
  list(APPEND test_files $<TARGET_FILE:${program}>)
endforeach()
add_test(NAME abi_every_export_is_called
  COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_called.py"
          "${exports}" ${test_files})
