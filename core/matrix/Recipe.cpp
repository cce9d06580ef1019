#include "core/matrix/Recipe.h"

namespace lloydscope {

std::span<const RecipePart> recipeTable() {
    static const std::vector<RecipePart> table{
        {"columns",
         "Columns",
         "The columns to cluster, by name, by number from 0, as FIRST:LAST, or by a pattern such "
         "as MT-*. A leading ! leaves one out.",
         "x,y,4:9",
         {},
         &Recipe::columns},
        {"range",
         "Range",
         "Cuts spectra to FROM:TO, in the units of their axis. Either end may be left out.",
         "400:700",
         {},
         &Recipe::range},
        {"where",
         "Rows where",
         "Keeps the rows for which a column, an annotation, 'total', or a cell's 'detected' genes "
         "or 'mito' percentage compares so (< <= > >= == "
         "!=, or 'contains' for text). Join conditions with 'and' or 'or'.",
         "lpx<0.03 and total>=500",
         {},
         &Recipe::where},
        {"missing",
         "Missing values",
         "What NaN, Inf or a fill value leads to: its row is left out, it becomes its column's "
         "mean, or it is an error. keep-fill is drop, but takes an HDF5 dataset's fill value, and "
         "what was never written, as values.",
         "",
         {"drop", "mean", "error", "keep-fill"},
         &Recipe::missing},
        {"prepare",
         "Preparation",
         "Steps, in order: normalize (row sums to their median), unit (rows to length 1), log1p, "
         "log10, top:N (columns of the largest variance), hvg:N (highly variable genes), "
         "standardize, clip:N, pca:N, harmony:ANNOTATION (batch correction), and last spectral:N "
         "(eigenvectors of the neighbour graph, for groups of any shape). none takes the values "
         "as they are.",
         "standardize,pca:10",
         {},
         &Recipe::prepare},
        {"metric",
         "Metric",
         "With cosine, only a row's direction counts: prepared rows and centroids are scaled to "
         "length 1, and rows of zeros are left out.",
         "",
         {"euclidean", "cosine"},
         &Recipe::metric},
        {"weights",
         "Row weights",
         "How much each row counts: a column, which is then not clustered, an annotation, or the "
         "path of a vector in the file. A row of weight 0 gets a label but moves nothing.",
         "/weights",
         {},
         &Recipe::weights},
    };
    return table;
}

} // namespace lloydscope
