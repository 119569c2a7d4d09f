# The library once more, with kernels that count their work and a team of threads that is simulated.
add_executable(spinel_splitting_tests splitting_test.cpp counted.cpp)
target_link_libraries(spinel_splitting_tests PRIVATE spinel_common kernels_avx2 spinel_internal GTest::gtest)
set(share _ZNK6spinel3cpu4Team5shareElNS_11FunctionRefIFvlEEE) # Team::share
target_link_options(spinel_splitting_tests PRIVATE LINKER:--wrap=${share})
target_compile_definitions(spinel_splitting_tests PRIVATE SPINEL_WRAPPED_SHARE="__wrap_${share}")
target_compile_options(spinel_splitting_tests PRIVATE -O1)
add_test(NAME spinel_splitting COMMAND spinel_splitting_tests --gtest_brief=1)
set_tests_properties(spinel_splitting PROPERTIES SKIP_RETURN_CODE 77)
