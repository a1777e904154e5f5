cmake_minimum_required(VERSION 3.16)
project(takings LANGUAGES CXX)

find_package(lochan 0.1 REQUIRED)

add_executable(takings takings.cpp)
target_link_libraries(takings PRIVATE lochan::lochan)
