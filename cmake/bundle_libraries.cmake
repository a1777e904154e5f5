# Run on installing: copies every library that was taken from the toolchain, and points our own files at the copies.
cmake_policy(VERSION 4.4)
set(folder ${CMAKE_INSTALL_PREFIX}/lib/lochan)
file(GLOB programs ${CMAKE_INSTALL_PREFIX}/bin/lochan*)
file(GLOB libraries ${folder}/liblochan*.so)

# Iceberg's REST client opens libcurl by name, so no file's dependencies need lead to it.
set(opened ${LOCHAN_TOOLS}/lib/libcurl.so.4)
set(glibc "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util)\\.so")
foreach(file ${programs} ${libraries})
    file(RPATH_SET FILE ${file} NEW_RPATH ${LOCHAN_TOOLS}/lib)
endforeach()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${libraries} ${opened} DIRECTORIES ${LOCHAN_TOOLS}/lib
     PRE_EXCLUDE_REGEXES ${glibc} RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX conflicting)
foreach(library ${needed} ${opened})
    cmake_path(GET library FILENAME name)
    list(APPEND names ${name})
endforeach()

# Under the names that they are asked for, and not as links, which a wheel cannot hold.
foreach(name ${names} ${conflicting_FILENAMES})
    file(COPY_FILE ${LOCHAN_TOOLS}/lib/${name} ${folder}/${name})
endforeach()
foreach(program ${programs})
    file(RPATH_SET FILE ${program} NEW_RPATH "$ORIGIN/../lib/lochan")
endforeach()
foreach(library ${libraries})
    file(RPATH_SET FILE ${library} NEW_RPATH "$ORIGIN")
endforeach()
