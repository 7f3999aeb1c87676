# The only part of the product that sees Clang or LLVM.

# Debian's CMake packages for Clang lead to the shared LLVM, which takes three times as long to start as the static one.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
function(clmimic_ask_llvm_config result)
  execute_process(COMMAND "${LLVM_CONFIG}" ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()
clmimic_ask_llvm_config(CLMIMIC_LLVM_INCLUDE_DIR --includedir)
clmimic_ask_llvm_config(CLMIMIC_LLVM_LIBRARY_DIR --libdir)
clmimic_ask_llvm_config(CLMIMIC_LLVM_TOOLS_DIR --bindir)
clmimic_ask_llvm_config(CLMIMIC_LLVM_VERSION --version)
clmimic_ask_llvm_config(llvm_libraries --link-static --libfiles
  bitreader bitwriter coverage frontenddriver frontendhlsl frontendopenmp ipo irreader linker option passes windowsdriver
  x86codegen)
separate_arguments(llvm_libraries)

set(clang_libraries CodeGen Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_libraries REPLACE ".+" "${CLMIMIC_LLVM_LIBRARY_DIR}/libclang\\0.a")
find_library(ZLIB_STATIC_LIBRARY libz.a REQUIRED)

add_library(clmimic_llvm INTERFACE)
target_include_directories(clmimic_llvm SYSTEM INTERFACE "${CLMIMIC_LLVM_INCLUDE_DIR}")
target_link_libraries(clmimic_llvm INTERFACE ${clang_libraries} ${llvm_libraries} "${ZLIB_STATIC_LIBRARY}"
                      zstd::libzstd_static Threads::Threads)

add_subdirectory(assembly)
add_subdirectory(builtins)
add_subdirectory(lowering)
add_subdirectory(native)

# The ICD looks for the compiler beside itself.
add_executable(clmimic-compiler
  call_graph.cpp
  constructs.cpp
  description.cpp
  dialect.cpp
  extension_declarations.cpp
  extensions.cpp
  frontend.cpp
  leniencies.cpp
  limits.cpp
  main.cpp
  recursion.cpp
  service.cpp
  source_files.cpp
  unset_marks.cpp)
set_target_properties(clmimic-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
                      POSITION_INDEPENDENT_CODE OFF)
target_link_libraries(clmimic-compiler PRIVATE clmimic_assembly clmimic_lowering clmimic_native clmimic_builtins
                      clmimic_program clmimic_source_text clmimic_llvm)
# With nothing to load or relocate it starts at once. The build id is how the ICD tells one compiler from another.
target_link_options(clmimic-compiler PRIVATE -static LINKER:--gc-sections LINKER:--build-id)
# LLVM names these for plug-ins and home directories. The compiler needs neither, and a static glibc lacks them.
foreach(function dlopen getpwnam_r getpwuid_r)
  target_link_options(clmimic-compiler PRIVATE LINKER:--wrap=${function} LINKER:--defsym=__wrap_${function}=abort)
endforeach()

string(REGEX MATCH "^[0-9]+" llvm_major "${CLMIMIC_LLVM_VERSION}")
set(base_header "${CLMIMIC_LLVM_LIBRARY_DIR}/clang/${llvm_major}/include/opencl-c-base.h")
set_source_files_properties(dialect.cpp PROPERTIES COMPILE_DEFINITIONS "CLMIMIC_BASE_HEADER=\"${base_header}\""
                            OBJECT_DEPENDS "${base_header}")
