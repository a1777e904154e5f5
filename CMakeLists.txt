cmake_minimum_required(VERSION 3.30)
project(lochan VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Files compiled together share their template instances, which are most of the work.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)
set(CMAKE_LINKER_TYPE MOLD)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# gRPC's build links only with NDEBUG; our own invariants use `ensure`, which stays on.
add_compile_definitions(NDEBUG)
# Some packages add -pthread, and only from the second configuration on; the precompiled header must agree with all.
add_compile_options(-pthread)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)
# libstdc++ refers to the thread library only weakly, which `--as-needed` would take for no need.
add_link_options(LINKER:--no-as-needed,-lpthread,--as-needed)

set(LOCHAN_PYTHON $ENV{LOCHAN_PYTHON} CACHE FILEPATH "A Python that has pyspark-client and delta-spark")

include(cmake/parts.cmake)

# From the bottom up: a part can use only those before it.
foreach(part base aws storage engine parquet plan functions records csv json table delta iceberg catalog sql lower
             analyzer files ledger session check ingest pipeline diff explore api cli connect ui)
    if(EXISTS ${PROJECT_SOURCE_DIR}/src/${part}/CMakeLists.txt)
        add_subdirectory(src/${part})
    endif()
endforeach()

include(cmake/install.cmake)
add_subdirectory(tests/unit)
add_subdirectory(tests/fuzz)

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=thread")
    target_sources(lochan-server PRIVATE tests/thread_sanitizer.cpp)
endif()
