lochan_part(cli USES check diff ingest pipeline session LIBRARIES edit)

add_executable(lochan main.cpp)
target_link_libraries(lochan PRIVATE lochan_cli)
target_compile_definitions(lochan PRIVATE LOCHAN_VERSION="${PROJECT_VERSION}")
# It only parses arguments, and optimising the parser's templates takes most of a minute.
target_compile_options(lochan PRIVATE -O0)

set_source_files_properties(launch.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
    "LOCHAN_BUILD_PYTHON=\"${LOCHAN_PYTHON}\";LOCHAN_PYTHON_PACKAGES=\"${PROJECT_SOURCE_DIR}/python\"")
