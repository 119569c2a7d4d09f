# Gives DNNL::dnnl, and the variables that oneDNN's package sets. They match dnnl_config.h.
include("${CMAKE_CURRENT_LIST_DIR}/dnnl-targets.cmake")
set(DNNL_CPU_RUNTIME OMP)
set(DNNL_CPU_THREADING_RUNTIME OMP)
set(DNNL_GPU_RUNTIME NONE)
set(DNNL_IS_SPINEL TRUE)
