set -euo pipefail

if [[ -n ${CCACHE_DIR:-} ]]; then
  export CMAKE_CUDA_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  # Each build has its compilers and headers newly installed.
  export CCACHE_COMPILERCHECK=content CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
fi

# rattler-build switches the index off.
PIP_NO_INDEX=False pip install --quiet --no-deps --only-binary :all: --target wheels "pyarrow$PYARROW_VERSION"

# CMAKE_ARGS is a list of words from the compilers' packages.
cmake -S . -B build -G Ninja $CMAKE_ARGS \
  -DBUILD_TESTING=OFF \
  -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
  -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_PREFIX_PATH="$PREFIX" \
  -DLLOYDSCOPE_ALL_GPUS=ON \
  -DLLOYDSCOPE_PYARROW_DIR="$PWD/wheels/pyarrow" \
  -DPython_EXECUTABLE="$PYTHON"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build --strip
