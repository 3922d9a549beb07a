set(abi_json "${CMAKE_CURRENT_SOURCE_DIR}/abi.json")
set(exports "${PROJECT_SOURCE_DIR}/exports.txt")

add_custom_command(
  OUTPUT layout_test.c
  COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/generate.py"
          "${abi_json}" layout_test.c
  DEPENDS generate.py "${abi_json}"
  VERBATIM)
halyard_add_program(abi_layout_test "${CMAKE_CURRENT_BINARY_DIR}/layout_test.c")
halyard_add_program(abi_headers_test headers_test.cc)

foreach(name IN ITEMS layout headers)
  # Hosts that build with -std=c11 or -std=c++17 see fewer of libc's names.
  set_target_properties(abi_${name}_test PROPERTIES C_EXTENSIONS OFF CXX_EXTENSIONS OFF)
  target_include_directories(abi_${name}_test PRIVATE ..)
  halyard_add_test(NAME abi.${name} LABELS anywhere COMMAND abi_${name}_test)
endforeach()

if(NOT HALYARD_NATIVE_LINUX)
  return()
endif()

# -B keeps Python from writing bytecode into the source tree.
halyard_add_test(NAME abi.exports
  COMMAND "${Python3_EXECUTABLE}" -B abi/check_exports.py
          $<TARGET_FILE:halyard::halyard> "${exports}" "${abi_json}")

list(TRANSFORM HALYARD_TEST_PROGRAMS REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE programs)
halyard_add_test(NAME abi.every_export_is_imported_by_a_test
  COMMAND "${Python3_EXECUTABLE}" -B abi/check_imported.py "${exports}" ${programs})
