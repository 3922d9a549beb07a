# Generated kernels through both back ends, and Dawn's verdict on the WGSL of those and of the corpus.

find_program(HALYARD_SPIRV_AS spirv-as)
find_program(HALYARD_SPIRV_OPT spirv-opt)
if(NOT HALYARD_SPIRV_AS OR NOT HALYARD_SPIRV_OPT)
  halyard_add_missing_tool_test(spirv-tools translate)
  return()
endif()

halyard_add_test(NAME translate.packed.portable COMMAND translate_packed_test ENVIRONMENT HALYARD_PORTABLE=1)

set(cases "${CMAKE_CURRENT_BINARY_DIR}/cases")
foreach(family integers conversions memory control others)
  halyard_add_test(NAME translate.differential.${family}
    COMMAND "${Python3_EXECUTABLE}" -B translate/differential.py "${HALYARD_COMMAND}" "${cases}" ${family})
  set_tests_properties(translate.differential.${family} PROPERTIES FIXTURES_SETUP translate_cases)
endforeach()

# These compile MSL as ../msl does, with its modules.
find_program(HALYARD_CLANG clang++)
if(HALYARD_CLANG)
  set(environment PYTHONPATH=msl "HALYARD_CLANG=${HALYARD_CLANG}" "HALYARD_COMMAND=${HALYARD_COMMAND}"
    "HALYARD_LIBRARY=$<TARGET_FILE:halyard::halyard>")
  foreach(route IN ITEMS vulkan portable webgpu wgsl spirv msl)
    halyard_add_test(NAME translate.cases.${route} ENVIRONMENT ${environment}
      COMMAND "${Python3_EXECUTABLE}" -B -m unittest discover -s translate -p test_routes.py -k test_${route})
  endforeach()
  halyard_add_test(NAME translate.generated_wgsl ENVIRONMENT ${environment}
    COMMAND "${Python3_EXECUTABLE}" -B generator/compare.py --count 50)
  halyard_add_test(NAME translate.generated_select_of_a_packed_vector ENVIRONMENT ${environment}
    COMMAND "${Python3_EXECUTABLE}" -B generator/compare.py --first 4376 --count 1)
endif()

if("$ENV{HALYARD_DAWN_PYTHON}" STREQUAL "")
  halyard_add_missing_tool_test(wgpudawn translate)
else()
  halyard_add_test(NAME translate.dawn
    COMMAND "$ENV{HALYARD_DAWN_PYTHON}" -B translate/dawn.py "${HALYARD_COMMAND}" corpus translate/cases "${cases}")
  set_tests_properties(translate.dawn PROPERTIES FIXTURES_REQUIRED translate_cases)
endif()
