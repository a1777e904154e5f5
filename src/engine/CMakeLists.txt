lochan_part(engine USES base storage LIBRARIES duckdb)
# The engine's own headers must not mix with other files'.
set_source_files_properties(stored_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
