lochan_part(cli USES check diff ingest pipeline session LIBRARIES edit)

add_executable(lochan main.cpp)
target_link_libraries(lochan PRIVATE lochan_cli)
target_compile_definitions(lochan PRIVATE LOCHAN_VERSION="${PROJECT_VERSION}")
# The parser's templates are slow to optimise. Not -O0: the linker takes its copies of std::string's code for all parts.
target_compile_options(lochan PRIVATE -O1)

set_source_files_properties(launch.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
    "LOCHAN_BUILD_PYTHON=\"${LOCHAN_PYTHON}\";LOCHAN_PYTHON_PACKAGES=\"${PROJECT_SOURCE_DIR}/python\"")
