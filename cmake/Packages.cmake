# A tarball, and a .deb that keeps to /opt/spinel so that it can sit beside the system's oneDNN.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME spinel-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Deep-learning primitives with oneDNN's API")
set(CPACK_PACKAGE_DESCRIPTION "A replacement for libdnnl.so.3, with its headers and the spinel command.")
set(CPACK_PACKAGE_CONTACT "The Spinel project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/PackagePrefix.cmake")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/PackageLinks.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
# The adapters' runtimes are optional, so they must not become dependencies by a scan.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    string(REGEX MATCH "[0-9]+" gcc "${CMAKE_CXX_COMPILER_VERSION}")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6 (>= ${gcc}), libgomp1")
else()
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6, libomp5")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libtbb12)

include(CPack)
