add_library(clmimic_source_text STATIC build_options.hpp includes.hpp tokens.hpp)
set_target_properties(clmimic_source_text PROPERTIES LINKER_LANGUAGE CXX)
