# Builds every template and static file into kledger_web, as the rows of the table in assets.cpp.
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/templates/* ${CMAKE_CURRENT_LIST_DIR}/static/*)
set(rows "")
foreach(asset IN LISTS assets)
  string(MAKE_C_IDENTIFIER ${asset} symbol)
  kledger_embed(web ${symbol} ${CMAKE_CURRENT_LIST_DIR}/${asset})
  string(APPEND rows "{\"${asset}\",\n#include \"${symbol}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/assets.inc CONTENT "@rows@" @ONLY)

find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
target_include_directories(kledger_web SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
