# `halyard devices` says which back end is in use.

halyard_add_test(NAME portable.devices_names_it COMMAND "${HALYARD_COMMAND}" devices ENVIRONMENT HALYARD_PORTABLE=1)
set_tests_properties(portable.devices_names_it PROPERTIES PASS_REGULAR_EXPRESSION "back end: portable, on ")
