# AWS's library and those below it are slow to load, so they sit in a module that only an S3 path brings in.
add_library(lochan_aws_header INTERFACE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/parts/aws)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/parts/aws/aws SYMBOLIC)
target_include_directories(lochan_aws_header INTERFACE ${PROJECT_BINARY_DIR}/parts/aws)
target_link_options(lochan_aws_header INTERFACE "LINKER:-rpath,$ORIGIN/../lib/lochan")

add_library(lochan-s3 MODULE client.cpp connection.cpp)
target_link_libraries(lochan-s3 PRIVATE lochan_aws_header aws-cpp-sdk-s3 aws-cpp-sdk-core aws-crt-cpp)
set_target_properties(lochan-s3 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lochan
                                           CXX_VISIBILITY_PRESET hidden)
# It only passes calls on.
target_compile_options(lochan-s3 PRIVATE -O0)
