# What the tests of the GPU runtimes share.

# One test of each kernel form, and longer lists.
set(forms "Correlation.EveryPass*/inner*:Eltwise.Forward:Reorder.AnyLayouts:Reduction.Every*:Softmax.Forward:Window.Both*max")
set(products "Correlation.EveryPass*:Correlation.Int8*:MatmulQuantization.*:GpuGenerator.*:GpuShapes.Few*")
set(others "Sum.*:Shuffle.*:Prelu.*:Binary.Broad*:Eltwise.Forward:Matmul.Dropout:Reorder.AnyLayouts:Reorder.Large*")
set(encoded "SparseMatmul.Matches*:GroupedMatmul.*")
string(APPEND others ":Reduction.Every*:Softmax.Forward:Softmax.Long*:Normalization.*ward/*:Window.Both*:Rnn.Forward/*lstm")

# ./dev puts Intel's OpenCL runtime for CPUs beside its SYCL runtime.
set(intel_opencl "OCL_ICD_VENDORS=${SPINEL_SYCL_ROOT}/etc/OpenCL/vendors")

# Runs a SHARE of the random cases of the tests in `filter`. PATH goes before LD_LIBRARY_PATH. A failed self-check, and a
# fault under Oclgrind, show only in the output.
function(spinel_add_sample name engine filter)
    cmake_parse_arguments(PARSE_ARGV 3 given "" "SHARE;SEED;PATH" "ENVIRONMENT")
    string(REPLACE "\\;" ";" given_ENVIRONMENT "${given_ENVIRONMENT}")
    set(environment SPINEL_TEST_ENGINE=${engine} SPINEL_TEST_CASES=$<IF:$<BOOL:${given_SHARE}>,${given_SHARE},0.01>
        SPINEL_TEST_SEED=${given_SEED} SPINEL_CACHE_MEGABYTES=0 SPINEL_VENDOR_LIBRARIES=0 ${given_ENVIRONMENT})
    string(FIND "${filter}" DISABLED disabled)
    add_test(NAME spinel_${name} COMMAND spinel_tests --gtest_brief=1 --gtest_filter=${filter}
        --gtest_also_run_disabled_tests=$<NOT:$<EQUAL:${disabled},-1>>)
    set_tests_properties(spinel_${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT "${environment}"
        FAIL_REGULAR_EXPRESSION "spinel: warning|Kernel: |OCLGRIND|PASSED  . 0 tests")
    if(given_PATH)
        set_tests_properties(spinel_${name} PROPERTIES ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${given_PATH}")
    endif()
endfunction()

# A library that takes the place of a vendor's lib<name>.so.<version>, in a folder that LD_LIBRARY_PATH can name.
function(spinel_add_stand_in target folder name version)
    add_library(${target} SHARED ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${folder}
        COMPILE_OPTIONS "-Wall;-Wextra;$<$<BOOL:${SPINEL_WERROR}>:-Werror>;-O2" LINK_OPTIONS "") # and no sanitizer
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()
