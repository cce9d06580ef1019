# The target Lloydscope::arrow: Arrow's and Parquet's C++ libraries, as Apache's pyarrow wheel has them.
# They need no Python.
file(GLOB site_packages "$ENV{CONDA_PREFIX}/lib/python3.??/site-packages/pyarrow")
find_path(LLOYDSCOPE_PYARROW_DIR include/parquet/file_reader.h HINTS ${site_packages} REQUIRED
  DOC "The folder pyarrow of an unpacked wheel")
file(GLOB LLOYDSCOPE_ARROW_LIBRARIES CONFIGURE_DEPENDS
  ${LLOYDSCOPE_PYARROW_DIR}/libarrow.so.* ${LLOYDSCOPE_PYARROW_DIR}/libparquet.so.*)
set(LLOYDSCOPE_ARROW_LIBRARIES ${LLOYDSCOPE_ARROW_LIBRARIES} CACHE INTERNAL "")

add_library(Lloydscope::arrow INTERFACE IMPORTED GLOBAL)
target_include_directories(Lloydscope::arrow INTERFACE ${LLOYDSCOPE_PYARROW_DIR}/include)
# libparquet exports its own copy of OpenSSL, for encryption that is not used here. The shared one must
# be found first, or other libraries would call that copy.
find_library(CRYPTO_LIBRARY crypto REQUIRED)
target_link_libraries(Lloydscope::arrow INTERFACE ${LLOYDSCOPE_ARROW_LIBRARIES})
target_link_options(Lloydscope::arrow INTERFACE
  "LINKER:--push-state,--no-as-needed,${CRYPTO_LIBRARY},--pop-state")
