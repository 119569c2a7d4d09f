# Installs the library, with the files by which CMake and pkg-config find oneDNN. The prefix may move afterwards.

install(TARGETS dnnl EXPORT dnnl)
foreach(adapter spinel_tbb spinel_sycl)
    if(TARGET ${adapter})
        install(TARGETS ${adapter} DESTINATION ${CMAKE_INSTALL_LIBDIR})
    endif()
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/spinel)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/spinel)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(dnnl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT dnnl NAMESPACE DNNL:: FILE dnnl-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dnnl)
install(FILES cmake/dnnl-config.cmake "${PROJECT_BINARY_DIR}/dnnl-config-version.cmake"
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dnnl)

file(RELATIVE_PATH includes "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN SPINEL_RUNTIME_LIBRARIES " -l" libraries)
# Without the search path, a program would start on the system's oneDNN, which has the same soname.
set(flags_for_SHARED "-Wl,-rpath,\${libdir}")
set(flags_for_STATIC "-l${libraries}")
set(flags "${flags_for_${ONEDNN_LIBRARY_TYPE}}")
configure_file(cmake/dnnl.pc.in dnnl.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/dnnl.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
