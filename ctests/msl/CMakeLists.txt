# The generated MSL is compiled as C++ against standin/, and run on the CPU.

find_program(HALYARD_CLANG clang++)
if(NOT HALYARD_CLANG)
  halyard_add_missing_tool_test(clang++ msl)
  return()
endif()

foreach(name IN ITEMS corpus effects)
  halyard_add_test(NAME msl.runs_${name}
    COMMAND "${Python3_EXECUTABLE}" -B -m unittest discover -s msl -p test_${name}.py
    ENVIRONMENT "HALYARD_CLANG=${HALYARD_CLANG}" "HALYARD_LIBRARY=$<TARGET_FILE:halyard::halyard>"
                "HALYARD_COMMAND=${HALYARD_COMMAND}")
endforeach()

halyard_add_test(NAME msl.metal_header
  COMMAND "${HALYARD_CLANG}" -x objective-c -fsyntax-only -Wall -Wextra -Werror
          -I msl/standin -I "${PROJECT_SOURCE_DIR}/include" msl/metal_header.m)
