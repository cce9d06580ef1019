set -euo pipefail

# Machine code also serves the later GPUs of its major version: 86 serves 89, and 100 serves 103.
# Only 90a has the wgmma kernels, and its PTX would fit no other GPU, so the PTX is that of 80.
architectures="75-real;80;86-real;90a-real;100-real;120-real"

if [[ -n ${CCACHE_DIR:-} ]]; then
  export CMAKE_CUDA_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  # Each build has its compilers and headers newly installed.
  export CCACHE_COMPILERCHECK=content CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
fi

pip install --quiet --no-deps --only-binary :all: --target wheels "pyarrow==26.0.*"

# CMAKE_ARGS is a list of words from the compilers' packages.
cmake -S . -B build -G Ninja $CMAKE_ARGS \
  -DBUILD_TESTING=OFF \
  -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
  -DCMAKE_CUDA_ARCHITECTURES="$architectures" \
  -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_PREFIX_PATH="$PREFIX" \
  -DLLOYDSCOPE_PYARROW_DIR="$PWD/wheels/pyarrow"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build --strip
