# A directory of its own, because the module's tests use it in OpenCV's tree too.
add_library(xmcl_test_layer SHARED layer.cpp references.cpp)
set_target_properties(xmcl_test_layer PROPERTIES CXX_STANDARD 17)
target_include_directories(xmcl_test_layer PUBLIC .)
target_include_directories(xmcl_test_layer SYSTEM PRIVATE ${XMCL_RUNTIME_INCLUDE_DIRS})
# OpenCV's tree hides symbols by default.
target_compile_options(xmcl_test_layer PRIVATE -fvisibility=default)
target_link_libraries(xmcl_test_layer PRIVATE ${CMAKE_DL_LIBS})
