# Intel's runtime for CPUs, which ./dev gets, has buffers, unified shared memory and both orders of queue.
set(SPINEL_OPENCL_RUNTIME "${PROJECT_SOURCE_DIR}/build/opencl" CACHE PATH "The conda prefix of intel-opencl-rt")
find_file(SPINEL_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind)

function(spinel_add_opencl_test name engine drivers seed filter)
    add_test(NAME spinel_${name} COMMAND spinel_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(spinel_${name} PROPERTIES TIMEOUT 1500
        ENVIRONMENT "SPINEL_TEST_ENGINE=${engine};OCL_ICD_VENDORS=${drivers};SPINEL_TEST_CASES=0.01;SPINEL_TEST_SEED=${seed};SPINEL_CACHE_MEGABYTES=0")
endfunction()

set(forms "Correlation.EveryPass*/inner*:Eltwise.Forward:Reorder.AnyLayouts:Reduction.Every*:Softmax.Forward:Window.Both*max")
set(rest "Correlation.EveryPass*:MatmulQuantization.*:Sum.*:Shuffle.*:Prelu.*:Binary.Broad*:Normalization.*ward/*")
set(intel "${SPINEL_OPENCL_RUNTIME}/etc/OpenCL/vendors")
spinel_add_opencl_test(opencl_buffers opencl "${intel}" 1 "Opencl.*:GpuCache.*:${forms}:${rest}:Window.Both*:Rnn.Forward/*lstm")
spinel_add_opencl_test(opencl_usm opencl_usm "${intel}" 100 "Opencl.*:${forms}:MatmulQuantization.*:Normalization.Backward/*")
set_tests_properties(spinel_opencl_buffers spinel_opencl_usm PROPERTIES
    ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${SPINEL_OPENCL_RUNTIME}/lib")

if(SPINEL_OCLGRIND) # it reports a fault in a kernel only by printing it
    spinel_add_opencl_test(opencl_oclgrind opencl "${SPINEL_OCLGRIND}" 200 "${forms}")
    set_tests_properties(spinel_opencl_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |OCLGRIND")
endif()
