# Builds modules/xmcl against an installed OpenCV, which has no module macros.

set(XMCL_MODULE_DIR "${PROJECT_SOURCE_DIR}/modules/xmcl")

# What programs link to get OpenCV. The video libraries bring in hundreds of megabytes, so they are optional.
set(opencv_components core imgproc)
add_library(xmcl_opencv INTERFACE)
if(XMCL_WITH_VIDEOIO)
  list(APPEND opencv_components imgcodecs videoio)
  target_compile_definitions(xmcl_opencv INTERFACE XMCL_WITH_VIDEOIO)
endif()
find_package(OpenCV 4.6 REQUIRED COMPONENTS ${opencv_components})
target_link_libraries(xmcl_opencv INTERFACE ${OpenCV_LIBS})

file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS "${XMCL_MODULE_DIR}/src/*.cpp")
target_sources(xmcl PRIVATE ${module_sources})
set_target_properties(xmcl PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(xmcl PUBLIC "${XMCL_MODULE_DIR}/include")
# CVAPI_EXPORTS makes CV_EXPORTS export.
target_compile_definitions(xmcl PRIVATE CVAPI_EXPORTS XMCL_STANDALONE)
target_link_libraries(xmcl PUBLIC opencv_core PRIVATE opencv_imgproc)
