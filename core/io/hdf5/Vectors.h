#pragma once

#include "core/data/RowSource.h"
#include "core/io/hdf5/Hdf5.h"

#include <memory>

// One value per row from a dataset: names, annotations, the columns of a table. Everything here
// throws Failure.
namespace lloydscope::hdf5 {

/// A dataset with one axis, or one member of its compound type. Further axes of length 1 are
/// ignored.
class Vector {
public:
    /// Keeps its own id of the dataset. Copies share it. Unless it `keepsFill`, read() and texts()
    /// give holes and fill values as missing.
    explicit Vector(hid_t dataset, const std::string& field = {}, bool keepsFill = false);
    /// The dataset at `path`.
    static Vector at(hid_t location, const std::string& path, const std::string& field = {},
                     bool keepsFill = false);

    /// Whether read() takes the dataset: it has one axis of numbers, strings or an enumeration.
    static bool suits(hid_t dataset, const std::string& field = {});

    std::int64_t size() const;
    /// Strings, and enumerations other than bool.
    bool isText() const;
    Annotation read(std::int64_t first, std::int64_t count) const;
    std::vector<std::string> texts() const;
    std::vector<double> numbers() const;
    AnnotationReader reader() const;
    /// Adds to `info` that it has holes, or numbers with a fill value.
    void describeFill(SourceInfo& info) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

/// The names of a compound type's members, in order; none for another type.
std::vector<std::string> fieldNames(hid_t dataset);

/// The names in a group, in the order of creation where the file tracks that, else sorted.
std::vector<std::string> memberNames(hid_t group);

/// Whether `path` leads to an object.
bool exists(hid_t location, const std::string& path);

/// The object, or an invalid id. The path may also name numbered members.
Handle findObject(hid_t location, const std::string& path);

/// Throws Failure, naming the path, if there is none.
Handle openObject(hid_t location, const std::string& path);

} // namespace lloydscope::hdf5
