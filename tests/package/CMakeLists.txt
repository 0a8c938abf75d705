cmake_minimum_required(VERSION 3.25)
project(verify_proof CXX)

if(KLEDGER_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(kledger GIT_REPOSITORY ${KLEDGER_GIT_URL} GIT_TAG ${KLEDGER_GIT_TAG})
  FetchContent_MakeAvailable(kledger)
else()
  find_package(kledger REQUIRED)
endif()

add_executable(verify_proof verify_proof.cpp)
target_link_libraries(verify_proof PRIVATE kledger::verify)
