find_package(GTest REQUIRED)

add_subdirectory(layer)

# CTest starts each binary once: opening an OpenCL driver takes longer than most tests.
function(xmcl_add_test_binary name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . support)
  target_link_libraries(${name} PRIVATE xmcl_test_layer GTest::gmock GTest::gtest_main)
  # Test code takes long to optimise, and gains nothing by it.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OPENCL_LAYERS=$<TARGET_FILE:xmcl_test_layer>")
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^layer/")
xmcl_add_test_binary(xmcl_test_runtime ${sources})
target_include_directories(xmcl_test_runtime PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(xmcl_test_runtime PRIVATE XMCL_TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(xmcl_test_runtime PRIVATE xmclrt xmcl_command_parts)

if(XMCL_WITH_OPENCV)
  # test_main.cpp belongs to opencv_ts.
  file(GLOB sources CONFIGURE_DEPENDS "${XMCL_MODULE_DIR}/test/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/test_main\\.cpp$")
  xmcl_add_test_binary(opencv_test_xmcl ${sources})
  target_compile_definitions(opencv_test_xmcl PRIVATE XMCL_STANDALONE)
  # The tests write their models with the runtime's tensors, which the library hides.
  target_link_libraries(opencv_test_xmcl PRIVATE xmcl::xmcl xmcl_opencv xmclrt)
endif()
