# cmake -DRELEASED=<exports.txt> -DCURRENT=<exports.txt> -P exports.cmake

file(STRINGS "${RELEASED}" lost)
file(STRINGS "${CURRENT}" current)
list(REMOVE_ITEM lost ${current})
if(lost)
  message(FATAL_ERROR "These released functions are no longer exported: ${lost}")
endif()
