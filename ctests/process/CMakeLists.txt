# How the library behaves in its host's process. These need glibc.

add_executable(process_unload unload.c)
add_dependencies(process_unload halyard::halyard)
target_include_directories(process_unload PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(process_unload PRIVATE -Wall -Wextra -Werror)
target_link_libraries(process_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
halyard_add_test(NAME process.unloads_and_exits_with_a_device_open COMMAND process_unload $<TARGET_FILE:halyard::halyard>)

# Without the validation layer, whose own records grow.
foreach(name soak frugality manners)
  halyard_add_test_program(process_${name} ${name}.c)
  add_test(NAME process.${name} COMMAND process_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/ctests")
endforeach()
# The heap follows the submissions in flight. Another process on the GPU can stall them after the soak's warm-up.
set_tests_properties(process.soak PROPERTIES RUN_SERIAL ON)
add_test(NAME process.manners.staging COMMAND process_manners WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/ctests")
set_tests_properties(process.manners.staging PROPERTIES ENVIRONMENT HALYARD_FORCE=staging)

halyard_add_test_program(process_locale locale.c)
add_test(NAME process.locale.is_made COMMAND localedef -i de_DE -f UTF-8 "${CMAKE_CURRENT_BINARY_DIR}/comma")
halyard_add_test(NAME process.locale COMMAND process_locale ENVIRONMENT "LOCPATH=${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(process.locale.is_made PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(process.locale PROPERTIES FIXTURES_REQUIRED locale)

# Valgrind sees every access in the layers that need no device, where most unsafe code is. It is too
# slow for lavapipe, so the rest runs on AddressSanitizer's heap, with LeakSanitizer.
find_program(HALYARD_VALGRIND valgrind)
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT HALYARD_VALGRIND OR NOT EXISTS "${asan}")
  halyard_add_missing_tool_test("valgrind and libasan" memory)
  return()
endif()
add_library(keep_loaded MODULE keep_loaded.c)
target_compile_options(keep_loaded PRIVATE -Wall -Wextra -Werror)
foreach(program IN LISTS HALYARD_TEST_PROGRAMS)
  if(program MATCHES "^(base|hal)_")
    set(checker "${HALYARD_VALGRIND}" --quiet --error-exitcode=9 --leak-check=full --show-leak-kinds=definite
      --errors-for-leak-kinds=definite --child-silent-after-fork=yes)
  else()
    set(checker "${CMAKE_COMMAND}" -E env "LD_PRELOAD=${asan}:$<TARGET_FILE:keep_loaded>" ASAN_OPTIONS=allocator_may_return_null=1
      "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0" HALYARD_CACHE_DIR=)
  endif()
  add_test(NAME memory.${program} COMMAND ${checker} $<TARGET_FILE:${program}> WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/ctests")
endforeach()
