# The shaders that this folder's programs include, and the examples of the kernel API.

if(TARGET quickstart)
  halyard_add_device_test(NAME example.quickstart LABELS anywhere COMMAND quickstart)
  set_tests_properties(example.quickstart example.quickstart.forced example.quickstart.portable
    example.quickstart.webgpu PROPERTIES
    PASS_REGULAR_EXPRESSION "10 20 30 40\n")
  halyard_add_device_test(NAME example.tvm_module LABELS anywhere COMMAND tvm_module corpus/tvm/vulkan_vadd_dyn/module.so)
endif()

set(programs ${HALYARD_TEST_PROGRAMS})
list(FILTER programs INCLUDE REGEX "^kernel_")

# shaders/<source>.comp becomes the array <name>_spv in kernel/<name>.h. The rest are glslang's options.
function(add_shader name source)
  set(shader "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${source}.comp")
  add_custom_command(OUTPUT ${name}.h DEPENDS "${shader}" VERBATIM
    COMMAND "${HALYARD_GLSLANG}" --quiet --target-env vulkan1.1 ${ARGN} --vn ${name}_spv -o ${name}.h "${shader}")
  set(headers ${headers} ${name}.h PARENT_SCOPE)
endfunction()
foreach(name addresses arguments arrays members prints sample texels views)
  add_shader(${name} ${name})
endforeach()
add_shader(mirror_reals mirror)
add_shader(mirror_signed mirror -DSIGNED)
add_shader(mirror_unsigned mirror -DUNSIGNED)

add_custom_target(halyard_kernel_shaders DEPENDS ${headers})
foreach(program IN LISTS programs)
  add_dependencies(${program} halyard_kernel_shaders)
endforeach()
