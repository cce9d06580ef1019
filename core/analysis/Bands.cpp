#include "core/analysis/Bands.h"

#include "core/base/Text.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope {
namespace {

std::optional<Bands> namedChannels(const SourceInfo& source) {
    const auto find = [&](const char* name) {
        const auto found = std::ranges::find(source.columnNames, name, lowerCase);
        return found == source.columnNames.end() ? -1 : int(found - source.columnNames.begin());
    };
    if (const Bands bands{find("red"), find("green"), find("blue")}; std::ranges::min(bands) >= 0)
        return bands;
    const int grey = find("grey");
    return grey >= 0 && source.columns <= 2 ? std::optional(Bands{grey, grey, grey}) : std::nullopt;
}

/// What turns the axis's values into nanometres; 0 unless they are wavelengths.
double nanometresPerUnit(const Axis& axis) {
    static const std::map<std::string, double> units{
        {"nm", 1},           {"nanometer", 1},  {"nanometre", 1}, {"µm", 1e3},
        {"μm", 1e3},         {"um", 1e3},       {"micron", 1e3},  {"micrometer", 1e3},
        {"micrometre", 1e3}, {"angstrom", 0.1}, {"Å", 0.1},       {"m", 1e9}};
    std::string unit = lowerCase(axis.unit);
    if (unit.size() > 3 && unit.ends_with('s'))
        unit.pop_back();
    if (const auto found = units.find(unit); found != units.end())
        return found->second;
    if (!unit.empty() || !lowerCase(axis.name).starts_with("wavelength"))
        return 0;
    return std::ranges::max(axis.values) < 100 ? 1e3 : 1;
}

} // namespace

bool hasNamedChannels(const SourceInfo& source) {
    const std::vector<std::string>& names = source.columnNames;
    return source.columns <= 4 && namedChannels(source) &&
           (source.columns % 2 == 1 || lowerCase(names.back()) == "alpha");
}

bool hasColourChannels(const SourceInfo& source) {
    const Axis* axis = source.spectralAxis();
    return hasNamedChannels(source) || ((source.columns == 3 || source.columns == 4) && axis &&
                                        axis->values.empty() && source.columnNames.empty());
}

std::optional<Bands> trueColourBands(const SourceInfo& source) {
    if (const std::optional<Bands> named = namedChannels(source))
        return named;
    if (hasColourChannels(source))
        return Bands{0, 1, 2};
    const Axis* axis = source.spectralAxis();
    if (axis == nullptr || axis->values.empty())
        return std::nullopt;

    struct Primary {
        double from, best, to;
    };
    constexpr std::array<Primary, 3> primaries{{{590, 640, 700}, {510, 550, 590}, {420, 460, 510}}};
    const double factor = nanometresPerUnit(*axis);
    Bands bands{-1, -1, -1};
    for (int colour = 0; const auto& [from, best, to] : primaries) {
        double least = to - from;
        for (int column = 0; column < source.columns; ++column) {
            const double wavelength = factor * axis->values[column];
            if (wavelength >= from && wavelength < to && std::abs(wavelength - best) < least) {
                least = std::abs(wavelength - best);
                bands[colour] = column;
            }
        }
        ++colour;
    }
    return std::ranges::min(bands) >= 0 ? std::optional(bands) : std::nullopt;
}

Bands distinctBands(std::span<const float> sample, std::span<const std::int32_t> columns,
                    const Monitor& monitor) {
    const Eigen::Index width = std::ssize(columns);
    // A band is a row here, and a pixel a column.
    Eigen::MatrixXd rest =
        Eigen::Map<const Eigen::MatrixXf>(sample.data(), width, std::ssize(sample) / width)
            .cast<double>();
    for (auto band : rest.rowwise()) {
        const Eigen::Array<bool, 1, Eigen::Dynamic> isFinite = band.array().isFinite();
        const double mean = isFinite.select(band.array(), 0).sum() / double(isFinite.count());
        band = isFinite.select(band.array() - mean, 0);
    }

    Bands bands{};
    std::vector<Eigen::Index> taken;
    for (std::int32_t& band : bands) {
        monitor.throwIfCancelled();
        Eigen::VectorXd squares = rest.rowwise().squaredNorm();
        for (const Eigen::Index earlier : taken)
            squares[earlier] = -1;
        Eigen::Index best = 0;
        squares.maxCoeff(&best);
        band = columns[taken.emplace_back(best)];
        const Eigen::RowVectorXd direction = rest.row(best).normalized();
        rest -= (rest * direction.transpose()).eval() * direction;
    }
    std::ranges::sort(bands, std::greater());
    return bands;
}

} // namespace lloydscope
