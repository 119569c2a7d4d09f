# Intel's runtime for CPUs has buffers, unified shared memory and both orders of queue.
set(rest "Correlation.EveryPass*:MatmulQuantization.*:Sum.*:Shuffle.*:Prelu.*:Binary.Broad*:Normalization.*ward/*")
spinel_add_sample(opencl_buffers opencl "Opencl.*:GpuCache.*:${forms}:${rest}:Window.Both*:Rnn.Forward/*lstm"
    ENVIRONMENT "${intel_opencl}" PATH "${SPINEL_SYCL_ROOT}/lib")
spinel_add_sample(opencl_usm opencl_usm "Opencl.*:${forms}:MatmulQuantization.*:Normalization.Backward/*:GraphFusion.C*:GraphFusion.AF*:${encoded}" SEED 100
    ENVIRONMENT "${intel_opencl}" PATH "${SPINEL_SYCL_ROOT}/lib")

find_file(SPINEL_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind)
if(SPINEL_OCLGRIND)
    spinel_add_sample(oclgrind opencl "${forms}" SEED 200 ENVIRONMENT "OCL_ICD_VENDORS=${SPINEL_OCLGRIND}")
endif()
