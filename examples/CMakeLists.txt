halyard_add_program(iree_kernel iree_kernel.c)
halyard_add_program(nbody nbody.cc)
halyard_add_program(quickstart quickstart.c)
halyard_add_program(tvm_module tvm_module.cc)

# A larger example has a folder of its own.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
