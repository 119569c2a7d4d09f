add_library(spinel_internal INTERFACE)
target_include_directories(spinel_internal INTERFACE . "${PROJECT_SOURCE_DIR}/include")
# A wide load of fields that were just stored one by one would stall.
target_compile_options(spinel_internal INTERFACE -fno-tree-slp-vectorize)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# All but the kernels, the adapters and the detection of the processor, which a test replaces.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(cpu/kernels/[^/]*|cpu/isa.cpp|[a-z_]*adapter.cpp)$")
add_library(spinel_common OBJECT ${sources})
# Under CMAKE_UNITY_BUILD, which the presets for checks set, each folder is one unit. The vendors' calls have like names.
set_target_properties(spinel_common PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/src/(.*)/[^/]*" "\\1" folder "${source}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    if(NOT source MATCHES "/(cudnn|rocblas).cpp$")
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
    endif()
endforeach()
target_link_libraries(spinel_common PRIVATE spinel_internal OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(spinel_common PRIVATE
    <algorithm> <functional> <map> <memory> <mutex> <numeric> <optional> <span> <sstream> <variant> <vector>)
# The library is never unloaded and has no static destructors, since threads may be in it at dlclose or exit.
target_link_options(spinel_common INTERFACE LINKER:-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map" LINKER:-Bsymbolic LINKER:--as-needed)

add_library(dnnl ${ONEDNN_LIBRARY_TYPE} cpu/isa.cpp)
add_library(DNNL::dnnl ALIAS dnnl)
target_include_directories(dnnl PRIVATE . PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
# What a program needs beside the static library, even one in C.
set(runtimes ${OpenMP_CXX_LIB_NAMES} ${CMAKE_DL_LIBS} stdc++ m)
set(SPINEL_RUNTIME_LIBRARIES ${runtimes} PARENT_SCOPE)
if(ONEDNN_LIBRARY_TYPE STREQUAL SHARED)
    target_link_libraries(dnnl PRIVATE spinel_common)
else()
    target_sources(dnnl PRIVATE $<TARGET_OBJECTS:spinel_common>)
    target_link_libraries(dnnl INTERFACE "$<BUILD_INTERFACE:${OpenMP_CXX_LIBRARIES}>" ${runtimes})
endif()
set_target_properties(dnnl PROPERTIES
    VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")

# Compiles the kernels for one Highway target, into the namespace spinel::cpu::<name>.
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU) # interleaves the formulas of several vectors
    set_source_files_properties(cpu/kernels/operations.cpp PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fno-tree-ter")
endif()
function(spinel_add_kernels name highway_target)
    target_sources(dnnl PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
    if(SPINEL_REUSED_BUILD AND NOT name IN_LIST SPINEL_SANITIZED_KERNELS)
        file(GLOB objects "${SPINEL_REUSED_BUILD}/src/CMakeFiles/kernels_${name}.dir/cpu/kernels/*.o")
        add_library(kernels_${name} OBJECT IMPORTED GLOBAL)
        set_target_properties(kernels_${name} PROPERTIES IMPORTED_OBJECTS "${objects}")
        return()
    endif()
    add_library(kernels_${name} OBJECT ${kernel_sources})
    set_target_properties(kernels_${name} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(kernels_${name} PRIVATE spinel_internal spinel_highway)
    target_compile_definitions(kernels_${name} PRIVATE
        SPINEL_TARGET=${name} HWY_BASELINE_TARGETS=${highway_target} HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0 ${ARGN})
    target_compile_options(kernels_${name} PRIVATE -fno-math-errno -Wno-psabi $<$<CONFIG:Debug>:-O1>)
    if(SPINEL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU) # checking every vector variable takes minutes to compile
        target_compile_options(kernels_${name} PRIVATE -fno-sanitize-address-use-after-scope --param=asan-stack=0
            --param=asan-instrumentation-with-call-threshold=0 -fno-sanitize=null,object-size,vptr)
    endif()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    spinel_add_kernels(sse4 HWY_SSE4 HWY_DISABLE_PCLMUL_AES)
    spinel_add_kernels(avx2 HWY_AVX2)
    spinel_add_kernels(avx512 HWY_AVX3)
else()
    spinel_add_kernels(neon HWY_NEON_WITHOUT_AES)
    foreach(bits 256 512) # NEON is as wide as shorter SVE vectors
        spinel_add_kernels(sve${bits} HWY_SVE SPINEL_VECTOR_BITS=${bits})
        target_compile_options(kernels_sve${bits} PRIVATE -msve-vector-bits=${bits})
    endforeach()
endif()

# oneTBB is reached through a module beside the library, so that only its users need it.
find_package(TBB 2021 CONFIG QUIET)
if(TBB_FOUND)
    add_library(spinel_tbb MODULE cpu/threads/tbb_adapter.cpp)
    target_link_libraries(spinel_tbb PRIVATE spinel_internal TBB::tbb)
    add_dependencies(dnnl spinel_tbb)
else()
    message(STATUS "oneTBB was not found: spinel_threading_tbb will be refused")
endif()

# Likewise for SYCL: the DPC++ runtime under this prefix, under that of oneAPI's setvars.sh, or under a usual one.
set(SPINEL_SYCL_ROOT "${PROJECT_SOURCE_DIR}/build/sycl" CACHE PATH "A prefix that has the DPC++ runtime")
find_path(SPINEL_SYCL_HEADERS sycl/ext/oneapi/backend/level_zero.hpp HINTS ${SPINEL_SYCL_ROOT} ENV CMPLR_ROOT PATH_SUFFIXES include)
find_library(SPINEL_SYCL_LIBRARY sycl HINTS "${SPINEL_SYCL_HEADERS}/../lib")
if(SPINEL_SYCL_HEADERS AND SPINEL_SYCL_LIBRARY AND NOT CMAKE_CROSSCOMPILING AND NOT SPINEL_SANITIZE)
    add_library(sycl_runtime INTERFACE)
    target_include_directories(sycl_runtime SYSTEM INTERFACE "${SPINEL_SYCL_HEADERS}")
    target_compile_definitions(sycl_runtime INTERFACE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
    target_link_libraries(sycl_runtime INTERFACE "${SPINEL_SYCL_LIBRARY}")
    add_library(spinel_sycl MODULE runtimes/sycl/adapter.cpp)
    target_link_libraries(spinel_sycl PRIVATE spinel_internal sycl_runtime)
    add_dependencies(dnnl spinel_sycl)
else()
    message(STATUS "No SYCL runtime was found: SYCL engines will be refused")
endif()
