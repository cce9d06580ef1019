#pragma once

#include "core/sources/Sources.h"
#include "core/sources/hdf5/Types.h"
#include "tests/support/Messages.h"

#include <QTemporaryDir>

namespace lloydscope::test {

using Extent = std::vector<hsize_t>;

/// A folder that goes away with its content.
class Folder {
public:
    std::string operator/(const std::string& name) const {
        return m_folder.path().toStdString() + '/' + name;
    }
    /// Hidden ones too, sorted.
    QStringList names() const;

private:
    QTemporaryDir m_folder;
};

/// Writes an HDF5 file through libhdf5 alone. Groups are made as paths need them.
class FileWriter {
public:
    /// Either makes a file that is not there.
    enum class Mode { Replace, Extend };

    explicit FileWriter(const std::string& file, Mode mode = Mode::Replace);

    operator hid_t() const { return m_file; }

    /// A dataset that nothing has been written to.
    hdf5::Handle declare(const std::string& path, const Extent& extent, hid_t type,
                         hid_t creation = H5P_DEFAULT);
    /// With `chunk`, compressed by gzip.
    FileWriter& add(const std::string& path, const Extent& extent,
                    const std::vector<double>& values, hid_t type = H5T_IEEE_F32LE,
                    const Extent& chunk = {});
    /// Holds 0, 1, 2 and so on.
    FileWriter& add(const std::string& path, const Extent& extent);
    FileWriter& addText(const std::string& path);
    /// A column of 10^12 bytes: within the limits, and beyond any memory. They lie in a file beside
    /// this one that is all hole.
    FileWriter& addVast(const std::string& path);
    /// Maps the whole of a source of the same extent.
    FileWriter& addVirtual(const std::string& path, const Extent& extent, const std::string& file,
                           const std::string& source);

private:
    hdf5::Handle m_file;
};

/// openSource, never cancelled.
std::unique_ptr<RowSource> openRows(const std::string& file, const std::string& dataset);

/// 0, 1, 2 and so on.
std::vector<double> counting(std::size_t count);

/// All the values of a dataset, by one plain read.
std::vector<double> valuesOf(const std::string& file, const std::string& path);

QByteArray bytesOf(const std::string& file);
void writeBytes(const std::string& file, const QByteArray& bytes);

} // namespace lloydscope::test
