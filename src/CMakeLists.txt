# The runtime, as objects that both builds put into the module's library. Needs cmake/RuntimeDependencies.cmake.

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(xmclrt OBJECT ${sources})
set_target_properties(xmclrt PROPERTIES
  CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(xmclrt PUBLIC "${root}/include" PRIVATE "${root}/src")
target_include_directories(xmclrt SYSTEM PUBLIC ${XMCL_RUNTIME_INCLUDE_DIRS})
target_compile_definitions(xmclrt PUBLIC
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(xmclrt PUBLIC ${XMCL_RUNTIME_LIBRARIES})

set(schema "${root}/src/import/tflite/schema.fbs")
set(schema_folder "${CMAKE_CURRENT_BINARY_DIR}/tflite")
add_custom_command(OUTPUT "${schema_folder}/schema_generated.h"
  COMMAND "${XMCL_FLATC}" --cpp --scoped-enums -o "${schema_folder}" "${schema}"
  DEPENDS "${schema}"
  VERBATIM)
# A target of its own, since linting needs the header and nothing else built.
add_custom_target(xmcl_schemas DEPENDS "${schema_folder}/schema_generated.h")
add_dependencies(xmclrt xmcl_schemas)
file(GLOB tflite_sources import/tflite/*.cpp)
# Without its parsing of text in a fixed locale, which is not used, FlatBuffers needs no library.
set_source_files_properties(${tflite_sources} PROPERTIES
  COMPILE_OPTIONS "-isystem;${schema_folder}"
  COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)

function(xmcl_embed function folder pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/${pattern}")
  list(TRANSFORM files PREPEND "${folder}/" OUTPUT_VARIABLE paths)
  set(script "${root}/cmake/EmbedFiles.cmake")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -DFUNCTION=${function} "-DFOLDER=${folder}" "-DFILES=${files}" "-DOUTPUT=${output}"
            -P "${script}"
    DEPENDS ${paths} "${script}"
    VERBATIM)
  target_sources(xmclrt PRIVATE "${output}")
endfunction()

xmcl_embed(kernelFiles "${root}/opencl" *.cl)
xmcl_embed(presetFiles "${root}/src/vision/presets" *)
