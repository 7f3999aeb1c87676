add_library(clmimic_printf STATIC "${CMAKE_CURRENT_LIST_DIR}/printf.cpp")
