# The compiler and libraries that scripts/provision.py installs; the Makefile names their folder.
set(LOCHAN_TOOLS $ENV{LOCHAN_TOOLS} CACHE PATH "The folder that `scripts/provision.py toolchain` prints")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LOCHAN_TOOLS)
set(CMAKE_C_COMPILER ${LOCHAN_TOOLS}/bin/x86_64-conda-linux-gnu-clang)
set(CMAKE_CXX_COMPILER ${LOCHAN_TOOLS}/bin/x86_64-conda-linux-gnu-clang++)
set(CMAKE_PREFIX_PATH ${LOCHAN_TOOLS})
