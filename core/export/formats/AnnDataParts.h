#pragma once

#include "core/export/ExportJob.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/Hdf5Output.h"

// The elements of an .h5ad file in the encoding of anndata 0.8. These throw Cancelled, Error or
// Failure.
namespace lloydscope::formats {

/// A categorical column for obs.
struct ObsColumn {
    std::string name;
    /// One per observation, each an index into `categories`; -1 is missing.
    std::span<const std::int32_t> codes;
    std::vector<std::string> categories;
};

void declare(hid_t object, const char* encoding, const char* version = "0.2.0");
/// As h5py stores a bool.
hdf5::Handle boolType();
void declareUnordered(hid_t object);
hdf5::Handle requireGroup(hid_t parent, const std::string& name);
hdf5::Handle writeCategories(hid_t group, const std::string& path,
                             std::span<const std::string> names, const Monitor& monitor);
hdf5::Handle writeCodes(hid_t group, const std::string& path, const ObsColumn& column,
                        const Monitor& monitor);
/// A group of codes and categories.
void addAsGroup(hid_t obs, const std::string& stored, const ObsColumn& column,
                const Monitor& monitor);
void appendToOrder(hid_t obs, const std::string& name);

/// With the attributes of compressed rows, and none of their three arrays.
hdf5::Handle createSparseGroup(hid_t parent, const std::string& name, std::int64_t rows,
                               std::int64_t columns);

/// Writes those three arrays block by block, and makes room for each block.
template <typename T, typename Index, typename Offset>
class SparseWriter {
public:
    SparseWriter(hid_t group, hdf5::DiskFile& file, const Monitor& monitor)
        : m_group(group),
          m_file(file),
          m_monitor(monitor),
          m_data(group, "data", hdf5::nativeType<T>(), {H5S_UNLIMITED}, monitor),
          m_indices(group, "indices", hdf5::nativeType<Index>(), {H5S_UNLIMITED}, monitor) {}

    /// Adds these source rows from a block that begins at the row `first`.
    void append(const SparseRows& block, std::int64_t first, const auto& rows) {
        m_values.clear();
        m_columns.clear();
        for (const std::int64_t row : rows) {
            const std::int64_t start = block.offsets[row - first];
            const std::int64_t end = block.offsets[row - first + 1];
            m_values.insert(m_values.end(), block.values.begin() + start,
                            block.values.begin() + end);
            m_columns.insert(m_columns.end(), block.columns.begin() + start,
                             block.columns.begin() + end);
            m_offsets.push_back(Offset(m_offsets.back() + end - start));
        }
        reserve(m_values.size() * entryBytes);
        m_data.append(m_values);
        m_indices.append(m_columns);
    }

    void finish() {
        reserve(m_offsets.size() * sizeof(Offset));
        m_data.finish();
        m_indices.finish();
        hdf5::writeArray(m_group, "indptr", m_offsets, m_monitor);
    }

private:
    static constexpr std::size_t entryBytes = sizeof(T) + sizeof(Index);

    /// Also for what the writers hold back, and may flush now.
    void reserve(std::size_t bytes) {
        const std::size_t total = std::size_t(m_offsets.back()) * entryBytes;
        m_file.reserve(1.01 * double(bytes + std::min(total, 3 * hdf5::ArrayWriter::batchBytes)));
    }

    hid_t m_group;
    hdf5::DiskFile& m_file;
    const Monitor& m_monitor;
    hdf5::ArrayWriter m_data;
    hdf5::ArrayWriter m_indices;
    std::vector<Offset> m_offsets = {0};
    std::vector<T> m_values;
    std::vector<Index> m_columns;
};

/// Writes elements, and makes room for each.
class ElementWriter {
public:
    ElementWriter(hdf5::DiskFile& file, ExportJob& job) : m_file(file), m_job(job) {}

    hdf5::Handle dictionary(hid_t parent, const std::string& name) const {
        if (hdf5::exists(parent, name))
            return hdf5::openObject(parent, name);
        m_file.reserve(0);
        hdf5::Handle group = hdf5::createGroup(parent, name);
        declare(group, "dict", "0.1.0");
        return group;
    }

    template <typename T>
    void array(hid_t group, const std::string& name, const std::vector<T>& values,
               hsize_t columns = 0) const {
        m_file.reserve(1.1 * sizeof(T) * double(values.size()));
        hdf5::writeArray(group, name, values, m_job.monitor(), columns);
        declare(hdf5::openObject(group, name), "array");
    }

    void texts(hid_t group, const std::string& name, std::span<const std::string> values) const {
        reserveTexts(values);
        declare(writeCategories(group, name, values, m_job.monitor()), "string-array");
    }

    void text(hid_t group, const std::string& name, const std::string& value) const {
        const char* letters = value.c_str();
        reserveTexts({&value, 1});
        dataset(group, name, textType(), {}, static_cast<const void*>(&letters), "string");
    }

    /// A scalar, if `extent` is empty.
    void dataset(hid_t group, const std::string& name, hid_t type,
                 const std::vector<hsize_t>& extent, const void* values,
                 const char* encoding) const {
        const hdf5::Handle space =
            extent.empty() ? hdf5::Handle(H5Screate(H5S_SCALAR)) : hdf5::makeSpace(extent);
        m_file.reserve(2.0 * double(H5Tget_size(type)) *
                       double(H5Sget_simple_extent_npoints(space)));
        const hdf5::Handle timeless(H5Pcreate(H5P_DATASET_CREATE));
        hdf5::check(H5Pset_obj_track_times(timeless, false));
        const hdf5::Handle made(
            H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, timeless, H5P_DEFAULT));
        hdf5::check(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
        declare(made, encoding);
    }

    hdf5::Handle sparse(hid_t parent, const std::string& name, std::int64_t rows,
                        std::int64_t columns) const {
        m_file.reserve(0);
        return createSparseGroup(parent, name, rows, columns);
    }

    hdf5::Handle frame(hid_t parent, const char* name, std::span<const std::string> index) const {
        m_file.reserve(0);
        hdf5::Handle group = hdf5::createGroup(parent, name);
        declare(group, "dataframe");
        hdf5::writeText(group, "_index", "_index");
        texts(group, "_index", index);
        return group;
    }

    /// Integers with gaps become floats. Those that are all 0 or 1 become flags, since a source
    /// gives its flags so, and pandas would take integers for positions.
    void column(hid_t frame, const std::string& name, const Annotation& values) const {
        if (values.type == Annotation::Type::Text) {
            std::vector<std::int32_t> codes;
            codes.reserve(values.codes.size());
            for (const std::int64_t code : values.codes)
                codes.push_back(code == Annotation::missing ? -1 : std::int32_t(code));
            reserveTexts(values.categories);
            m_file.reserve(4.1 * double(codes.size()));
            addAsGroup(frame, name, {name, codes, values.categories}, m_job.monitor());
        } else if (!values.isFloat() &&
                   std::ranges::count(values.codes, Annotation::missing) == 0) {
            if (std::ranges::all_of(values.codes,
                                    [](auto code) { return code == 0 || code == 1; })) {
                const std::vector<std::int8_t> flags(values.codes.begin(), values.codes.end());
                dataset(frame, name, boolType(), {flags.size()}, flags.data(), "array");
            } else {
                array(frame, name, values.codes);
            }
        } else {
            std::vector<double> numbers(values.size());
            for (std::int64_t row = 0; row < values.size(); ++row)
                numbers[row] = values.number(row);
            array(frame, name, numbers);
        }
        appendToOrder(frame, name);
    }

    void reserveTexts(std::span<const std::string> values) const {
        double bytes = 0;
        for (const std::string& value : values)
            bytes += 128 + double(value.size());
        m_file.reserve(bytes);
    }

    static hdf5::Handle textType() {
        hdf5::Handle type(H5Tcopy(H5T_C_S1));
        hdf5::check(H5Tset_size(type, H5T_VARIABLE));
        hdf5::check(H5Tset_cset(type, H5T_CSET_UTF8));
        return type;
    }

private:
    hdf5::DiskFile& m_file;
    ExportJob& m_job;
};

} // namespace lloydscope::formats
