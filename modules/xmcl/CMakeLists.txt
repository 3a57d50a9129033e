# The build inside OpenCV's tree, through OPENCV_EXTRA_MODULES_PATH. The standalone build is at the repository's root.

set(the_description "Neural network inference on OpenCL devices")
get_filename_component(xmcl_root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

include("${xmcl_root}/cmake/RuntimeDependencies.cmake")
if(XMCL_MISSING_DEPENDENCIES)
  message(STATUS "Module opencv_xmcl is disabled: it needs ${XMCL_MISSING_DEPENDENCIES}")
  ocv_module_disable(xmcl)
endif()

# OpenCV reads this file twice; the first pass, which only collects dependencies, returns from here.
ocv_define_module(xmcl opencv_core opencv_imgproc WRAP python)

add_subdirectory("${xmcl_root}/src" runtime)
target_sources(${the_module} PRIVATE $<TARGET_OBJECTS:xmclrt>)
set_target_properties(${the_module} PROPERTIES CXX_STANDARD 17)
# Not by linking xmclrt: a static OpenCV would then have to export it.
target_include_directories(${the_module} PRIVATE "${xmcl_root}/include" ${XMCL_RUNTIME_INCLUDE_DIRS})
target_compile_definitions(${the_module} PRIVATE CL_TARGET_OPENCL_VERSION=120)
ocv_target_link_libraries(${the_module} PRIVATE ${XMCL_RUNTIME_LIBRARIES})

foreach(program opencv_test_xmcl opencv_perf_xmcl)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES CXX_STANDARD 17)
    target_include_directories(${program} PRIVATE "${xmcl_root}/test" "${xmcl_root}/test/support")
    target_compile_definitions(${program} PRIVATE $<$<BOOL:${HAVE_FFMPEG}>:XMCL_WITH_VIDEOIO>)
    # The tests write their models with the runtime's tensors, which the module hides.
    target_link_libraries(${program} PRIVATE xmclrt)
  endif()
endforeach()

if(TARGET opencv_test_xmcl)
  add_subdirectory("${xmcl_root}/test/layer" layer)
  target_link_libraries(opencv_test_xmcl PRIVATE xmcl_test_layer)
endif()
