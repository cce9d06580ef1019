#include "app/model/Examples.h"

#include "core/base/Error.h"
#include "core/pipeline/engines/Cluster.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/raster/Placement.h"

#include <QFile>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace lloydscope {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// The standard's distributions differ between libraries, and a run file must find its rows again.
class Dice {
public:
    double uniform() { return double(m_bits() >> 11) * 0x1p-53; }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(turn * uniform());
    }

private:
    std::mt19937_64 m_bits;
};

using Point = std::array<double, 3>;

Point scatter(Point centre, double spread, Dice& dice) {
    for (double& coordinate : centre)
        coordinate += spread * dice.normal();
    return centre;
}

Point blobs(std::int64_t row, Dice& dice) {
    const double blob = double(row % 12);
    const double radius = 3.1 * std::sqrt(blob + 0.5);
    const double angle = blob * turn / (std::numbers::phi * std::numbers::phi);
    return scatter({1.5 * radius * std::cos(angle), 0.85 * radius * std::sin(angle), 0},
                   0.9 + 0.2 * double(row % 4), dice);
}

Point honeycomb(std::int64_t, Dice& dice) {
    return {16 * dice.uniform(), 9 * dice.uniform(), 0};
}

Point moons(std::int64_t row, Dice& dice) {
    const double angle = dice.uniform() * turn / 2;
    const double side = row % 2 == 0 ? 1 : -1;
    return scatter({side * (std::cos(angle) - 0.5), side * (std::sin(angle) - 0.25), 0}, 0.07,
                   dice);
}

Point stripes(std::int64_t row, Dice& dice) {
    const double along = 2.2 * dice.normal();
    return scatter({along + 3.4 * double(row % 3), 0.55 * along, 0}, 0.28, dice);
}

Point knot(std::int64_t, Dice& dice) {
    const double angle = dice.uniform() * turn;
    return scatter({std::sin(angle) + 2 * std::sin(2 * angle),
                    std::cos(angle) - 2 * std::cos(2 * angle), -1.4 * std::sin(3 * angle)},
                   0.17, dice);
}

Point galaxy(std::int64_t row, Dice& dice) {
    const double radius = 10 * dice.uniform();
    const double angle = 0.42 * radius + turn * double(row % 3) / 3;
    Point point = scatter({radius * std::cos(angle), radius * std::sin(angle), 0}, 0.3, dice);
    point[2] *= 3 - radius / 4;
    return point;
}

using Filler = std::function<std::vector<float>(const SourceInfo&)>;

Filler generated(Point (*shape)(std::int64_t row, Dice&)) {
    return [shape](const SourceInfo& info) {
        Dice dice;
        std::vector<float> values;
        values.reserve(info.rows * info.columns);
        for (std::int64_t row = 0; row < info.rows; ++row) {
            const Point point = shape(row, dice);
            values.insert(values.end(), point.begin(), point.begin() + info.columns);
        }
        return values;
    };
}

/// One byte per value, which is that byte over `divisor`.
Filler embedded(const char* resource, float divisor) {
    return [=](const SourceInfo& info) {
        QFile file(resource);
        if (!file.open(QIODevice::ReadOnly))
            throw Error("This build lacks the example \"" + info.dataset + "\".");
        std::vector<float> values;
        for (const char byte : file.read(info.rows * info.columns))
            values.push_back(float(std::uint8_t(byte)) / divisor);
        return values;
    };
}

struct Design {
    Example example;
    Filler fill;
    std::vector<std::string> columnNames;
};

const std::vector<Design>& designs() {
    static const std::vector<Design> all = {
        {{"iris", "Iris", "Flowers of three species, measured in centimetres.",
          "R. A. Fisher (1936), as distributed with scikit-learn.", 150, 4, 3},
         embedded(":/examples/iris.u8", 10),
         {"sepal length", "sepal width", "petal length", "petal width"}},
        {{"digits", "Handwritten digits", "Scans of the digits 0 to 9, each 8 by 8 pixels.",
          "E. Alpaydin and C. Kaynak (1998), UCI Machine Learning Repository, as distributed with "
          "scikit-learn.",
          1797, 64, 10},
         embedded(":/examples/digits.u8", 1),
         {}},
        {{"blobs", "Blobs", "Round groups: what k-means is made for.", "", 9000, 2, 12},
         generated(blobs),
         {"x", "y"}},
        {{"honeycomb", "Honeycomb", "No groups at all. Watch the cells even out.", "", 20'000, 2,
          24},
         generated(honeycomb),
         {"x", "y"}},
        {{"moons", "Two moons", "Curved groups, which a straight border cannot part.", "", 2000, 2,
          2},
         generated(moons),
         {"x", "y"}},
        {{"stripes", "Stripes", "Long groups, which k-means cuts across.", "", 3000, 2, 3},
         generated(stripes),
         {"x", "y"}},
        {{"knot", "Knot", "A tube in three dimensions. Drag to turn it.", "", 15'000, 3, 12},
         generated(knot),
         {"x", "y", "z"}},
        {{"galaxy", "Galaxy", "A million rows, to try the speed.", "", 1'000'000, 3, 30},
         generated(galaxy),
         {"x", "y", "z"}}};
    return all;
}

class ExampleSource : public RowSource {
public:
    ExampleSource(const Design& design, std::int64_t maxRows) {
        describe().dataset = design.example.name;
        describe().rows = std::min(design.example.rows, maxRows);
        describe().columns = design.example.columns;
        describe().columnNames = design.columnNames;
        m_values = design.fill(info());
    }

    bool isExactInFloat() const override { return true; }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        std::copy_n(&m_values[first * info().columns], count * info().columns, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        std::copy_n(&m_values[first * info().columns], count * info().columns, values);
    }

private:
    std::vector<float> m_values;
};

ExampleSketch sketch(const Example& example, Monitor& monitor) {
    constexpr std::int64_t sketchRows = 1800;
    const Dataset dataset = loadDataset(*openExample(example.name, sketchRows), {}, monitor);
    const Matrix matrix = dataset.matrix.view();
    const Options options{.k = example.k,
                          .init = Init::KMeansPlusPlus,
                          .engine = EngineKind::Cpu,
                          .threads = 1,
                          .history = false};
    return {example.name, projectRows(matrix, fitProjection(dataset, monitor), sketchRows, monitor),
            cluster(matrix, options, monitor).last.labels};
}

} // namespace

std::span<const Example> examples() {
    static const std::vector<Example> all = [] {
        std::vector<Example> list;
        for (const Design& design : designs())
            list.push_back(design.example);
        return list;
    }();
    return all;
}

const Example* findExample(std::string_view name) {
    const auto found = std::ranges::find(examples(), name, &Example::name);
    return found == examples().end() ? nullptr : &*found;
}

Catalogue exampleCatalogue() {
    Catalogue catalogue;
    for (const Example& example : examples()) {
        CatalogueEntry& entry = catalogue.entries.emplace_back();
        entry.path = example.name;
        entry.kind = CatalogueEntry::Kind::Dataset;
        entry.shape = {example.rows, example.columns};
        entry.type = "float32";
        entry.rows = example.rows;
        entry.columns = example.columns;
    }
    return catalogue;
}

std::unique_ptr<RowSource> openExample(std::string_view name, std::int64_t maxRows) {
    std::string names;
    for (const Design& design : designs()) {
        if (design.example.name == name)
            return std::make_unique<ExampleSource>(design, maxRows);
        names += (names.empty() ? "" : ", ") + design.example.name;
    }
    throw Error("There is no example \"" + std::string(name) + "\". Choose from " + names + ".");
}

std::vector<ExampleSketch> sketchExamples(Monitor& monitor) {
    std::vector<ExampleSketch> sketches;
    for (const Example& example : examples())
        sketches.push_back(sketch(example, monitor));
    return sketches;
}

} // namespace lloydscope
