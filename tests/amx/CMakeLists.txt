# The library once more, with a processor that has AMX in software. The tests of products run on it.
add_library(dnnl_amx_model SHARED model.cpp processor.cpp)
target_link_libraries(dnnl_amx_model PRIVATE spinel_common kernels_avx512 spinel_internal)
set_target_properties(dnnl_amx_model PROPERTIES OUTPUT_NAME dnnl SOVERSION ${PROJECT_VERSION_MAJOR})

add_test(NAME spinel_AMX_model COMMAND spinel_tests --gtest_brief=1 --gtest_filter=${amx_tests})
set_tests_properties(spinel_AMX_model PROPERTIES
    ENVIRONMENT "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:dnnl_amx_model>;OMP_WAIT_POLICY=passive"
    SKIP_RETURN_CODE 77 TIMEOUT 1500)
