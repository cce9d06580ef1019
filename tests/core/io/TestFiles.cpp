#include "tests/core/io/TestFiles.h"

#include <QDir>

#include <filesystem>
#include <numeric>

namespace lloydscope::test {

using namespace hdf5;

QStringList Folder::names() const {
    return QDir(m_folder.path())
        .entryList(QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot);
}

FileWriter::FileWriter(const std::string& file, Mode mode)
    : m_file(mode == Mode::Extend && QFile::exists(QString::fromStdString(file))
                 ? H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                 : H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) {}

Handle FileWriter::declare(const std::string& path, const Extent& extent, hid_t type,
                           hid_t creation) {
    const Handle link(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(link, 1));
    return Handle(
        H5Dcreate2(m_file, path.c_str(), type, makeSpace(extent), link, creation, H5P_DEFAULT));
}

FileWriter& FileWriter::add(const std::string& path, const Extent& extent,
                            const std::vector<double>& values, hid_t type, const Extent& chunk) {
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    if (!chunk.empty()) {
        check(H5Pset_chunk(creation, int(chunk.size()), chunk.data()));
        check(H5Pset_deflate(creation, 1));
    }
    check(H5Dwrite(declare(path, extent, type, creation), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL,
                   H5P_DEFAULT, values.data()));
    return *this;
}

FileWriter& FileWriter::add(const std::string& path, const Extent& extent) {
    return add(path, extent, counting(H5Sget_simple_extent_npoints(makeSpace(extent))));
}

FileWriter& FileWriter::addText(const std::string& path) {
    declare(path, {1000}, H5T_C_S1);
    return *this;
}

FileWriter& FileWriter::addVast(const std::string& path) {
    constexpr hsize_t rows = 1'000'000'000'000;
    const std::string hole = hdf5::fileOf(m_file) + ".hole";
    writeBytes(hole, {});
    std::filesystem::resize_file(hole, rows);
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_external(creation, hole.c_str(), 0, rows));
    declare(path, {rows, 1}, H5T_STD_U8LE, creation);
    return *this;
}

FileWriter& FileWriter::addVirtual(const std::string& path, const Extent& extent,
                                   const std::string& file, const std::string& source) {
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    const Handle space = makeSpace(extent);
    check(H5Pset_virtual(creation, space, file.c_str(), source.c_str(), space));
    declare(path, extent, H5T_IEEE_F32LE, creation);
    return *this;
}

std::unique_ptr<RowSource> openRows(const std::string& file, const std::string& dataset) {
    static const Monitor never;
    return openSource({file, dataset}, never);
}

std::vector<double> counting(std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

std::vector<double> valuesOf(const std::string& file, const std::string& path) {
    const Handle dataset(H5Dopen2(openFile(file), path.c_str(), H5P_DEFAULT));
    std::vector<double> values(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return values;
}

QByteArray bytesOf(const std::string& file) {
    QFile stream(QString::fromStdString(file));
    if (!stream.open(QIODevice::ReadOnly))
        throw Error("The test cannot read " + file);
    return stream.readAll();
}

void writeBytes(const std::string& file, const QByteArray& bytes) {
    QFile stream(QString::fromStdString(file));
    if (!stream.open(QIODevice::WriteOnly) || stream.write(bytes) != bytes.size())
        throw Error("The test cannot write " + file);
}

} // namespace lloydscope::test
