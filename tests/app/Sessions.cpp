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

void addAwkwardDatasets(const QString& file) {
    using Limits = std::numeric_limits<float>;
    HighFive::File output(file.toStdString(), HighFive::File::ReadWrite);
    const std::vector<std::array<float, 2>> gaps{
        {0, 0}, {Limits::quiet_NaN(), 1}, {2, 2}, {3, Limits::infinity()}, {4, 4}};
    output.createDataSet("gaps", gaps);

    HighFive::DataSetCreateProps chunked;
    chunked.add(HighFive::Chunking({16, 1}));
    output.createDataSet<float>("vast", HighFive::DataSpace({std::size_t(1) << 46, 1}), chunked)
        .select({0, 0}, {1, 1})
        .write_raw(gaps[0].data());
}

void addArray(const QString& file, const std::string& path, const std::vector<std::size_t>& shape,
              const std::function<float(int)>& values) {
    const HighFive::DataSpace space(shape);
    std::vector<float> all(space.getElementCount());
    for (int index = 0; index < std::ssize(all); ++index)
        all[index] = values(index);
    HighFive::File(file.toStdString(), HighFive::File::OpenOrCreate)
        .createDataSet<float>(path, space)
        .write_raw(all.data());
}

void addCrowd(const QString& file, int count) {
    HighFive::File output(file.toStdString(), HighFive::File::ReadWrite);
    HighFive::Group crowd = output.createGroup("crowd");
    for (int index = 0; index < count; ++index)
        crowd.createDataSet("shot" + std::to_string(index), std::array<float, 2>{1, 2});
}

void writeTableFile(const QString& file, int rows) {
    QString text = "name,id,mass,kind,width\n";
    for (int row = 0; row < rows; ++row) {
        text += QString("p%1,%2,%3,%4,%5\n")
                    .arg(row)
                    .arg(row + 1)
                    .arg(1000.5 + row / 2 * 37 % 100 * 20)
                    .arg(row % 2 == 0 ? "a" : "b")
                    .arg(0.1 + 0.7 * (row % 2) + 0.01 * (row % 11));
    }
    writeContents(file, text.toUtf8());
}

QByteArray contents(const QString& file) {
    QFile input(file);
    return input.open(QIODevice::ReadOnly) ? input.readAll() : QByteArray();
}

std::vector<std::int32_t> labelsIn(const QString& file) {
    std::vector<std::int32_t> labels;
    for (const QByteArray& line : contents(file).trimmed().split('\n').mid(1))
        labels.push_back(line.split(',').value(1).toInt());
    return labels;
}

void writeContents(const QString& file, const QByteArray& bytes) {
    QFile output(file);
    QVERIFY(output.open(QIODevice::WriteOnly));
    QCOMPARE(output.write(bytes), bytes.size());
}

} // namespace lloydscope::test
