#include "tests/app/Sessions.h"

#include <QFile>
#include <QTest>

#include <highfive/highfive.hpp>

#include <random>

namespace lloydscope::test {

bool settle(const Session& session) {
    return QTest::qWaitFor([&] { return !session.isBusy(); }, patienceMs);
}

Options endlessOptions(int k, EngineKind engine) {
    return {.k = k,
            .tolerance = -1,
            .maxIterations = std::numeric_limits<int>::max(),
            .engine = engine};
}

void writePointsFile(const QString& file, int rows, unsigned seed) {
    std::mt19937 bits(seed);
    std::normal_distribution<float> normal;
    std::vector<std::array<float, 2>> points(rows);
    for (int row = 0; row < rows; ++row)
        points[row] = {normal(bits) + 2.5F * float(row % 3), normal(bits) + 2.5F * float(row % 2)};

    HighFive::File output(file.toStdString(), HighFive::File::Truncate);
    output.createDataSet("points", points);
    points.resize(10);
    output.createDataSet("other", points);
    output.createDataSet("name", std::string("blobs"));
}

QByteArray contents(const QString& file) {
    QFile input(file);
    return input.open(QIODevice::ReadOnly) ? input.readAll() : QByteArray();
}

void writeContents(const QString& file, const QByteArray& bytes) {
    QFile output(file);
    QVERIFY(output.open(QIODevice::WriteOnly));
    QCOMPARE(output.write(bytes), bytes.size());
}

} // namespace lloydscope::test
