# Runs a sample of the tests on a processor that qemu emulates. `kernels` names those that the library must choose.
function(add_emulated_test name processor kernels filter)
    add_test(NAME spinel_${name} COMMAND spinel_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(spinel_${name} PROPERTIES TIMEOUT 1500 FAIL_REGULAR_EXPRESSION "self-check"
        ENVIRONMENT "QEMU_CPU=${processor};SPINEL_TEST_KERNELS=${kernels};OMP_WAIT_POLICY=passive")
endfunction()

set(not_emulated "Environment.*:Verbose.*") # these start the test program again
set(slow "*.Bf16RunsOnEveryProcessor:*Threading.*:UserPool.*") # and alike for every length of vector
add_emulated_test(NEON cortex-a53 neon "*Kernels*:*Gemm*:MatmulQuantization*")
add_emulated_test(NEON_dot neoverse-n1 neon "-${not_emulated}")
add_emulated_test(SVE256 max,sve256=on sve256 "-${not_emulated}:${slow}")
add_emulated_test(SVE512 max,sve512=on sve512 "-${not_emulated}:${slow}")
