include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kledger)
set(libraries base json manifest signing log map rules verdict proof)
list(TRANSFORM libraries PREPEND kledger_)
set_target_properties(kledger_proof PROPERTIES EXPORT_NAME verify)
install(TARGETS ${libraries} EXPORT kledger-targets)
install(EXPORT kledger-targets NAMESPACE kledger:: DESTINATION ${config_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/kledger TYPE INCLUDE)
write_basic_package_version_file(kledger-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES kledger-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/kledger-config-version.cmake DESTINATION ${config_folder})
install(FILES kledger.service kledger-mirror.service kledger-worker.service DESTINATION lib/systemd/system)
install(FILES kledger-import.service kledger-publish.service kledger-publish.timer DESTINATION lib/systemd/system)

# The archive holds only this component.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS kledger)

# The manual is installed with every file that it links to, each where it is in the source tree.
file(GLOB documents CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*
     ${PROJECT_SOURCE_DIR}/policies/* ${PROJECT_SOURCE_DIR}/keys/*)
set(pages ${documents})
list(FILTER pages INCLUDE REGEX "\\.md$")
foreach(page IN LISTS pages)
  cmake_path(GET page PARENT_PATH folder)
  file(READ ${page} text)
  string(REPLACE "](" "<link>" text "${text}")
  string(REGEX MATCHALL "<link>[-_./a-zA-Z0-9]+[#)]" links "${text}")
  list(TRANSFORM links REPLACE "<link>(.*)." "${folder}/\\1")
  list(APPEND documents ${links})
endforeach()
foreach(document IN LISTS documents)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${document})
  cmake_path(GET name PARENT_PATH folder)
  if(EXISTS ${document} AND NOT IS_DIRECTORY ${document})
    install(FILES ${document} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
  endif()
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/tests/data/samples DESTINATION ${CMAKE_INSTALL_DOCDIR}/tests/data)

add_custom_command(
  OUTPUT kledger.1.gz kledger.bash _kledger
  COMMAND $<TARGET_FILE:kledger> manual man | gzip -9n > kledger.1.gz
  COMMAND $<TARGET_FILE:kledger> manual bash > kledger.bash
  COMMAND $<TARGET_FILE:kledger> manual zsh > _kledger
  DEPENDS kledger)
add_custom_target(manual ALL DEPENDS kledger.1.gz)
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${made}/kledger.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/kledger.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kledger)
install(FILES ${made}/_kledger DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

# One file of each library whose code is in the program. make-packages gathers their licences.
get_property(built_in GLOBAL PROPERTY KLEDGER_LIBRARIES)
list(FILTER built_in INCLUDE REGEX "\\.a$")
foreach(header boost/version.hpp CLI/CLI.hpp fmt/core.h kainjow/mustache.hpp nlohmann/json.hpp simdjson.h)
  list(APPEND built_in /usr/include/${header})
endforeach()
list(JOIN built_in "\n" lines)
file(WRITE ${made}/built-in.txt "${lines}\n${utfcpp_include}/utf8.h\n")
install(DIRECTORY ${made}/licences TYPE DOC OPTIONAL COMPONENT licences)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kledger maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.36), poppler-utils, bubblewrap, libcurl4 (>= 7.85) | libcurl3-gnutls (>= 7.85)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libssl-dev, libsodium-dev, libfmt-dev, libsimdjson-dev, libyaml-dev")
include(CPack)
