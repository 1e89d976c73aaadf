# Adds sources to a target, each folder of them as one translation unit. Most of a small file's
# compile time goes on its headers, so this builds and lints several times faster. In return, names
# in unnamed namespaces must differ within a folder.
function(loup_add_sources target)
  set(folders "")
  foreach(source IN LISTS ARGN)
    # Highway includes a file that it dispatches once more for each target.
    file(STRINGS ${source} is_dispatched REGEX "define HWY_TARGET_INCLUDE")
    if(is_dispatched OR NOT LOUP_UNITS)
      target_sources(${target} PRIVATE ${source})
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REPLACE / - folder ${folder})
    list(APPEND folders ${folder})
    string(APPEND text_of_${folder} "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    set(unit ${PROJECT_BINARY_DIR}/units/${folder}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text_of_${folder}}" @ONLY)
    target_sources(${target} PRIVATE ${unit})
    # Runs spend no time in these.
    if(folder MATCHES "^(src-cli|src-cli-sweep|src-deck|src-stages|src-library|src-lammps|src-lammps-(resume|setup)|python-.*|tests-.*)$")
      set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS -O1)
    endif()
  endforeach()
endfunction()
