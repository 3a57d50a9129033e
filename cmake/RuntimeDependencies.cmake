# Finds what the runtime needs, for both builds, and sets:
#   XMCL_MISSING_DEPENDENCIES  empty if everything is there
#   XMCL_RUNTIME_INCLUDE_DIRS
#   XMCL_RUNTIME_LIBRARIES     paths, because an imported target breaks the export of a static OpenCV
#   XMCL_FLATC                 FlatBuffers' schema compiler

set(XMCL_MISSING_DEPENDENCIES "")
set(XMCL_RUNTIME_INCLUDE_DIRS "")
set(XMCL_RUNTIME_LIBRARIES "")

foreach(header CL/opencl.hpp flatbuffers/flatbuffers.h fmt/core.h nlohmann/json.hpp protozero/pbf_reader.hpp xxhash.h
    zlib.h)
  string(MAKE_C_IDENTIFIER "XMCL_INCLUDE_${header}" folder)
  find_path(${folder} ${header})
  mark_as_advanced(${folder})
  if(${folder})
    list(APPEND XMCL_RUNTIME_INCLUDE_DIRS "${${folder}}")
  else()
    list(APPEND XMCL_MISSING_DEPENDENCIES ${header})
  endif()
endforeach()

foreach(library OpenCL fmt xxhash z)
  find_library(XMCL_LIBRARY_${library} ${library})
  mark_as_advanced(XMCL_LIBRARY_${library})
  if(XMCL_LIBRARY_${library})
    list(APPEND XMCL_RUNTIME_LIBRARIES "${XMCL_LIBRARY_${library}}")
  else()
    list(APPEND XMCL_MISSING_DEPENDENCIES lib${library})
  endif()
endforeach()
list(APPEND XMCL_RUNTIME_LIBRARIES -pthread ${CMAKE_DL_LIBS})

find_program(XMCL_FLATC flatc)
mark_as_advanced(XMCL_FLATC)
if(NOT XMCL_FLATC)
  list(APPEND XMCL_MISSING_DEPENDENCIES flatc)
endif()

list(JOIN XMCL_MISSING_DEPENDENCIES ", " XMCL_MISSING_DEPENDENCIES)
