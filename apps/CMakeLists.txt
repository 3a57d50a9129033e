find_package(CLI11 REQUIRED)

# Apart from the command, so that tests can link them.
add_library(xmcl_command_parts OBJECT files.cpp npy.cpp preparation_notice.cpp)
target_include_directories(xmcl_command_parts PUBLIC .)
target_link_libraries(xmcl_command_parts PRIVATE xmclrt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources files.cpp npy.cpp preparation_notice.cpp)
if(NOT XMCL_WITH_VIDEOIO)
  list(FILTER sources EXCLUDE REGEX "^run")
endif()

add_executable(xmcl_command ${sources})
set_target_properties(xmcl_command PROPERTIES OUTPUT_NAME xmcl)
target_compile_definitions(xmcl_command PRIVATE XMCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(xmcl_command PRIVATE xmclrt xmcl_command_parts CLI11::CLI11)
if(XMCL_WITH_VIDEOIO)
  target_link_libraries(xmcl_command PRIVATE xmcl::xmcl xmcl_opencv)
endif()
