add_executable(feed_forward feed_forward.cpp)
target_link_libraries(feed_forward PRIVATE dnnl)
