# Each test_<name>.py tests the command from outside.

find_program(HALYARD_SPIRV_DIS spirv-dis)
find_program(HALYARD_CLSPV clspv)
if(NOT HALYARD_SPIRV_DIS)
  halyard_add_missing_tool_test(spirv-dis command)
endif()

set(clspv "$ENV{HALYARD_CLSPV}")
if(clspv STREQUAL "")
  set(clspv "${HALYARD_CLSPV}")
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "^test_(.+)\\.py$" "command.\\1" name "${script}")
  halyard_add_test(NAME ${name} COMMAND "${Python3_EXECUTABLE}" -B command/${script} -v
    ENVIRONMENT "HALYARD_COMMAND=${HALYARD_COMMAND}" "HALYARD_CLSPV=${clspv}")
endforeach()
