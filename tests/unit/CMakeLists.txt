find_package(GTest CONFIG REQUIRED)

# Tests are programs and not optimised, so they need a precompiled header of their own.
add_executable(lochan_tests_precompiled EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled.cpp)
set_target_properties(lochan_tests_precompiled PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(lochan_tests_precompiled PRIVATE -O0)
target_link_libraries(lochan_tests_precompiled PRIVATE GTest::gtest_main)
target_precompile_headers(lochan_tests_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h <gtest/gtest.h>)

# One program for each part, from the folder of its name: test_delta, test_csv ...
add_custom_target(unit_tests)
get_property(parts GLOBAL PROPERTY LOCHAN_PARTS)
foreach(part ${parts})
    file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
    if(sources)
        add_executable(test_${part} EXCLUDE_FROM_ALL ${sources})
        set_target_properties(test_${part} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
        target_include_directories(test_${part} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_compile_definitions(test_${part} PRIVATE LOCHAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
        target_compile_options(test_${part} PRIVATE -O0)
        target_link_libraries(test_${part} PRIVATE lochan_${part} GTest::gtest_main)
        target_precompile_headers(test_${part} REUSE_FROM lochan_tests_precompiled)
        add_dependencies(unit_tests test_${part})
    endif()
endforeach()

# Its queries come from SQL text, and read tables.
target_link_libraries(test_ledger PRIVATE lochan_session)
# Arrow's own library checks what the public API gives.
target_link_libraries(test_api PRIVATE arrow)
