#include "core/io/hdf5/Vectors.h"

#include "core/data/Memory.h"
#include "core/io/hdf5/Hdf5Storage.h"
#include "core/io/hdf5/NumberedMembers.h"
#include "core/io/hdf5/Records.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::hdf5 {
namespace {

bool isVector(const Records& records) {
    const std::vector<Member>& members = records.members();
    const auto isLong = [](hsize_t length) { return length != 1; };
    return std::ranges::count_if(extentOf(records.dataset()), isLong) <= 1 && members.size() == 1 &&
           members[0].width() == 1 &&
           (members[0].kind == Member::Kind::Number || members[0].kind == Member::Kind::Text);
}

std::string pathOf(hid_t object) {
    return fetchText([&](char* text, std::size_t size) { return H5Iget_name(object, text, size); });
}

} // namespace

struct Vector::State : Records {
    using Records::Records;
};

Vector::Vector(hid_t dataset, const std::string& field, bool keepsFill)
    : m_state(std::make_shared<State>(dataset, Records::Rows::EveryElement, field, keepsFill)) {
    if (!isVector(*m_state))
        throw Failure(pathOf(dataset) + " is not a list of numbers or texts");
    if (const std::optional<Obstacle> obstacle = storageObstacle(dataset)) {
        throw Error("Cannot use " + pathOf(dataset) + " in " + fileOf(dataset) + ": it " +
                    obstacle->problem + ". " + obstacle->remedy);
    }
}

Vector Vector::at(hid_t location, const std::string& path, const std::string& field,
                  bool keepsFill) {
    const Handle dataset = openObject(location, path);
    if (H5Iget_type(dataset) != H5I_DATASET)
        throw Failure(path + " is not a dataset");
    return Vector(dataset, field, keepsFill);
}

bool Vector::suits(hid_t dataset, const std::string& field) {
    if (H5Iget_type(dataset) != H5I_DATASET || extentOf(dataset).empty())
        return false;
    const std::vector<std::string> fields = fieldNames(dataset);
    if (field.empty() ? !fields.empty() : std::ranges::count(fields, field) == 0)
        return false;
    return isVector(Records(dataset, Records::Rows::EveryElement, field)) &&
           !storageObstacle(dataset);
}

std::int64_t Vector::size() const {
    return m_state->rows();
}

bool Vector::isText() const {
    return m_state->members()[0].kind == Member::Kind::Text;
}

Annotation Vector::read(std::int64_t first, std::int64_t count) const {
    return m_state->read(0, 0, first, count);
}

std::vector<std::string> Vector::texts() const {
    if (size() > 1 << 20)
        requireMemory(128 * double(size()), "Reading " + pathOf(m_state->dataset()));
    const Annotation values = read(0, size());
    std::vector<std::string> result(size());
    for (std::int64_t row = 0; row < size(); ++row)
        result[row] = values.text(row);
    return result;
}

std::vector<double> Vector::numbers() const {
    if (size() > 1 << 20)
        requireMemory(8 * double(size()), "Reading " + pathOf(m_state->dataset()));
    std::vector<double> result(size());
    m_state->visit({0}, 0, size(), [&](int, std::int64_t row, const StoredValues& values) {
        std::ranges::copy(m_state->members()[0].decodeNumbers(values), result.begin() + row);
    });
    return result;
}

AnnotationReader Vector::reader() const {
    return [*this](std::int64_t first, std::int64_t count) { return read(first, count); };
}

void Vector::describeFill(SourceInfo& info) const {
    m_state->describeFill(info);
}

std::vector<std::string> fieldNames(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    std::vector<std::string> names(H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0);
    for (int index = 0; index < std::ssize(names); ++index)
        names[index] = memberName(type, index);
    return names;
}

std::vector<std::string> memberNames(hid_t group) {
    using Links = std::vector<std::pair<std::int64_t, std::string>>;
    const auto collect = [](hid_t, const char* name, const H5L_info2_t* link, void* list) noexcept {
        try {
            static_cast<Links*>(list)->emplace_back(link->corder_valid ? link->corder : 0, name);
            return herr_t(H5_ITER_CONT);
        } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
            return herr_t(H5_ITER_ERROR);
        }
    };
    Links links;
    check(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &links));
    std::ranges::sort(links);
    std::vector<std::string> names;
    names.reserve(links.size());
    for (auto& link : links)
        names.push_back(std::move(link.second));
    return names;
}

bool exists(hid_t location, const std::string& path) {
    silence();
    return H5Oexists_by_name(location, path.c_str(), H5P_DEFAULT) > 0;
}

Handle findObject(hid_t location, const std::string& path) {
    if (exists(location, path))
        return Handle(H5Oopen(location, path.c_str(), H5P_DEFAULT));
    requireDescriptor();
    Handle object;
    for (const std::filesystem::path& name : std::filesystem::path(path)) {
        const hid_t group = object >= 0 ? hid_t(object) : location;
        const std::string stored = storedName(group, name);
        if (!exists(group, stored))
            return {};
        object = Handle(H5Oopen(group, stored.c_str(), H5P_DEFAULT));
    }
    return object;
}

Handle openObject(hid_t location, const std::string& path) {
    Handle object = findObject(location, path);
    if (object < 0)
        throw Failure(path + " is missing");
    return object;
}

} // namespace lloydscope::hdf5
