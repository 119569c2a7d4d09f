# Defines spinel_highway, which gives Highway's headers and nothing else: Spinel never links libhwy.
#
# An installed Highway is used if it is new enough (name its prefix in hwy_ROOT; ./dev keeps one in
# build/highway). Otherwise a pinned release is downloaded.

set(SPINEL_HIGHWAY_URL "https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz"
    CACHE STRING "URL or path of the Highway 1.4.0 archive, used when none is installed")

find_package(hwy 1.3 CONFIG QUIET HINTS "${PROJECT_SOURCE_DIR}/build/highway")
if(hwy_FOUND)
    get_target_property(highway_root hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
    list(GET highway_root 0 highway_root)
else()
    message(STATUS "Highway 1.3 or newer is not installed: fetching ${SPINEL_HIGHWAY_URL}")
    if(POLICY CMP0135)
        cmake_policy(SET CMP0135 NEW)
    endif()
    include(FetchContent)
    FetchContent_Declare(highway
        URL "${SPINEL_HIGHWAY_URL}"
        URL_HASH SHA256=e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c
        SOURCE_SUBDIR hwy) # has no CMakeLists.txt, so none of Highway's targets is added
    FetchContent_MakeAvailable(highway)
    set(highway_root "${highway_SOURCE_DIR}")
endif()
message(STATUS "Highway headers: ${highway_root}")

# Expose hwy/ alone, so that other headers in the same prefix cannot shadow the system's.
set(highway_include "${PROJECT_BINARY_DIR}/highway-include")
file(MAKE_DIRECTORY "${highway_include}")
file(CREATE_LINK "${highway_root}/hwy" "${highway_include}/hwy" SYMBOLIC)

add_library(spinel_highway INTERFACE)
target_include_directories(spinel_highway SYSTEM INTERFACE "${highway_include}")
