# Built by scripts/package.
context:
  pixi: ${{ load_from_file("../pixi.toml") }}

package:
  name: lloydscope
  version: ${{ pixi.workspace.version }}

source:
  path: ..
  filter: [CMakeLists.txt, LICENSE, pixi.toml, app/, cmake/, core/, resources/, widgets/]

build:
  script:
    file: build.sh
    env:
      CCACHE_DIR: ${{ env.get("LLOYDSCOPE_COMPILER_CACHE", default="") }}
      PYARROW_VERSION: ${{ pixi["pypi-dependencies"].pyarrow }}

requirements:
  build:
    - gcc_linux-64 ${{ pixi.dependencies.gxx }}
    - gxx_linux-64 ${{ pixi.dependencies.gxx }}
    - cuda-nvcc_linux-64 ${{ pixi.dependencies["cuda-nvcc"] }}
    - ${{ stdlib("c") }}
    - ccache ${{ pixi.dependencies["ccache"] }}
    - cmake ${{ pixi.dependencies["cmake"] }}
    - ninja ${{ pixi.dependencies["ninja"] }}
    - pip
  host:
    - bzip2 ${{ pixi.dependencies["bzip2"] }}
    - cli11 ${{ pixi.dependencies["cli11"] }}
    - cuda-cudart-static ${{ pixi.dependencies["cuda-cudart-static"] }}
    - cuda-version ${{ pixi.dependencies["cuda-version"] }}
    - eigen ${{ pixi.dependencies["eigen"] }}
    - giflib ${{ pixi.dependencies["giflib"] }}
    - hdf5 ${{ pixi.dependencies["hdf5"] }} nompi_*
    # Only so that the module is built for a Python that has it.
    - hdf5plugin ${{ pixi.dependencies["hdf5plugin"] }}
    - icu ${{ pixi.dependencies["icu"] }}
    - libdeflate ${{ pixi.dependencies["libdeflate"] }}
    - libgl-devel ${{ pixi.dependencies["libgl-devel"] }}
    - libhwy ${{ pixi.dependencies["libhwy"] }}
    - libiconv ${{ pixi.dependencies["libiconv"] }}
    - libjpeg-turbo ${{ pixi.dependencies["libjpeg-turbo"] }}
    - liblzf ${{ pixi.dependencies["liblzf"] }}
    - libopengl-devel ${{ pixi.dependencies["libopengl-devel"] }}
    - libpng ${{ pixi.dependencies["libpng"] }}
    - libtiff ${{ pixi.dependencies["libtiff"] }}
    - libzip ${{ pixi.dependencies["libzip"] }}
    - lz4-c ${{ pixi.dependencies["lz4-c"] }}
    - nanobind ${{ pixi.feature.wheel.dependencies.nanobind }}
    - nlohmann_json ${{ pixi.dependencies["nlohmann_json"] }}
    - openmpi ${{ pixi.dependencies["openmpi"] }}
    - openssl ${{ pixi.dependencies["openssl"] }}
    - pugixml ${{ pixi.dependencies["pugixml"] }}
    - python
    - qt6-main ${{ pixi.dependencies["qt6-main"] }}
    - simdjson ${{ pixi.dependencies["simdjson"] }}
    - tbb-devel ${{ pixi.dependencies["tbb-devel"] }}
    - vtk ${{ pixi.dependencies["vtk"] }}
    - xxhash ${{ pixi.dependencies["xxhash"] }}
    - zlib ${{ pixi.dependencies["zlib"] }}
    - zstd ${{ pixi.dependencies["zstd"] }}
  run:
    - font-ttf-ubuntu
    - hdf5plugin ${{ pixi.dependencies["hdf5plugin"] }}
    - numpy >=1.26
    - python
  ignore_run_exports:
    # The CUDA runtime is linked statically, and of the others only the headers are used.
    by_name: [cuda-cudart, cuda-version, libgl, nlohmann_json-abi]

tests:
  - script:
      - lloydscope --version | grep -F "$PKG_VERSION"
      - lloydscope-cli --version | grep -F "$PKG_VERSION"
      - python -c "import lloydscope; assert lloydscope.cluster([[0], [2]], 1).inertia == 2"

about:
  summary: A desktop microscope for k-means
  license: Apache-2.0
  license_file: [LICENSE, resources/README.md]
