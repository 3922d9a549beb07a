halyard_add_test(NAME webgpu.devices_names_it COMMAND "${HALYARD_COMMAND}" devices ENVIRONMENT HALYARD_BACKEND=webgpu)
set_tests_properties(webgpu.devices_names_it PROPERTIES PASS_REGULAR_EXPRESSION "back end: webgpu\n")

halyard_add_test(NAME webgpu.log_has_wgpus_lines COMMAND "${HALYARD_COMMAND}" devices
  ENVIRONMENT HALYARD_BACKEND=webgpu HALYARD_LOG=debug)
set_tests_properties(webgpu.log_has_wgpus_lines PROPERTIES PASS_REGULAR_EXPRESSION "halyard: debug: wgpu_hal")

if(NOT TARGET webgpu_host_test)
  halyard_add_missing_tool_test("wgpu-native, in the folder that HALYARD_WGPU_NATIVE names" webgpu)
  return()
endif()
target_include_directories(webgpu_host_test SYSTEM PRIVATE "$ENV{HALYARD_WGPU_NATIVE}")
target_compile_definitions(webgpu_host_test PRIVATE
  "WGPU_NATIVE=\"$ENV{HALYARD_WGPU_NATIVE}/libwgpu_native-release.so\"")
