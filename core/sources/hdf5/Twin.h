#pragma once

#include "core/sources/arrays/FlatStore.h"
#include "core/sources/hdf5/Hdf5.h"

// A twin is an HDF5 file in memory that stands for a file of another format, so that the layouts
// can read that one. It holds only groups, types and attributes. A dataset's bytes are fetched from
// the other file when they are read. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// The order of a group's members, which is that of its columns.
enum class MemberOrder { ByName, ByCreation };

/// An empty twin that goes by the name `file`. It lasts for as long as any of its objects is open.
Handle createTwin(const std::string& file, MemberOrder order);

// In these two, a slash in the name becomes a dot, and a name that is taken gets a suffix: "x.1".

Handle addTwinGroup(hid_t group, const std::string& name);
/// `values` gives the packed elements, and is only asked for whole ones. If it is empty, the
/// dataset was never written. `fill` is one element or null.
Handle addTwinDataset(hid_t group, const std::string& name, hid_t type, const array::Extent& extent,
                      array::ByteReader values = {}, const void* fill = nullptr);

/// The values of a twin's dataset, which can be read without libhdf5. Empty for any other dataset.
array::ByteReader twinValues(hid_t dataset);

/// The type of an integer, a float or a double.
Handle storedType(array::NumberFormat format);

/// A format whose files are listed and opened as their twins.
class TwinFormat : public FileFormat {
public:
    TwinFormat() : FileFormat({.hasDatasets = true, .hasFill = true}) {}

    Catalogue list(const std::string& file, const ReadOptions& reading, Monitor& monitor,
                   const OutlineListener& listener) const final;
    std::unique_ptr<RowSource> open(SourceInfo info, const Monitor& monitor) const final;
    void prepareThread() const final { silence(); }

private:
    /// The twin may lack the groups that `dataset` neither lies in nor holds. `monitor` outlives
    /// it.
    virtual Handle twinOf(const std::string& file, const std::string& dataset,
                          const Monitor& monitor) const = 0;
};

} // namespace lloydscope::hdf5
