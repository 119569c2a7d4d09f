cmake_minimum_required(VERSION 3.22)

# The version is that of the oneDNN API which Spinel implements; its major number is the soname.
project(spinel VERSION 3.13.4 LANGUAGES C CXX)

option(SPINEL_BUILD_TESTS "Build the tests (needs GoogleTest)" ${PROJECT_IS_TOP_LEVEL})
option(SPINEL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SPINEL_WERROR "Treat compiler warnings as errors" OFF)
option(SPINEL_FUZZ "Also build the libFuzzer targets (needs Clang)" OFF)
set(SPINEL_SANITIZE "" CACHE STRING "The sanitizers to build with, as for -fsanitize")
set(SPINEL_REUSED_BUILD "" CACHE PATH "A finished build, from which a sanitized one takes the tests and the kernels")
set(SPINEL_SANITIZED_KERNELS "" CACHE STRING "The instruction sets whose kernels it compiles all the same")
set(SPINEL_GTEST_SOURCE "" CACHE PATH "GoogleTest's sources, for a build that cannot use the installed library")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra)
if(SPINEL_WERROR)
    add_compile_options(-Werror)
endif()
if(SPINEL_SANITIZE)
    add_compile_options(-fsanitize=${SPINEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SPINEL_SANITIZE})
endif()

if(SPINEL_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
include(cmake/Highway.cmake)
# Khronos's headers only: the loader is opened at run time. They come last, so that a cross build keeps its own system's.
find_path(SPINEL_OPENCL_HEADERS CL/cl_ext.h HINTS /usr/include REQUIRED)
add_compile_options("SHELL:-idirafter '${SPINEL_OPENCL_HEADERS}'")

add_subdirectory(src)

if(SPINEL_BUILD_TESTS)
    if(SPINEL_GTEST_SOURCE)
        add_subdirectory("${SPINEL_GTEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
        target_compile_options(gtest PRIVATE -w)
    else()
        find_package(GTest REQUIRED)
    endif()
    enable_testing()
    add_subdirectory(tests)
endif()
if(SPINEL_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()

# PREFIX/lib on every distribution, unless a packager names another folder.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Library folder under the prefix")
include(GNUInstallDirs)
install(TARGETS dnnl)
foreach(adapter spinel_tbb spinel_sycl)
    if(TARGET ${adapter})
        install(TARGETS ${adapter} DESTINATION ${CMAKE_INSTALL_LIBDIR})
    endif()
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
