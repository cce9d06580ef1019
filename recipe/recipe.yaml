# Built by scripts/package. The versions are those of pixi.toml.
package:
  name: lloydscope
  version: 0.2.0

source:
  path: ..
  filter: [CMakeLists.txt, LICENSE, app/, cmake/, core/, resources/, widgets/]

build:
  script:
    file: build.sh
    env:
      CCACHE_DIR: ${{ env.get("LLOYDSCOPE_COMPILER_CACHE", default="") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - ccache 4.14.*
    - cmake 4.4.*
    - ninja 1.13.*
    - pip
  host:
    - bzip2 1.0.*
    - cli11 2.7.*
    - cuda-cudart-static 13.0.*
    - cuda-version 13.0.*
    - eigen 5.0.*
    - hdf5 2.2.* nompi_*
    - icu 78.*
    - libdeflate 1.25.*
    - libgl-devel 1.7.*
    - libhwy 1.4.*
    - libiconv 1.18.*
    - liblzf 3.6.*
    - libopengl-devel 1.7.*
    - libtiff 4.7.*
    - libzip 1.12.*
    - lz4-c 1.10.*
    - nlohmann_json 3.12.*
    - openmpi 5.0.*
    - openssl 3.*
    - qt6-main 6.12.*
    - simdjson 4.6.*
    - tbb-devel 2023.1.*
    - vtk 9.7.*
    - xxhash 0.8.*
    - zlib 1.3.*
    - zstd 1.5.*
  run:
    - font-ttf-ubuntu
    - hdf5plugin 6.0.*
  ignore_run_exports:
    # The CUDA runtime is linked statically, and of the others only the headers are used.
    by_name: [cuda-cudart, cuda-version, libgl, nlohmann_json-abi]

tests:
  - script:
      - lloydscope --version | grep -F "$PKG_VERSION"
      - lloydscope-cli --version | grep -F "$PKG_VERSION"

about:
  summary: A desktop microscope for k-means
  license: Apache-2.0
  license_file: [LICENSE, resources/README.md]
