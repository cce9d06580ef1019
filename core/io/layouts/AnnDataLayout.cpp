#include "core/io/cells/AnnDataFrame.h"
#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/sparse/SparseMatrix.h"

#include <algorithm>
#include <array>

namespace lloydscope::layouts {
namespace {

using namespace cells;
using namespace hdf5;

/// One of the places where AnnData keeps matrices, with the frames that describe their axes.
struct Slot {
    enum class Holds { One, Members, Tree };

    std::string_view path;
    Holds holds;
    Prominence prominence;
    std::string_view rows = {};
    std::string_view columns = {};
};

using enum Slot::Holds;
using enum Prominence;

constexpr std::array slots{
    Slot{"X", One, Main, "obs", "var"},
    Slot{"layers", Members, Ordinary, "obs", "var"},
    Slot{"raw/X", One, Ordinary, "obs", "raw/var"},
    Slot{"raw.X", One, Ordinary, "obs", "raw.var"},
    Slot{"obsm", Members, Ordinary, "obs"},
    Slot{"obsp", Members, Auxiliary, "obs", "obs"},
    Slot{"varm", Members, Auxiliary, "var"},
    Slot{"varp", Members, Auxiliary, "var", "var"},
    Slot{"raw/varm", Members, Auxiliary, "raw/var"},
    Slot{"raw.varm", Members, Auxiliary, "raw.var"},
    Slot{"obs", One, Auxiliary},
    Slot{"var", One, Auxiliary},
    Slot{"raw/var", One, Auxiliary},
    Slot{"raw.var", One, Auxiliary},
    Slot{"uns", Tree, Auxiliary},
    // MuData's row and column numbers in each modality.
    Slot{"obsmap", Members, Auxiliary},
    Slot{"varmap", Members, Auxiliary},
};

/// Where a place lies in its AnnData object: the root, or one of MuData's modalities.
struct Position {
    std::string data = "/";
    std::string path; ///< From `data`, and empty for that itself.
    const Slot* slot = nullptr;
    bool isElement = false; ///< As against the container of a slot's members.

    explicit Position(const Place& place) : path(place.path.substr(1)) {
        if (path.starts_with("mod/")) {
            const std::size_t end = path.find('/', 4);
            data += path.substr(0, end);
            path = end == std::string::npos ? "" : path.substr(end + 1);
        }
        for (const Slot& each : slots) {
            const bool isBelow =
                each.holds != One && path.starts_with(std::string(each.path) + '/');
            const bool isMember = isBelow && path.rfind('/') == each.path.size();
            if (path == each.path || isMember || (isBelow && each.holds == Tree)) {
                slot = &each;
                isElement = each.holds == One || isBelow;
                return;
            }
        }
    }
};

enum class Encoding { Container, Dense, Sparse, DataFrame };

Encoding encodingOf(const Place& place, const Position& position) {
    if (!position.isElement)
        return Encoding::Container;
    if (place.field.empty() && isAnnDataFrame(place.object))
        return Encoding::DataFrame;
    if (!place.isGroup)
        return Encoding::Dense;
    const bool isSparse = place.has("h5sparse_format") || sparse::hasSciPyMembers(place) ||
                          (place.has("encoding-type") &&
                           readText(place.object, "encoding-type").ends_with("_matrix"));
    return isSparse ? Encoding::Sparse : Encoding::Container;
}

std::string rootType(hid_t root) {
    return hasAttribute(root, "encoding-type") ? readText(root, "encoding-type") : "";
}

bool suitsAnnDataFile(const Place& root) {
    const auto hasFrame = [&](const char* name) {
        return exists(root.object, name) && isAnnDataFrame(openObject(root.object, name));
    };
    return (hasFrame("obs") && hasFrame("var")) || rootType(root.object) == "anndata";
}

bool recognisesAnnData(const Place& place) {
    const Position position(place);
    if (position.slot == nullptr)
        return position.path.empty() || position.path == "raw" || position.path == "mod";
    if (position.slot->holds == Tree && !place.isGroup) // Records there are ordinary tables.
        return H5Iget_type(place.object) == H5I_DATASET && fieldNames(place.object).empty();
    return place.isGroup || H5Iget_type(place.object) == H5I_DATASET;
}

/// An encoding that is not known may mean anything: that of the element, of a group above it, or of
/// the frames that name its rows and columns.
std::optional<Obstacle> unknownEncoding(const Place& place, const Position& position) {
    std::optional<Obstacle> obstacle = encodingObstacle(place.object);
    for (std::string path = place.path; !obstacle && path != "/";) {
        path = parentOf(path);
        obstacle = encodingObstacle(openObject(place.root, path), "group " + path);
    }
    for (const std::string_view frame : {position.slot->rows, position.slot->columns}) {
        if (!obstacle && !frame.empty())
            obstacle = indexObstacle(openObject(place.root, position.data), std::string(frame));
    }
    return obstacle;
}

MatrixShape measureAnnData(const Place& place) {
    const Position position(place);
    if (auto obstacle = position.isElement ? unknownEncoding(place, position) : std::nullopt) {
        return {.obstacle = std::move(obstacle),
                .layout = "AnnData",
                .prominence = position.slot->prominence,
                .ownsMembers = true};
    }
    MatrixShape shape;
    std::string detail;
    switch (encodingOf(place, position)) {
    case Encoding::Container:
        shape.prominence = Auxiliary;
        if (position.isElement && position.slot->holds != Tree) {
            shape.obstacle = {"is neither an array, a sparse matrix nor a data frame",
                              "Choose another matrix."};
            shape.ownsMembers = true;
        } else if (H5Iget_type(place.object) == H5I_DATASET) {
            shape.fields = fieldNames(place.object); // Before 0.7, a member was a field.
        }
        return shape;
    case Encoding::Dense:
        shape = measureArray(place.object, {.field = place.field});
        break;
    case Encoding::Sparse:
        shape = sparse::measure(place.object, sparse::declaredPlan(place.object));
        detail = shape.layout;
        break;
    case Encoding::DataFrame:
        shape =
            measureFrame(readAnnDataFrame(openObject(place.root, position.data), position.path));
        detail = "data frame";
    }
    shape.layout = position.data != "/" || rootType(place.root) == "MuData" ? "MuData" : "AnnData";
    if (!detail.empty())
        shape.layout += ", " + detail;
    shape.prominence = position.slot->prominence;
    return shape;
}

std::unique_ptr<RowSource> openAnnData(const Place& place, SourceInfo info,
                                       const Monitor& monitor) {
    const Position position(place);
    const Slot& slot = *position.slot;
    const Handle data = openObject(place.root, position.data);
    const auto frameAt = [&data, keepsFill = info.keepsFill](std::string_view path) {
        return path.empty() ? cells::Frame() : readAnnDataFrame(data, std::string(path), keepsFill);
    };
    const Encoding encoding = encodingOf(place, position);
    if (encoding == Encoding::DataFrame) {
        auto table = openFrame(frameAt(position.path), std::move(info), monitor);
        label(*table, frameAt(slot.rows), {});
        return table;
    }

    const bool isEmbedding = !slot.rows.empty() && slot.columns.empty();
    const cells::Frame columns =
        isEmbedding ? numberedFrame(lastNameOf(place.path), info.columns) : frameAt(slot.columns);
    if (slot.rows == "obs" && slot.columns.ends_with("var"))
        info.subject = Subject::Cells;
    auto source = encoding == Encoding::Sparse
                      ? sparse::open(place.object, sparse::declaredPlan(place.object),
                                     std::move(info), monitor)
                      : openArray(place.object, std::move(info), monitor, {.field = place.field});
    label(*source, frameAt(slot.rows), columns);
    const auto kinds = std::ranges::find(columns.columns, "feature_types", &Series::name);
    if (source->info().subject == Subject::Cells && kinds != columns.columns.end())
        noteFeatureKinds(*source, *kinds);
    return source;
}

} // namespace

/// AnnData's .h5ad in the encodings since version 0.6, and MuData's .h5mu.
extern constinit const Layout annData{.suitsFile = suitsAnnDataFile,
                                      .recognises = recognisesAnnData,
                                      .measure = measureAnnData,
                                      .open = openAnnData};

} // namespace lloydscope::layouts
