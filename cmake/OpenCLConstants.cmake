# Writes {"NAME", value} for each error and enumeration in the installed OpenCL headers, so that no list of names is
# kept by hand. Enumerations start at 0x0900; smaller numbers are flags and states, which only their context can name.
function(clmimic_write_constants output)
  set(rows "")
  foreach(header cl.h cl_ext.h cl_gl.h cl_egl.h)
    file(STRINGS "${OpenCL_INCLUDE_DIR}/CL/${header}" definitions REGEX "^#define +CL_[A-Za-z0-9_]+ +(0x....|-[0-9]+) *$")
    foreach(definition IN LISTS definitions)
      string(REGEX REPLACE "^#define +([A-Za-z0-9_]+) +([^ ]+) *$" "{\"\\1\", \\2},\n" row "${definition}")
      string(APPEND rows "${row}")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "${rows}")
endfunction()
