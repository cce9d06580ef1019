#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Script.h"
#include "tests/fuzz/Target.h"

// An input is the script of an HDF5 file. Each seed is a small file of one layout.
namespace lloydscope::fuzz {
namespace {

constexpr const char* arrays = R"(/cube >f4 5x3x4/2x2x3 1 2 nan
/wavelength f8 4 400 410 420 440
/wavelength@units s - nm
/again link /cube)";

constexpr const char* group = R"(/g/mass f8 5 1 2
/g/pos i2 5x3/2x3 1 2 3
/g/name s 5 a b c d e
/g/kind enum 5 0 1
/g/loop hard /g)";

constexpr const char* compound = R"(/t id:u8,pos:f4*3,name:S4,note:s,ok:bool 5/2 7 1 2 3 ab cd 1)";

constexpr const char* sparse = R"(/m/data f4 6 1 2 3 4 5 6
/m/indices i4 6/4 0 2 2 1 4 1
/m/indptr i8 4 0 1 3 6
/m@shape i8 2 5 3
/m@format s - csc)";

constexpr const char* annData = R"(/@encoding-type s - anndata
/X/data f4 3 1 2 3
/X/indices i4 3 0 1 1
/X/indptr i4 6 0 1 2 3 3 3
/X@shape i8 2 5 2
/X@encoding-type s - csr_matrix
/obs@_index s - _index
/obs@column-order s 3 type n old
/obs/_index s 5 a b c d e
/obs/type/codes i1 5 0 1 -1
/obs/type/categories s 2 B T
/obs/n/values i8 5 7 8
/obs/n/mask bool 5 0 1
/obs/__categories/old s 2 u v
/obs/old i1 5 0 1
/obs/old@categories ref - /obs/__categories/old
/var@_index s - _index
/var@column-order s 1 feature_types
/var/_index s 2 g h
/var/feature_types s 2 Gene%20Expression Peaks
/obsm/X_pca f4 5x2 1 2 3)";

constexpr const char* oldAnnData = R"(/X f4 5x2 1 2 3
/obs index:S4,louvain:i1,n:f4 5 a 0 1 b 1 2
/var index:S4 2 g h
/obsm X_pca:f4*3 5 1 2
/uns/louvain_categories S2 2 x y)";

constexpr const char* tenX = R"(/matrix/data i4 3 1 2 3
/matrix/indices i8 3 0 1 1
/matrix/indptr i8 4 0 1 2 3
/matrix/shape i4 2 2 3
/matrix/barcodes S8 3 AA AC AG
/matrix/features/name S8 2 g h
/matrix/features/feature_type S16 2 Gene%20Expression Antibody)";

constexpr const char* loom = R"(/matrix f4 3x5/2x2 1 2
/layers/spliced u2 3x5 1
/col_attrs/CellID S12 5 a&amp;b &#228; &#x20AC; d e
/col_attrs/umap f8 5x2 1 2 3
/row_attrs/Gene s 3 g h i)";

constexpr const char* matlab = R"(/A f8 3x5 1 2
/A@MATLAB_class S6 - double
/S/data f8 2 1 2
/S/ir u8 2 0 3
/S/jc u8 3 0 1 2
/S@MATLAB_class S6 - double
/S@MATLAB_sparse u8 - 4
/s@MATLAB_class S6 - struct
/s/e u8 2 0
/s/e@MATLAB_class S7 - logical
/s/e@MATLAB_empty u1 - 1)";

constexpr const char* netCdf = R"(/@_NCProperties s - version=2
/site s 5 a b c d e
/site@CLASS S16 - DIMENSION_SCALE
/band f4 3 400 500 600
/band@CLASS S16 - DIMENSION_SCALE
/band@NAME S8 - band
/band@units s - nm
/lat f8 5 50 51
/lat@DIMENSION_LIST refs 1 /site
/v i2 5x3 1 -2 99
/v@DIMENSION_LIST refs 2 /site /band
/band@REFERENCE_LIST dataset:ref,dimension:u4 1 /v 1
/v@coordinates s - lat
/v@_FillValue i2 1 99
/v@_Unsigned s - true
/v@scale_factor f4 1 0.5
/v@add_offset f8 1 7
/v@valid_range i2 2 0 98)";

constexpr const char* nexus = R"(/@default s - entry
/entry@NX_class s - NXentry
/entry/data@NX_class s - NXdata
/entry/data@signal s - counts
/entry/data@axes s 3 y . energy
/entry/data@energy_indices i4 1 2
/entry/data/counts u4 2x5x3 1 2
/entry/data/counts@interpretation s - image
/entry/data/counts_scaling_factor f8 - 2
/entry/data/y f8 2 0 1
/entry/data/y@axis i4 - 1
/entry/data/energy f8 4 1 2 3 4
/entry/data/energy@units s - keV)";

constexpr const char* hyperSpy = R"(/@file_format s - HyperSpy
/Experiments/e/data f4 2x5x3 1 2
/Experiments/e/axis-0@navigate bool - 1
/Experiments/e/axis-0@scale f8 - 0.5
/Experiments/e/axis-1/axis f8 5 1 2 4 8 9
/Experiments/e/axis-2@navigate bool - 0
/Experiments/e/axis-2@name s - Energy
/Experiments/e/axis-2@expression s - -a*sqrt(x+1)**2/(pi-1e3)
/Experiments/e/axis-2@a f8 - 3)";

constexpr const char* pandasFixed = R"(/f@pandas_type S5 - frame
/f@nblocks i8 - 3
/f@axis1_variety S5 - multi
/f@axis1_nlevels i8 - 1
/f/axis0 S1 4 a b t o
/f/axis1_level0 i8 2 10 20
/f/axis1_level0@name S8 - Vkey%0a.
/f/axis1_level0@kind S10 - datetime64
/f/axis1_label0 i1 2 0 1
/f/block0_items S1 2 a b
/f/block0_values f8 2x2 1 2 3
/f/block1_items S1 1 t
/f/block1_values i8 2x1 1000000000
/f/block1_values@value_type S16 - datetime64[ns]
/f/block2_items S1 1 o
/f/block2_values bytes 1 %80%04cnumpy%0a_reconstruct%0a)R(K%01K%02%85N%89](%8c%01u%94G%40%00%00%00%00%00%00%00etb.)";

constexpr const char* pandasTable = R"(/t@pandas_type S11 - frame_table
/t@index_cols S32 - (l(I0%0aVindex%0ata.
/t@non_index_axes S40 - (lp0%0a(I1%0a(lVa%0aaVb%0aaVc%0aata.
/t@info S64 - (dVindex%0a(dVindex_name%0aVday%0ass.
/t@nan_rep S3 - nan
/t/table index:i8,values_block_0:f8*2,c:i1 3/2 86400 1 2 0
/t/table@index_kind S16 - timedelta64[s]
/t/table@values_block_0_kind S16 - (lVa%0aaVb%0aa.
/t/table@c_kind S8 - (lVc%0aa.
/t/table@c_meta S8 - category
/t/meta/c/meta/table index:i8,values:S4 1 0 red)";

constexpr const char* clusterRows = R"(/@lloydscope_export s - rows
/@subject s - table
/values f8 2x2 1 2 3
/column_names s 2 a b
/annotations/id s 2 p q
/annotations/id@name s - id
/annotations/id@position i4 - 0
/annotations@order s 1 id
/annotations@row_names s - id)";

bool run(std::string_view input) {
    const std::string file = inputFile("");
    applyScript(hdf5::Handle(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)),
                input);
    return readEverything(file);
}

std::vector<std::string> seeds() {
    return {arrays, group,  compound, sparse,   annData,     oldAnnData,  tenX,       loom,
            matlab, netCdf, nexus,    hyperSpy, pandasFixed, pandasTable, clusterRows};
}

} // namespace

constinit const Target layouts{"layouts", run, seeds};

} // namespace lloydscope::fuzz
