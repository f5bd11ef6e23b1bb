# llama.cpp's library, with its own defaults for a native release build, and the driver that measures it.
cmake_minimum_required(VERSION 3.14)
project(llama_peer C CXX)

set(BUILD_SHARED_LIBS OFF CACHE BOOL "")
set(GGML_NATIVE ON CACHE BOOL "")
add_subdirectory(${LLAMA_SOURCE} llama.cpp)

add_executable(llama-peer peer.cpp)
target_compile_features(llama-peer PRIVATE cxx_std_17)
target_compile_options(llama-peer PRIVATE -Wno-deprecated-declarations)
target_link_libraries(llama-peer PRIVATE llama)
