#include "tests/app/gui/Simulated.h"

#include "core/sources/hdf5/Objects.h"
#include "tests/core/io/TestFiles.h"

#include <QFile>
#include <QTest>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace lloydscope::test {
namespace {

constexpr int minerals = 5;

double brightness(int mineral, double shift) {
    constexpr std::array<std::array<double, 3>, minerals> peaks{
        {{465, 206, 355}, {1086, 282, 712}, {513, 475, 285}, {1012, 666, 392}, {824, 856, 961}}};
    double sum = 0.06;
    for (double height = 1; const double peak : peaks.at(mineral)) {
        sum += height / (1 + std::pow((shift - peak) / 11, 2));
        height *= 0.45;
    }
    return sum;
}

void beginNpy(QFile& file, std::int64_t rows, int columns) {
    QVERIFY(file.open(QIODevice::WriteOnly));
    const QString header = QString("{'descr': '<f4', 'fortran_order': False, 'shape': (%1, %2), }")
                               .arg(rows)
                               .arg(columns);
    file.write(QByteArray("\x93NUMPY\x01\x00\x76\x00", 10) + header.leftJustified(117).toLatin1() +
               '\n');
}

} // namespace

void writeCloud(const QString& path, std::int64_t rows, int columns) {
    QFile file(path);
    beginNpy(file, rows, columns);
    std::mt19937 bits;
    std::normal_distribution<float> normal;
    std::vector<float> centres(std::size_t(40) * columns);
    std::ranges::generate(centres, [&] { return 4 * normal(bits); });
    std::vector<float> values(columns);
    for (std::int64_t row = 0; row < rows; ++row) {
        const float* centre = &centres.at(columns * (bits() % 40));
        std::ranges::generate(values, [&] { return *centre++ + normal(bits); });
        file.write(reinterpret_cast<const char*>(values.data()), columns * qint64(sizeof(float)));
    }
}

void writeMug(const QString& path, std::int64_t rows) {
    QFile file(path);
    beginNpy(file, rows, 3);
    std::mt19937 bits;
    std::uniform_real_distribution<float> uniform;
    for (std::int64_t row = 0; row < rows; ++row) {
        const float turn = 2 * std::numbers::pi_v<float> * uniform(bits);
        const float share = uniform(bits);
        std::array values{std::cos(turn), std::sin(turn), 2.4F * share};
        if (row % 10 == 0) {
            values = {std::sqrt(share) * values[0], std::sqrt(share) * values[1], 0};
        } else if (row % 10 == 1) {
            const float bend = std::numbers::pi_v<float> * share;
            const float radius = 0.7F + 0.12F * values[0];
            values = {1 + radius * std::sin(bend), 0.12F * values[1],
                      1.2F + radius * std::cos(bend)};
        }
        file.write(reinterpret_cast<const char*>(values.data()), sizeof(values));
    }
}

void writeRamanMap(const QString& path) {
    constexpr int height = 120;
    constexpr int width = 200;
    std::vector<double> shifts = counting(256);
    for (double& shift : shifts)
        shift = 150 + 4 * shift;
    std::mt19937 bits;
    std::array<std::array<double, 2>, 45> grains{};
    for (auto& grain : grains)
        grain = {double(bits() % width), double(bits() % height)};

    std::vector<double> counts;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const auto* grain = std::ranges::min_element(grains, {}, [&](const auto& centre) {
                return std::hypot(x + 3 * std::sin(y / 7.0) - centre[0],
                                  y + 3 * std::sin(x / 9.0) - centre[1]);
            });
            const double light = 60 + 30 * std::sin(x / 50.0 + y / 40.0);
            for (const double shift : shifts) {
                const double mean =
                    light * brightness(int(grain - grains.data()) % minerals, shift);
                counts.push_back(std::poisson_distribution(mean)(bits));
            }
        }
    }

    FileWriter file(path.toStdString());
    const auto open = [&](const std::string& name) {
        return hdf5::Handle(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    };
    const auto addAxis = [&](const std::string& name, const std::vector<double>& values,
                             const char* unit) {
        file.add("/map/" + name, {values.size()}, values);
        hdf5::writeText(open("/map/" + name), "units", unit);
    };
    file.add("/map/counts", {height, width, shifts.size()}, counts, H5T_STD_U16LE);
    addAxis("y", counting(height), "µm");
    addAxis("x", counting(width), "µm");
    addAxis("raman_shift", shifts, "1/cm");
    hdf5::writeText(open("/map"), "NX_class", "NXdata");
    hdf5::writeText(open("/map"), "signal", "counts");
    hdf5::writeTexts(open("/map"), "axes", std::vector<std::string>{"y", "x", "raman_shift"});
}

} // namespace lloydscope::test
