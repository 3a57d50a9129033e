find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(xmcl_perf_${name} "${source}")
  target_include_directories(xmcl_perf_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(xmcl_perf_${name} PRIVATE xmclrt benchmark::benchmark_main)
endforeach()
