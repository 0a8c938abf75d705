cmake_minimum_required(VERSION 3.25)
project(
  kledger
  VERSION 0.1.0
  DESCRIPTION "A git-backed transparency log for KernelIndex citations"
  LANGUAGES CXX)

option(KLEDGER_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KLEDGER_PROGRAM "Build the kledger program as well as the library" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these inside its own std::string and std::variant (GCC bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread)
endif()

include(GNUInstallDirs)
include(ledger/targets.cmake)
add_subdirectory(ledger)
add_subdirectory(verifier)
if(KLEDGER_PROGRAM)
  add_subdirectory(verifier/packaging)
endif()

if(KLEDGER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
