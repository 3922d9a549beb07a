# This builds as part of Halyard, or by itself against an installed one.

cmake_minimum_required(VERSION 3.21)
project(image_filter C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(halyard REQUIRED)
  find_package(PNG REQUIRED)
  add_executable(image_filter image_filter.c)
  target_link_libraries(image_filter PRIVATE halyard::halyard PNG::PNG m)
else()
  find_package(PNG)
  if(PNG_FOUND)
    halyard_add_program(image_filter image_filter.c)
    target_link_libraries(image_filter PRIVATE PNG::PNG)
  endif()
endif()
