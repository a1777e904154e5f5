# `cmake --install` makes a folder that needs only glibc, and can be moved. The wheel holds that folder.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(lochan-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS lochan lochan-server lochan-ui RUNTIME DESTINATION bin)
install(TARGETS lochan-s3 LIBRARY DESTINATION lib/lochan)
if(TARGET lochan-library)
    install(TARGETS lochan-library LIBRARY DESTINATION lib/lochan)
    install(DIRECTORY include/lochan DESTINATION include)
    install(FILES cmake/lochan-config.cmake ${PROJECT_BINARY_DIR}/lochan-config-version.cmake
            DESTINATION lib/cmake/lochan)
endif()
# For a system that has none of its own.
install(DIRECTORY ${LOCHAN_TOOLS}/share/zoneinfo DESTINATION share/lochan REGEX "/(right|posix|build)$" EXCLUDE)
install(CODE "set(LOCHAN_TOOLS \"${LOCHAN_TOOLS}\")")
install(SCRIPT cmake/bundle_libraries.cmake)
