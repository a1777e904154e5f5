lochan_part(ui USES explore)

set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(assets index.html locked.html app.js app.css licences.txt report.html)
list(TRANSFORM assets PREPEND ${bundle}/)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${assets}
    COMMAND ${LOCHAN_PYTHON} ${PROJECT_SOURCE_DIR}/scripts/web.py build ${bundle}
    DEPENDS ${web_sources} ${web}/build.ts ${web}/package-lock.json
    COMMENT "Bundling the web page" VERBATIM)
target_sources(lochan_ui PRIVATE ${assets})
set_source_files_properties(assets.cpp PROPERTIES OBJECT_DEPENDS "${assets}" COMPILE_OPTIONS --embed-dir=${bundle}
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A program of its own, so that `lochan` neither carries the page nor needs Node.js to be built. It needs
# Spark Connect to read a pipeline's Python files.
add_executable(lochan-ui main.cpp)
target_link_libraries(lochan-ui PRIVATE lochan_ui lochan_connect)
