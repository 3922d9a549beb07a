cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(halyard 0.1 REQUIRED)
set(benchmark ../../../benches/hal_bench.c)

add_executable(shared ${benchmark} iree_headers.c)
target_link_libraries(shared PRIVATE halyard::halyard)

add_executable(static ${benchmark})
target_link_libraries(static PRIVATE halyard::static)

if(UNIX)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(halyard_pc REQUIRED IMPORTED_TARGET halyard)
  add_executable(pkg_config ${benchmark})
  target_link_libraries(pkg_config PRIVATE PkgConfig::halyard_pc)
endif()
