find_package(hwy CONFIG REQUIRED)
lochan_part(csv USES records LIBRARIES hwy::hwy)
# Highway includes this file once for each instruction set.
set_source_files_properties(marks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
