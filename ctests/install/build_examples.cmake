# Builds and runs a kernel and a model, from C and from C++, as projects outside the checkout SOURCE, with the Halyard
# of BUILD got by way of ORIGIN: install, pkg-config, tarball or fetch.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(mktemp -d)
set(scratch "${output}")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/examples/" "${SOURCE}/examples/quickstart.c" "${SOURCE}/examples/tvm_module.cc"
  "${SOURCE}/examples/nbody.cc" "${SOURCE}/examples/model/model.c" "${SOURCE}/examples/model/model.cc"
  DESTINATION "${scratch}/project")

if(ORIGIN STREQUAL fetch)
  # It builds the latest commit, and shares cargo's folder so that the dependencies are not built again.
  run(git -C "${SOURCE}" rev-parse HEAD)
  set(settings -DROUTE=fetch "-DURL=file://${SOURCE}" -DCOMMIT=${output} "-DFETCHCONTENT_BASE_DIR=${scratch}/fetched"
    "-DHALYARD_CARGO_TARGET_DIR=${CARGO_TARGET_DIR}" "-DHALYARD_CARGO=${CARGO}")
elseif(ORIGIN STREQUAL tarball)
  run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B "${scratch}/packed")
  file(GLOB tarball "${scratch}/packed/halyard-*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${tarball}" DESTINATION "${scratch}/unpacked")
  file(GLOB prefix "${scratch}/unpacked/*")
  set(settings "-DCMAKE_PREFIX_PATH=${prefix}")

  file(REAL_PATH "${prefix}/lib/libhalyard.so" library)
  file(SIZE "${library}" size)
  run(readelf --dynamic "${library}")
  string(REGEX MATCHALL "Shared library: .[^].]+" needed "${output}")
  list(FILTER needed EXCLUDE REGEX "(lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)|ld-linux.*)$")
  if(size GREATER 15000000 OR needed)
    message(FATAL_ERROR "The library has ${size} bytes, of 15 MB allowed, and beyond the runtimes needs: ${needed}")
  endif()
else()
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${scratch}/installed")
  file(RENAME "${scratch}/installed" "${scratch}/moved")
  set(settings -DROUTE=${ORIGIN} "-DCMAKE_PREFIX_PATH=${scratch}/moved")
endif()

function(check language expected)
  run("${CMAKE_COMMAND}" -S "${scratch}/project" -B "${scratch}/build" -DLANGUAGE=${language} ${settings})
  run("${CMAKE_COMMAND}" --build "${scratch}/build")
  run("${scratch}/build/example" ${ARGN})
  if(NOT output MATCHES "${expected}" OR output MATCHES "VUID-|SYNC-HAZARD")
    message(FATAL_ERROR "The ${language} example printed: ${output}")
  endif()
  run("${scratch}/build/model" "${SOURCE}/examples/model/model.vmfb")
  if(NOT output STREQUAL "rising 0.94, falling 0.02, level 0.05")
    message(FATAL_ERROR "The model printed, from ${language}: ${output}")
  endif()
endfunction()
check(C "10 20 30 40")
check(CXX "The sum is right" "${SOURCE}/ctests/corpus/tvm/vulkan_vadd_dyn/module.so")

# The examples that use halyard.hpp are built by both compilers, with and without exceptions.
if(ORIGIN STREQUAL install)
  foreach(compiler g++ clang++)
    foreach(exceptions -fexceptions -fno-exceptions)
      set(build "${scratch}/${compiler}${exceptions}")
      run("${CMAKE_COMMAND}" -S "${scratch}/project" -B "${build}" -DLANGUAGE=CXX ${settings} -DCMAKE_CXX_COMPILER=${compiler}
        "-DCMAKE_CXX_FLAGS=-O1 -Wall -Wextra -Wshadow -Werror ${exceptions}" -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON)
      run("${CMAKE_COMMAND}" --build "${build}" --target model nbody)
      run("${build}/nbody")
    endforeach()
  endforeach()
endif()
file(REMOVE_RECURSE "${scratch}")
