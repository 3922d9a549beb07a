# halyard::static is cargo's archive. halyard::halyard is linked from it here rather than by cargo,
# which can neither export the C shim's variadic functions nor limit the exports to a list.

# What Rust's standard library, SPIRV-Tools and wgpu-hal need. Vulkan is loaded at run time.
if(WIN32)
  set(HALYARD_SYSTEM_LIBRARIES advapi32 bcrypt dbghelp ntdll userenv ws2_32)
  if(MINGW)
    list(APPEND HALYARD_SYSTEM_LIBRARIES stdc++)
  endif()
elseif(APPLE)
  set(HALYARD_SYSTEM_LIBRARIES c++ iconv objc
    "-framework CoreFoundation" "-framework CoreGraphics" "-framework Foundation" "-framework Metal" "-framework QuartzCore")
elseif(ANDROID)
  set(HALYARD_SYSTEM_LIBRARIES c++_shared m log ${CMAKE_DL_LIBS})
else()
  set(HALYARD_SYSTEM_LIBRARIES stdc++ m pthread ${CMAKE_DL_LIBS})
endif()

add_library(halyard_static INTERFACE)
add_library(halyard::static ALIAS halyard_static)
add_dependencies(halyard_static halyard_cargo)
set_target_properties(halyard_static PROPERTIES EXPORT_NAME static)
target_link_libraries(halyard_static INTERFACE
  "$<BUILD_INTERFACE:${HALYARD_ARCHIVE}>"
  "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${HALYARD_ARCHIVE_NAME}>"
  ${HALYARD_SYSTEM_LIBRARIES})

set(link_dir "${PROJECT_BINARY_DIR}/link")
file(CONFIGURE OUTPUT "${link_dir}/empty.c" CONTENT "typedef int cmake_needs_a_source_file;\n")
add_library(halyard SHARED "${link_dir}/empty.c")
add_library(halyard::halyard ALIAS halyard)
add_dependencies(halyard halyard_cargo)
target_link_libraries(halyard PRIVATE "${HALYARD_ARCHIVE}" ${HALYARD_SYSTEM_LIBRARIES})
set_target_properties(halyard PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

foreach(target halyard halyard_static)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${HALYARD_FORWARDING_DIR}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_compile_options(${target} INTERFACE
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>:/Zc:preprocessor>")
endforeach()

# Writes link/<name> with a line for each exported symbol, and relinks when it changes.
function(halyard_write_symbols name opening line closing)
  file(STRINGS "${PROJECT_SOURCE_DIR}/exports.txt" symbols)
  if(APPLE)
    foreach(header halyard/metal.h iree/hal/drivers/metal/builtin_executables.h)
      file(READ "${PROJECT_SOURCE_DIR}/include/${header}" text)
      string(REGEX MATCHALL "[a-z_]+_metal_[a-z_]+\\(" functions "${text}")
      string(REPLACE "(" "" functions "${functions}")
      list(APPEND symbols ${functions})
    endforeach()
  endif()
  set(text "${opening}")
  foreach(symbol IN LISTS symbols)
    string(CONFIGURE "${line}" filled @ONLY)
    string(APPEND text "${filled}\n")
  endforeach()
  file(CONFIGURE OUTPUT "${link_dir}/${name}" CONTENT "${text}${closing}")
  set_property(TARGET halyard APPEND PROPERTY LINK_DEPENDS "${link_dir}/${name}")
endfunction()

if(WIN32)
  halyard_write_symbols(exports.def "EXPORTS\n" "  @symbol@" "")
  target_sources(halyard PRIVATE "${link_dir}/exports.def")
  target_link_options(halyard PRIVATE "LINKER:$<IF:$<BOOL:${MSVC}>,/OPT:REF,--gc-sections>")
  if(MINGW)
    # The DLL then needs only Windows' own.
    target_link_options(halyard PRIVATE -static)
  endif()
elseif(APPLE)
  # The list also pulls its symbols out of the archive, and calls inside a dylib are already direct.
  halyard_write_symbols(exports.list "" "_@symbol@" "")
  target_link_options(halyard PRIVATE
    "LINKER:-exported_symbols_list,${link_dir}/exports.list" "LINKER:-dead_strip")
else()
  halyard_write_symbols(exports.map "{\nglobal:\n" "  @symbol@;" "local:\n  *;\n};\n")
  halyard_write_symbols(wanted.ld "EXTERN(\n" "  @symbol@" ")\n")
  target_link_options(halyard PRIVATE
    "${link_dir}/wanted.ld"
    "LINKER:--version-script=${link_dir}/exports.map"
    "LINKER:--no-undefined-version,--no-undefined,--gc-sections,--as-needed"
    # A host with IREE linked in must not take over Halyard's calls to its own exports.
    "LINKER:-Bsymbolic-functions"
    # Vtables and thread-local destructors may be reached after dlclose.
    "LINKER:-z,nodelete")
endif()
