find_package(Catch2 REQUIRED)

add_executable(harness support/harness.cpp)
target_link_libraries(harness PRIVATE kledger_json kledger_system)

add_library(fault_shim MODULE faults/shim.cpp)
target_compile_options(fault_shim PRIVATE -fno-sanitize=all)
target_link_options(fault_shim PRIVATE -fno-sanitize=all)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp e2e/*.cpp faults/*_test.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/support/harness.cpp)
add_executable(kledger_tests ${sources})
set_target_properties(kledger_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(kledger_tests kledger harness fault_shim)
target_link_libraries(kledger_tests PRIVATE kledger_cli PkgConfig::libarchive Catch2::Catch2 $<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:Catch2::Catch2WithMain>)
# Tests spend their time in the library, and build three times faster unoptimised.
target_compile_options(kledger_tests PRIVATE -O0)
target_compile_definitions(
  kledger_tests
  PRIVATE KLEDGER_SOURCE="${PROJECT_SOURCE_DIR}" KLEDGER_PROGRAM="$<TARGET_FILE:kledger>"
          KLEDGER_HARNESS="$<TARGET_FILE:harness>" KLEDGER_SHIM="$<TARGET_FILE:fault_shim>")

# `./run test` runs these on a sample, and `./run exhaustive` in full. They are long, so they start first.
foreach(tag repack recovery commit erasure failover kill fleet edges packs flips)
  add_test(NAME ${tag} COMMAND kledger_tests [${tag}])
  set_tests_properties(${tag} PROPERTIES LABELS exhaustive COST 100)
endforeach()

add_test(NAME unit COMMAND kledger_tests [unit])
# A cap on memory leaves no room for ASan's shadow.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  set(left_out ~[memory])
endif()
foreach(source IN LISTS sources)
  file(STRINGS ${source} end_to_end REGEX "\\[e2e\\]" LIMIT_COUNT 1)
  if(end_to_end)
    cmake_path(GET source STEM name)
    add_test(NAME ${name} COMMAND kledger_tests --filenames-as-tags "[#${name}][e2e]${left_out}")
  endif()
endforeach()

# Without the reference data these are skipped, except in CI.
function(add_data_test name filter)
  add_test(
    NAME ${name}
    COMMAND sh -c "test -d \"\${KLEDGER_TEST_DATA:-../shared/data}\" -o -n \"$CI\" || exit 77; exec \"$0\" \"$1\""
            $<TARGET_FILE:kledger_tests> ${filter}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 COST 200 ${ARGN})
endfunction()
add_data_test(data [data]~[catalog])
add_data_test(catalog [catalog] LABELS exhaustive)

add_test(NAME demo COMMAND ${CMAKE_COMMAND} -E env KLEDGER=$<TARGET_FILE:kledger> ${CMAKE_CURRENT_SOURCE_DIR}/demo)

add_subdirectory(fuzz)
