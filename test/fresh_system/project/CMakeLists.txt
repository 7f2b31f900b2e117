# A project that knows Google Benchmark, and not benchrun.
cmake_minimum_required(VERSION 3.22)
project(hashing CXX)
find_package(benchmark REQUIRED)
add_executable(hash_benchmark hash_benchmark.cpp)
target_link_libraries(hash_benchmark PRIVATE benchmark::benchmark_main)
