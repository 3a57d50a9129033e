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

# A target of its own, since linting needs the headers and nothing else built.
add_custom_target(xmcl_schemas)
add_dependencies(xmclrt xmcl_schemas)

# Compiles the schema.fbs of a folder, for the sources beside it.
function(xmcl_add_schema folder)
  get_filename_component(name "${folder}" NAME)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(OUTPUT "${output}/schema_generated.h"
    COMMAND "${XMCL_FLATC}" --cpp --scoped-enums ${ARGN} -o "${output}" "${root}/src/${folder}/schema.fbs"
    DEPENDS "${root}/src/${folder}/schema.fbs"
    VERBATIM)
  target_sources(xmcl_schemas PRIVATE "${output}/schema_generated.h")
  file(GLOB readers "${folder}/*.cpp")
  # Without its parsing of text in a fixed locale, which is not used, FlatBuffers needs no library.
  set_source_files_properties(${readers} PROPERTIES
    COMPILE_OPTIONS "-isystem;${output}"
    COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)
endfunction()

xmcl_add_schema(import/tflite)
xmcl_add_schema(container --gen-object-api)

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
