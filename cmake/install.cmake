# The install, which holds no absolute path and so can be moved, and its tarball.

include(CMakePackageConfigHelpers)

install(TARGETS halyard halyard_static EXPORT halyard)
install(FILES "${HALYARD_ARCHIVE}" TYPE LIB)
if(HALYARD_BUILD_COMMAND)
  install(PROGRAMS "${HALYARD_COMMAND}" TYPE BIN)
endif()
install(DIRECTORY include/ "${HALYARD_FORWARDING_DIR}/" TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/halyard")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/halyard")
install(EXPORT halyard NAMESPACE halyard:: FILE halyard-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(halyard-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/halyard-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM HALYARD_SYSTEM_LIBRARIES PREPEND -l REGEX "^[^-]" OUTPUT_VARIABLE pc_private)
list(JOIN pc_private " " pc_private)
configure_file(cmake/halyard.pc.in halyard.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/halyard.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME "halyard-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
