file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(spinel ${sources})
add_dependencies(spinel dnnl)
target_include_directories(spinel PRIVATE . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(spinel PRIVATE cxxopts::cxxopts nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(spinel PRIVATE <nlohmann/json.hpp> <functional> <sstream>)
target_compile_options(spinel PRIVATE -Og) # quicker to build
set_source_files_properties(bench/roofline.cpp bench/tensors.cpp bench/replay.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-ffp-contract=fast" SKIP_PRECOMPILE_HEADERS ON)
# The library that it loads may bring a newer C++ runtime.
target_link_options(spinel PRIVATE -static-libstdc++ -static-libgcc)

# The library lies at the same place from the program in the build folder as it does once installed.
file(RELATIVE_PATH library_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(spinel PRIVATE CXXOPTS_NO_REGEX SPINEL_LIBRARY_FOLDER="${library_folder}")
set_target_properties(spinel PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
cmake_path(SET library_folder NORMALIZE "${PROJECT_BINARY_DIR}/bin/${library_folder}")
add_custom_command(TARGET spinel POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory "${library_folder}"
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:dnnl> "${library_folder}/libdnnl.so.3"
    COMMAND ${CMAKE_COMMAND} -E create_symlink libdnnl.so.3 "${library_folder}/libspinel.so")

install(TARGETS spinel)
install(FILES "${library_folder}/libspinel.so" TYPE LIB)
