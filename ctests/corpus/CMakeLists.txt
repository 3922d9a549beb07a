# Each case is a test of `halyard run`. Those of clspv are registered in ../opencl.

file(GLOB cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  iree/*/case.json iree-nvidia/*/case.json models/*/case.json tvm/*/case.json tvm/*/case-module.json)

foreach(case IN LISTS cases)
  get_filename_component(folder "${case}" DIRECTORY)
  string(REPLACE "/" "." name "corpus.${folder}")
  if(case MATCHES "case-module")
    string(APPEND name ".module")
  endif()

  if(folder STREQUAL "tvm/webgpu_int8_dot")
    set(refusal "-DMUST_REFUSE=[0-9]+:[0-9]+")
  elseif(folder MATCHES "^iree-nvidia/")
    # Other devices lack 32-wide subgroups or cooperative matrices, and must say which.
    set(refusal "-DMAY_REFUSE=[Ss]ubgroup|cooperativeMatrix")
  elseif(folder MATCHES "^iree/bda_")
    set(refusal -DPORTABLE_REFUSES=bufferDeviceAddress)
  else()
    set(refusal "")
  endif()
  halyard_case_command(command corpus/${case} ${refusal})
  set(labels anywhere)
  if(folder MATCHES "^models/onnx-") # These need IREE's compiler.
    set(labels "")
  endif()
  halyard_add_device_test(NAME ${name} LABELS ${labels} COMMAND ${command})
endforeach()
