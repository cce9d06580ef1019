#include "core/export/formats/AnnDataParts.h"

#include <array>

namespace lloydscope::formats {

using namespace hdf5;

void declare(hid_t object, const char* encoding, const char* version) {
    writeText(object, "encoding-type", encoding);
    writeText(object, "encoding-version", version);
}

Handle boolType() {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    const std::int8_t no = 0;
    const std::int8_t yes = 1;
    check(H5Tenum_insert(type, "FALSE", &no));
    check(H5Tenum_insert(type, "TRUE", &yes));
    return type;
}

void declareUnordered(hid_t object) {
    const std::int8_t no = 0;
    writeScalar(object, "ordered", boolType(), &no);
}

Handle requireGroup(hid_t parent, const std::string& name) {
    return exists(parent, name) ? openObject(parent, name) : createGroup(parent, name);
}

Handle writeCategories(hid_t group, const std::string& path, std::span<const std::string> names,
                       const Monitor& monitor) {
    std::vector<const char*> texts(names.size());
    std::ranges::transform(names, texts.begin(), &std::string::c_str);
    return writeVariableTexts(group, path, texts, monitor);
}

Handle writeCodes(hid_t group, const std::string& path, const ObsColumn& column,
                  const Monitor& monitor) {
    writeArray(group, path, std::vector(column.codes.begin(), column.codes.end()), monitor);
    return openObject(group, path);
}

void addAsGroup(hid_t obs, const std::string& stored, const ObsColumn& column,
                const Monitor& monitor) {
    const Handle group = createGroup(obs, stored);
    declare(group, "categorical");
    declareUnordered(group);
    declare(writeCodes(group, "codes", column, monitor), "array");
    declare(writeCategories(group, "categories", column.categories, monitor), "string-array");
}

void appendToOrder(hid_t obs, const std::string& name) {
    constexpr const char* attribute = "column-order";
    std::vector<std::string> order;
    if (hasAttribute(obs, attribute)) {
        // An empty list is stored as floats.
        if (H5Aget_storage_size(Handle(H5Aopen(obs, attribute, H5P_DEFAULT))) > 0)
            order = readTexts(obs, attribute);
        check(H5Adelete(obs, attribute));
    }
    order.push_back(name);
    writeTexts(obs, attribute, order);
}

Handle createSparseGroup(hid_t parent, const std::string& name, std::int64_t rows,
                         std::int64_t columns) {
    Handle group = createGroup(parent, name);
    const std::array shape{rows, columns};
    check(H5Awrite(Handle(H5Acreate2(group, "shape", H5T_NATIVE_INT64, makeSpace({2}), H5P_DEFAULT,
                                     H5P_DEFAULT)),
                   H5T_NATIVE_INT64, shape.data()));
    declare(group, "csr_matrix", "0.1.0");
    return group;
}

} // namespace lloydscope::formats
