find_package(Arrow CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)

lochan_part(connect USES pipeline session LIBRARIES Arrow::arrow_shared gRPC::grpc++ protobuf::libprotobuf)

# The protocol's descriptors come from the Python clients, so the two cannot disagree.
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/connect_descriptors.inc)
set(script ${PROJECT_SOURCE_DIR}/scripts/connect_descriptors.py)
add_custom_command(OUTPUT ${descriptors} COMMAND ${LOCHAN_PYTHON} ${script} ${descriptors} DEPENDS ${script} VERBATIM)
target_sources(lochan_connect PRIVATE ${descriptors})
target_include_directories(lochan_connect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# A program of its own, because loading Arrow and gRPC would slow the start of every other command.
add_executable(lochan-server main.cpp)
target_link_libraries(lochan-server PRIVATE lochan_connect)
