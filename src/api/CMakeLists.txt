lochan_part(api USES session)
target_include_directories(lochan_api PUBLIC ${PROJECT_SOURCE_DIR}/include)

if(CMAKE_POSITION_INDEPENDENT_CODE)
    add_library(lochan-library SHARED EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_link_libraries(lochan-library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,lochan_api>)
    target_link_options(lochan-library PRIVATE LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/public_symbols.map)
    set_target_properties(lochan-library PROPERTIES OUTPUT_NAME lochan
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lochan)
endif()
