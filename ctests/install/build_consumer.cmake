# Installs BUILD under SCRATCH, moves the install, and builds consumer/ against it in SCRATCH/bin.

function(run)
  execute_process(COMMAND "${CMAKE_COMMAND}" ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${SCRATCH}")
run(--install "${BUILD}" --config "${CONFIG}" --prefix "${SCRATCH}/installed")
file(RENAME "${SCRATCH}/installed" "${SCRATCH}/moved")
run(-S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${SCRATCH}/build" -DCMAKE_BUILD_TYPE=Release
  "-DCMAKE_C_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${SCRATCH}/moved"
  "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${SCRATCH}/bin")
run(--build "${SCRATCH}/build" --config Release)
