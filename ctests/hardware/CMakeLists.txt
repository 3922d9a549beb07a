# Other hardware, which a Vulkan layer imitates on lavapipe.

file(GLOB lavapipe /usr/share/vulkan/icd.d/lvp_icd*.json)
if(NOT Vulkan_FOUND OR NOT lavapipe)
  halyard_add_missing_tool_test("Vulkan's headers and lavapipe" hardware)
  return()
endif()
list(JOIN lavapipe ":" lavapipe)

add_library(imitating_layer SHARED layer.c)
target_include_directories(imitating_layer SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
target_compile_options(imitating_layer PRIVATE -Wall -Wextra -Werror)
target_link_libraries(imitating_layer PRIVATE Threads::Threads)
file(GENERATE OUTPUT imitating_layer.json CONTENT [[
{"file_format_version": "1.1.0", "layer": {"name": "VK_LAYER_HALYARD_imitate", "type": "GLOBAL", "api_version": "1.3.239",
 "library_path": "$<TARGET_FILE:imitating_layer>", "implementation_version": "1", "description": "Imitates other hardware"}}
]])
set(environment VK_INSTANCE_LAYERS=VK_LAYER_HALYARD_imitate "VK_LAYER_PATH=${CMAKE_CURRENT_BINARY_DIR}" "VK_DRIVER_FILES=${lavapipe}")

halyard_add_test_program(hardware_imitated imitated.c)
target_link_libraries(hardware_imitated PRIVATE imitating_layer)
halyard_add_test(NAME hardware.imitated COMMAND hardware_imitated ENVIRONMENT ${environment})
halyard_add_test(NAME hardware.doctor COMMAND "${Python3_EXECUTABLE}" -B hardware/test_doctor.py -v
  ENVIRONMENT ${environment} PYTHONPATH=command "HALYARD_COMMAND=${HALYARD_COMMAND}")

# The families that meet NVIDIA's workarounds.
foreach(family IN ITEMS integers memory)
  halyard_add_test(NAME hardware.nvidia.${family} ENVIRONMENT ${environment} IMITATE=nvidia
    COMMAND "${Python3_EXECUTABLE}" -B translate/differential.py "${HALYARD_COMMAND}" "${CMAKE_CURRENT_BINARY_DIR}/${family}" ${family})
endforeach()
