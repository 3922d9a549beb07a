# cmake -DHALYARD=<command> -DCASE=<case.json> [-DMUST_REFUSE=<regex> | -DMAY_REFUSE=<regex>] -P run_case.cmake
#
# A refusal is exit status 2 with a message that matches. Results that differ always fail.
# -DPORTABLE_REFUSES=<regex> is MUST_REFUSE for the portable and webgpu back ends alone.

if(PORTABLE_REFUSES AND ("$ENV{HALYARD_PORTABLE}" OR "$ENV{HALYARD_BACKEND}" STREQUAL "webgpu"))
  set(MUST_REFUSE "${PORTABLE_REFUSES}")
endif()

execute_process(COMMAND "${HALYARD}" run "${CASE}"
  RESULT_VARIABLE status ERROR_VARIABLE errors ECHO_ERROR_VARIABLE)

set(refusal "${MUST_REFUSE}${MAY_REFUSE}")
if(status STREQUAL "2" AND NOT refusal STREQUAL "")
  if(NOT errors MATCHES "${refusal}")
    message(FATAL_ERROR "The refusal does not match `${refusal}`")
  endif()
elseif(DEFINED MUST_REFUSE)
  message(FATAL_ERROR "The case must be refused, but the exit status is ${status}")
elseif(NOT status STREQUAL "0")
  message(FATAL_ERROR "The exit status is ${status}")
endif()
