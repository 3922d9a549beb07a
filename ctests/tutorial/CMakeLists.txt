# Each program of docs/tutorial.md prints what that page says. tests/manual.rs checks that the page quotes them.

function(add_tutorial_test program output)
  if(TARGET ${program})
    halyard_add_test(NAME example.${program} COMMAND ${program} ${ARGN})
    set_tests_properties(example.${program} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
  endif()
endfunction()
add_tutorial_test(tutorial_stream "1024 2048 3072 4096\n")
add_tutorial_test(tutorial_commands "70 200 300 400\n")
add_tutorial_test(tutorial_glsl "0.5 1 1.5 2 \n" ../examples/tutorial/scale.comp)
add_tutorial_test(model_cpp "rising 0.94, falling 0.02, level 0.05" ../examples/model/model.vmfb)
