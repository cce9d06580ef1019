#include "tests/app/Models.h"

#include "tests/core/io/TestFiles.h"

#include <QFile>
#include <QTest>

#include <numeric>
#include <random>

namespace lloydscope::test {

OpenRequest fileRequest(const QString& file, const QString& dataset) {
    OpenRequest request{{file.toStdString()}};
    if (!dataset.isEmpty())
        request.datasets = {dataset.toStdString()};
    return request;
}

OpenRequest exampleRequest(const QString& name) {
    return {{}, {name.toStdString()}};
}

bool settle(const Model& model) {
    return QTest::qWaitFor([&] { return !model.activity.isBusy(); }, patienceMs);
}

Options endlessOptions(int k, EngineKind engine) {
    return {.k = k,
            .init = Init::KMeansPlusPlus,
            .tolerance = -1,
            .maxIterations = std::numeric_limits<int>::max(),
            .engine = engine};
}

void writePointsFile(const QString& file, int rows, unsigned seed) {
    std::mt19937 bits(seed);
    std::normal_distribution<float> normal;
    std::vector<double> points;
    for (int row = 0; row < rows; ++row)
        points.insert(points.end(),
                      {normal(bits) + 2.5F * float(row % 3), normal(bits) + 2.5F * float(row % 2)});

    FileWriter output(file.toStdString());
    output.add("/points", {hsize_t(rows), 2}, points);
    points.resize(20);
    output.add("/other", {10, 2}, points).addText("/name");
}

void addAwkwardDatasets(const QString& file) {
    using Limits = std::numeric_limits<double>;
    FileWriter output(file.toStdString(), FileWriter::Mode::Extend);
    output.add("/gaps", {5, 2}, {0, 0, Limits::quiet_NaN(), 1, 2, 2, 3, Limits::infinity(), 4, 4});

    const hdf5::Handle chunked(H5Pcreate(H5P_DATASET_CREATE));
    const Extent chunk{1 << 20, 1};
    hdf5::check(H5Pset_chunk(chunked, 2, chunk.data()));
    // Enough of it is written for it to be taken seriously.
    hdf5::check(H5Pset_deflate(chunked, 6));
    const hdf5::Handle vast =
        output.declare("/vast", {hsize_t(1) << 38, 1}, H5T_IEEE_F32LE, chunked);
    const QByteArray zeros = qCompress(QByteArray(4 << 20, 0)).sliced(4);
    for (hsize_t index = 0; index < 800; ++index)
        hdf5::check(H5Dwrite_chunk(vast, H5P_DEFAULT, 0, Extent{index << 20, 0}.data(),
                                   zeros.size(), zeros.data()));
}

void addArray(const QString& file, const std::string& path, const std::vector<std::size_t>& shape,
              const std::function<float(int)>& values) {
    std::vector<double> all =
        counting(std::accumulate(shape.begin(), shape.end(), std::size_t(1), std::multiplies()));
    for (double& each : all)
        each = values(int(each));
    FileWriter(file.toStdString(), FileWriter::Mode::Extend)
        .add(path, {shape.begin(), shape.end()}, all);
}

void addCrowd(const QString& file, int count) {
    FileWriter output(file.toStdString(), FileWriter::Mode::Extend);
    for (int index = 0; index < count; ++index)
        output.add("/crowd/shot" + std::to_string(index), {2}, {1, 2});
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
