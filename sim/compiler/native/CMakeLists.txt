# The operations are compiled to LLVM's IR with the product, and embedded. The thresholds turn every conditional into
# a select, so that each function is one block.
set(operations "${CMAKE_CURRENT_BINARY_DIR}/operations.bc")
add_custom_command(
  OUTPUT "${operations}"
  COMMAND "${CLMIMIC_LLVM_TOOLS_DIR}/clang++" -std=c++20 -O2 -Wall -Werror -ffp-contract=off -fno-math-errno
          -fno-slp-vectorize -mllvm -phi-node-folding-threshold=100 -mllvm -two-entry-phi-node-folding-threshold=100
          -I "${PROJECT_SOURCE_DIR}" -MD -MF "${operations}.d" -MT "${operations}"
          -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/operation_table.cpp" -o "${operations}"
  DEPENDS operation_table.cpp
  DEPFILE "${operations}.d"
  VERBATIM)
# For the linter, which sees only what some target compiles.
add_library(clmimic_operation_table OBJECT EXCLUDE_FROM_ALL operation_table.cpp)

add_library(clmimic_native STATIC
  accesses.cpp
  convergence.cpp
  interleaved_accesses.cpp
  object_code.cpp
  operation_library.cpp
  region_writer.cpp
  shared_accesses.cpp
  unit.cpp
  unit_size.cpp
  values.cpp)
target_link_libraries(clmimic_native PUBLIC clmimic_program clmimic_llvm)
set_source_files_properties(operation_library.cpp PROPERTIES OBJECT_DEPENDS "${operations}")
target_compile_definitions(clmimic_native PRIVATE "CLMIMIC_OPERATIONS=\"${operations}\"")
