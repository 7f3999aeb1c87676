# sim/builtins is compiled with the product, cut into single functions, and embedded.

set(library_source "${PROJECT_SOURCE_DIR}/sim/builtins/library.cl")
set(library "${CMAKE_CURRENT_BINARY_DIR}/library")

add_library(clmimic_signature STATIC signature.cpp)

add_executable(pack-library pack_library.cpp)
target_link_libraries(pack-library PRIVATE clmimic_signature clmimic_llvm)
set_property(TARGET pack-library PROPERTY RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# Only these passes run, because the others invent instructions that the lowering does not know. The thresholds turn
# every conditional into selects, unless it has an effect or is marked as rare.
add_custom_command(
  OUTPUT "${library}.bc"
  COMMAND "${CLMIMIC_LLVM_TOOLS_DIR}/clang" --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -Wall -Werror -fwrapv
          -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -O1 -Xclang -disable-llvm-passes
          -Xclang -disable-lifetime-markers -Xclang -fpreserve-vec3-type
          -I "${PROJECT_SOURCE_DIR}" -MD -MF "${library}.d" -MT "${library}.bc"
          -emit-llvm -c "${library_source}" -o "${library}.unoptimised.bc"
  COMMAND "${CLMIMIC_LLVM_TOOLS_DIR}/opt" "${library}.unoptimised.bc" -o "${library}.bc"
          "-passes=function(sroa,lower-expect),always-inline,globaldce,function(sroa,instsimplify,early-cse,simplifycfg,early-cse,simplifycfg,adce)"
          -phi-node-folding-threshold=100 -two-entry-phi-node-folding-threshold=100
  DEPENDS "${library_source}"
  DEPFILE "${library}.d"
  VERBATIM)
add_custom_command(
  OUTPUT "${library}.packed"
  COMMAND pack-library "${library}.bc" "${library}.packed"
  DEPENDS pack-library "${library}.bc"
  VERBATIM)

add_library(clmimic_builtins STATIC blocks.cpp builtins.cpp conversions.cpp images.cpp library.cpp memory.cpp)
target_link_libraries(clmimic_builtins PUBLIC clmimic_llvm PRIVATE clmimic_signature clmimic_fmt)
set_source_files_properties(library.cpp PROPERTIES OBJECT_DEPENDS "${library}.packed"
                            COMPILE_DEFINITIONS "CLMIMIC_BUILTIN_LIBRARY=\"${library}.packed\"")
