add_library(clmimic_sealing STATIC defusing.cpp inlining.cpp options.cpp outline.cpp plain_view.cpp sealing.cpp texts.cpp)
target_link_libraries(clmimic_sealing PUBLIC clmimic_source_text clmimic_icd)
