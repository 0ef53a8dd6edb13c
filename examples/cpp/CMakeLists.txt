cmake_minimum_required(VERSION 3.25)
project(lesson LANGUAGES CXX)

find_package(fewsight REQUIRED)
add_executable(lesson lesson.cc)
target_link_libraries(lesson PRIVATE fewsight::fewsight)
