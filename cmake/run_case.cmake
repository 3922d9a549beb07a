# cmake -DHALYARD=<command> -DCASE=<case.json> [-DMUST_REFUSE=<regex> | -DMAY_REFUSE=<regex>] -P run_case.cmake
#
# A refusal is exit status 2 with a message that matches. Results that differ always fail.
# -DPORTABLE_REFUSES=<regex> is MUST_REFUSE for the portable and webgpu back ends alone.
# With HALYARD_TEST_MAY_REFUSE in the environment, any case may be refused for what the device lacks.

if(PORTABLE_REFUSES AND ("$ENV{HALYARD_PORTABLE}" OR "$ENV{HALYARD_BACKEND}" STREQUAL "webgpu"))
  set(MUST_REFUSE "${PORTABLE_REFUSES}")
endif()

execute_process(COMMAND ${EMULATOR} "${HALYARD}" run "${CASE}"
  RESULT_VARIABLE status ERROR_VARIABLE errors ECHO_ERROR_VARIABLE)

set(refusal ${MUST_REFUSE} ${MAY_REFUSE})
if(DEFINED ENV{HALYARD_TEST_MAY_REFUSE})
  list(APPEND refusal ${PORTABLE_REFUSES} "the kernel needs|the device's limit is|the kernel cannot be compiled for")
endif()
list(JOIN refusal "|" refusal)
if(status STREQUAL "2" AND NOT refusal STREQUAL "")
  if(NOT errors MATCHES "${refusal}")
    message(FATAL_ERROR "The refusal does not match `${refusal}`")
  endif()
  message("case: refused")
elseif(DEFINED MUST_REFUSE)
  message(FATAL_ERROR "The case must be refused, but the exit status is ${status}")
elseif(NOT status STREQUAL "0")
  message(FATAL_ERROR "The exit status is ${status}")
else()
  message("case: right")
endif()
