# halyard.hpp, with errors as exceptions and as values.

foreach(form exceptions values)
  halyard_add_program(cpp_${form} wrapper.cc)
  halyard_add_device_test(NAME cpp.${form} LABELS anywhere COMMAND cpp_${form})
endforeach()
target_compile_options(cpp_values PRIVATE -fno-exceptions)

if(TARGET nbody)
  halyard_add_device_test(NAME example.nbody LABELS anywhere COMMAND nbody)
endif()
