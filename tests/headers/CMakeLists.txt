# The public headers must compile, without a warning, in the oldest standards that they support.

add_executable(headers_c99 c99.c)
add_executable(headers_cxx11 cxx11.cpp)
add_executable(headers_cxx11_no_exceptions cxx11.cpp)
target_compile_options(headers_cxx11_no_exceptions PRIVATE -fno-exceptions)

foreach(program headers_c99 headers_cxx11 headers_cxx11_no_exceptions)
    set_target_properties(${program} PROPERTIES
        C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 11 CXX_EXTENSIONS OFF)
    target_compile_options(${program} PRIVATE -Wall -Wextra -Wpedantic -Werror)
    target_link_libraries(${program} PRIVATE dnnl)
    add_test(NAME ${program} COMMAND ${program})
endforeach()
