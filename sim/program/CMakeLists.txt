add_library(clmimic_program STATIC absent_language.cpp control_flow.cpp kernel_code.cpp operations.cpp protocol.cpp)
target_link_libraries(clmimic_program PUBLIC clmimic_icd PRIVATE cereal::cereal)
