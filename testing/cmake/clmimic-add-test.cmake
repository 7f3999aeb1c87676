# clmimic_add_test(NAME name COMMAND program [argument...]
#                  [PROFILES profile...] [OPTIONS option...] [TRACE file] [REPLAY_OPTIONS option...]
#                  [WORKING_DIRECTORY directory] [PROPERTIES property value...])
#
# Adds the test NAME.PROFILE for each profile, which runs the command under `clmimic run` with OPTIONS, and NAME.replay,
# which runs it under `clmimic replay` with REPLAY_OPTIONS. With neither PROFILES nor TRACE, the profile is `generic`.

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

function(clmimic_add_test)
  set(single NAME TRACE WORKING_DIRECTORY)
  set(several COMMAND PROFILES OPTIONS REPLAY_OPTIONS PROPERTIES)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "${single}" "${several}")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "clmimic_add_test does not know these arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND)
    message(FATAL_ERROR "clmimic_add_test needs a NAME and a COMMAND")
  elseif("PROFILES" IN_LIST arg_KEYWORDS_MISSING_VALUES OR "TRACE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "clmimic_add_test(NAME ${arg_NAME}) has PROFILES or TRACE with nothing after it")
  endif()

  # A list would lose an empty word and split one with a semicolon. So these hold code that names each word's variable.
  foreach(keyword IN LISTS several)
    set(words_of_${keyword} "")
  endforeach()
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    if("${ARGV${index}}" IN_LIST single OR "${ARGV${index}}" IN_LIST several)
      set(keyword "${ARGV${index}}")
    elseif(keyword STREQUAL "COMMAND" AND words_of_COMMAND STREQUAL "")
      set(program "${ARGV${index}}")
      set(words_of_COMMAND [["${program}"]])
    else()
      string(APPEND words_of_${keyword} " \"\${ARGV${index}}\"")
    endif()
  endforeach()
  # As add_test does. The target may be defined later.
  if(program MATCHES "^[A-Za-z0-9_.:+-]+$")
    set(program "$<IF:$<TARGET_EXISTS:${program}>,$<$<TARGET_EXISTS:${program}>:$<TARGET_FILE:${program}>>,${program}>")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  set(rest [[ WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
    set_tests_properties("${test}" PROPERTIES LABELS clmimic]])
  set(add [[add_test(NAME "${test}" COMMAND clmimic::clmimic]])

  if(NOT DEFINED arg_PROFILES AND NOT DEFINED arg_TRACE)
    set(arg_PROFILES generic)
  endif()
  foreach(profile IN LISTS arg_PROFILES)
    set(test "${arg_NAME}.${profile}")
    if(profile MATCHES "/|\\.(toml|trace)$")
      get_filename_component(profile "${profile}" ABSOLUTE)
      get_filename_component(stem "${profile}" NAME_WLE)
      set(test "${arg_NAME}.${stem}")
    endif()
    cmake_language(EVAL CODE
      "${add} run --as \"\${profile}\" ${words_of_OPTIONS} -- ${words_of_COMMAND} ${rest} ${words_of_PROPERTIES})")
  endforeach()

  if(DEFINED arg_TRACE)
    set(test "${arg_NAME}.replay")
    set(trace "${arg_TRACE}")
    if(NOT trace MATCHES "^\\$<")
      get_filename_component(trace "${trace}" ABSOLUTE)
    endif()
    cmake_language(EVAL CODE
      "${add} replay \"\${trace}\" ${words_of_REPLAY_OPTIONS} -- ${words_of_COMMAND} ${rest} ${words_of_PROPERTIES})")
  endif()
endfunction()

cmake_policy(POP)
