add_library(clmimic_source_text STATIC build_options.cpp includes.cpp macro_expansion.cpp macros.cpp tokens.cpp)
