#include "core/data/Text.h"
#include "core/io/Layout.h"
#include "core/io/SizeLimits.h"
#include "core/io/Table.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/RecordBlock.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using namespace hdf5;
using Kind = Member::Kind;

bool isCompound(const Place& place) {
    return H5Iget_type(place.object) == H5I_DATASET &&
           H5Tget_class(Handle(H5Dget_type(place.object))) == H5T_COMPOUND;
}

MatrixShape measureCompound(const Place& place) {
    const auto refuse = [](const char* problem, const char* remedy = "Choose a table of numbers.") {
        return MatrixShape{.obstacle = Obstacle{problem, remedy}};
    };
    double columns = 0;
    bool hasComplex = false;
    for (const Member& member : membersOf(Handle(H5Dget_type(place.object)))) {
        columns += member.kind == Kind::Number ? double(member.width()) : 0;
        hasComplex |= member.kind == Kind::Complex;
    }
    if (columns == 0 && hasComplex) {
        return refuse("holds complex numbers",
                      "Save their magnitudes, or their real and imaginary parts, as an array.");
    }
    if (columns == 0)
        return refuse("holds records without numbers");
    const std::vector<hsize_t> extent = extentOf(place.object);
    if (extent.empty())
        return refuse("is a single record");
    double rows = 1;
    for (const hsize_t length : extent)
        rows *= double(length);
    if (std::ranges::count(extent, 0) > 0)
        return refuse("is empty");
    if (auto obstacle = sizeObstacle(rows, columns))
        return {.obstacle = std::move(obstacle)};
    if (auto obstacle = storageObstacle(place.object))
        return {.obstacle = std::move(obstacle)};
    return {.rows = std::int64_t(rows), .columns = int(columns), .layout = "compound table"};
}

std::unique_ptr<RowSource> openCompound(const Place& place, SourceInfo info,
                                        const Monitor& monitor) {
    const auto block =
        std::make_shared<RecordBlock>(place.object, Records::Rows::EveryElement, info, monitor);
    auto table = std::make_unique<Table>(std::move(info), monitor);
    std::vector<std::string> skipped;
    for (int index = 0; index < std::ssize(block->members()); ++index) {
        const Member& member = block->members()[index];
        if (member.kind == Kind::Complex || member.kind == Kind::Other) {
            skipped.push_back("'" + member.name + "' (" +
                              (member.kind == Kind::Complex ? "complex" : typeName(member.type)) +
                              ")");
            continue;
        }
        for (int element = 0; element < member.width(); ++element) {
            const std::string name = member.nameOf(element);
            if (member.kind == Kind::Number)
                table->addColumn(name, block, block->firstColumn(index) + element);
            else
                table->addAnnotation(name, block->reader(index, element));
        }
    }
    if (!skipped.empty()) {
        table->describe().notes.push_back(
            "Fields that hold neither real numbers nor text are skipped: " + formatList(skipped) +
            ".");
    }
    return table;
}

} // namespace

/// A dataset of records, as NumPy's structured arrays and PyTables' tables are saved.
extern constinit const Layout compound{.reach = Layout::Reach::Convention,
                                       .recognises = isCompound,
                                       .measure = measureCompound,
                                       .open = openCompound};

} // namespace lloydscope::layouts
