file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(lochan_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_precompile_headers(lochan_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

# lochan_part(NAME [USES part...] [LIBRARIES library...])
#
# Makes the library lochan_NAME from every source under this folder but main.cpp. Its headers are offered through a
# folder that holds no other part's, so including a part that is not among USES, or below them, does not compile.
function(lochan_part name)
    cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES;LIBRARIES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    list(TRANSFORM part_USES PREPEND lochan_)

    set(headers ${PROJECT_BINARY_DIR}/parts/${name})
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)

    add_library(lochan_${name} STATIC ${sources})
    target_include_directories(lochan_${name} PUBLIC ${headers})
    target_link_libraries(lochan_${name} PUBLIC ${part_USES} PRIVATE ${part_LIBRARIES})
    target_precompile_headers(lochan_${name} REUSE_FROM lochan_precompiled)
    set_property(GLOBAL APPEND PROPERTY LOCHAN_PARTS ${name})
endfunction()
