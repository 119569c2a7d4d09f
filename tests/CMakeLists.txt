add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
add_subdirectory(headers)

# SPINEL_TEST_CASES multiplies the number of random cases, and SPINEL_TEST_SEED changes them.
file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "^(headers|amx|emulated_gpu)/")
add_executable(spinel_tests ${sources})
target_include_directories(spinel_tests PRIVATE .)
target_link_libraries(spinel_tests PRIVATE dnnl GTest::gtest OpenMP::OpenMP_CXX Threads::Threads
    ${CMAKE_DL_LIBS})
target_compile_options(spinel_tests PRIVATE -O1) # quicker to build
target_precompile_headers(spinel_tests PRIVATE <gtest/gtest.h> <oneapi/dnnl/dnnl.hpp>)

set(instruction_sets ALL)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(PREPEND instruction_sets SSE41 AVX2 AVX2_VNNI AVX512_CORE AVX512_CORE_VNNI)
    set(amx_tests "MatmulShape*:MatmulQuantization*:*Gemm*:Convolution*")
    add_subdirectory(amx)
    add_subdirectory(emulated_gpu)
    if(NOT SPINEL_SANITIZE)
        add_subdirectory(opencl)
    endif()
elseif(CMAKE_CROSSCOMPILING)
    set(instruction_sets)
    include(emulated_arm.cmake)
endif()
add_test(NAME spinel_gpu COMMAND spinel_tests --gtest_brief=1)
set_tests_properties(spinel_gpu PROPERTIES TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "there is no GPU to test"
    ENVIRONMENT "SPINEL_TEST_ENGINE=gpu;SPINEL_TEST_CASES=0.05;SPINEL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels")
foreach(isa IN LISTS instruction_sets)
    add_test(NAME spinel_${isa} COMMAND spinel_tests --gtest_brief=1)
    set_tests_properties(spinel_${isa} PROPERTIES TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "the processor lacks AVX"
        ENVIRONMENT "ONEDNN_MAX_CPU_ISA=${isa};OMP_WAIT_POLICY=passive")
endforeach()
