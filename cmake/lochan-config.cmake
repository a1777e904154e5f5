# For `find_package(lochan)`. It lies in lib/cmake/lochan of the environment that Lochan is installed in.
if(NOT TARGET lochan::lochan)
    get_filename_component(lochan_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(lochan::lochan SHARED IMPORTED)
    set_target_properties(lochan::lochan PROPERTIES
        IMPORTED_LOCATION "${lochan_prefix}/lib/lochan/liblochan.so"
        IMPORTED_SONAME liblochan.so
        INTERFACE_INCLUDE_DIRECTORIES "${lochan_prefix}/include"
        INTERFACE_COMPILE_FEATURES cxx_std_17
        # What it needs lies beside it, and may be newer than what the linker would find by itself.
        INTERFACE_LINK_OPTIONS "LINKER:-rpath-link,${lochan_prefix}/lib/lochan")
    unset(lochan_prefix)
endif()
