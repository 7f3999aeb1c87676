add_library(clmimic_assembly STATIC assembly.cpp gcn.cpp machine.cpp mnemonic.cpp ptx.cpp ptx_video.cpp syntax.cpp)
target_link_libraries(clmimic_assembly PRIVATE clmimic_builtins clmimic_llvm clmimic_fmt)
