# What `pip install` delivers beside the package's Python files: the module and the program.
set_target_properties(loup_cli loup_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS loup_python DESTINATION loup)
install(TARGETS loup_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
