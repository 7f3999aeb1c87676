# Debian has no static SLEEF. The shared one needs only libc.
find_library(SLEEF_LIBRARY sleef REQUIRED)
add_library(clmimic_math STATIC "${CMAKE_CURRENT_LIST_DIR}/math.cpp")
target_link_libraries(clmimic_math PRIVATE clmimic_vector_code "${SLEEF_LIBRARY}")
