#include "core/io/hdf5/Stores.h"

#include "core/io/array/FlatStore.h"
#include "core/io/hdf5/ExternalStorage.h"
#include "core/io/hdf5/Hdf5Types.h"

#include <bit>
#include <map>
#include <mutex>
#include <sys/stat.h>

namespace lloydscope::hdf5 {
namespace {

using array::NumberFormat;

/// Whether a type has the size and offsets in the file that libhdf5 reports.
bool isSelfContained(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_COMPOUND:
        for (int member = 0; member < H5Tget_nmembers(type); ++member) {
            if (!isSelfContained(Handle(H5Tget_member_type(type, member))))
                return false;
        }
        return true;
    case H5T_ARRAY:
        return isSelfContained(scalarType(type));
    case H5T_STRING:
        return H5Tis_variable_str(type) == 0;
    case H5T_VLEN:
    case H5T_REFERENCE:
        return false;
    default:
        return true;
    }
}

std::optional<array::Element> storedElement(hid_t dataset, const std::string& field) {
    const Handle whole(H5Dget_type(dataset));
    const Handle type = valueType(dataset, field);
    const auto format = formatOf(scalarType(type));
    if (!format || !isSelfContained(whole))
        return std::nullopt;
    const std::size_t offset =
        field.empty() ? 0 : H5Tget_member_offset(whole, H5Tget_member_index(whole, field.c_str()));
    array::Element element{*format, std::int64_t(H5Tget_size(whole)), std::int64_t(offset),
                           signedExtent(arrayExtent(type))};
    double end = format->bytes;
    for (const std::int64_t length : element.extent)
        end *= double(length);
    if (double(offset) + end > double(element.bytes))
        throw Failure("its type is larger than its elements");
    return element;
}

/// All datasets of a file share one descriptor, as a group may have more than a process can open.
std::shared_ptr<const array::RawFile> sharedRawFile(int descriptor) {
    static std::mutex mutex;
    static std::map<std::pair<dev_t, ino_t>, std::weak_ptr<const array::RawFile>> files;
    struct stat status{};
    if (fstat(descriptor, &status) != 0)
        return nullptr;
    const std::scoped_lock lock(mutex);
    std::erase_if(files, [](const auto& entry) { return entry.second.expired(); });
    auto& known = files[{status.st_dev, status.st_ino}];
    auto file = known.lock();
    if (!file)
        known = file = std::make_shared<const array::RawFile>(descriptor);
    return file;
}

/// Null unless the dataset lies in one ordinary file, to which libhdf5 has nothing left to write.
std::shared_ptr<const array::RawFile> rawFileOf(hid_t dataset) {
    const Handle file(H5Iget_file_id(dataset));
    const Handle access(H5Fget_access_plist(file));
    unsigned intent = 0;
    check(H5Fget_intent(file, &intent));
    if (intent != H5F_ACC_RDONLY || H5Pget_driver(access) != H5FD_SEC2)
        return nullptr;
    void* descriptor = nullptr;
    check(H5Fget_vfd_handle(file, access, &descriptor));
    return sharedRawFile(*static_cast<int*>(descriptor));
}

std::unique_ptr<array::Store> openDirectly(hid_t dataset, const array::Element& element,
                                           const Monitor& monitor) {
    const Handle creation(H5Dget_create_plist(dataset));
    const array::Extent extent = signedExtent(extentOf(dataset));
    if (H5Pget_external_count(creation) > 0)
        return array::openFlatStore(externalReader(dataset, creation), extent, element, monitor);
    const H5D_layout_t layout = H5Pget_layout(creation);
    const auto file =
        layout == H5D_CHUNKED || layout == H5D_CONTIGUOUS ? rawFileOf(dataset) : nullptr;
    if (!file)
        return nullptr;
    if (layout == H5D_CHUNKED)
        return openChunkStore(dataset, element, file, monitor);
    if (H5Dget_storage_size(dataset) == 0)
        return nullptr;
    const auto reader = [file, start = H5Dget_offset(dataset)](std::int64_t position,
                                                               std::span<std::byte> bytes) {
        file->read(std::int64_t(start + position), bytes);
    };
    return array::openFlatStore(reader, extent, element, monitor);
}

} // namespace

std::unique_ptr<array::Store> openStore(hid_t dataset, const std::string& field,
                                        const Monitor& monitor) {
    const auto element = storedElement(dataset, field);
    auto store = element ? openDirectly(dataset, *element, monitor) : nullptr;
    return store ? std::move(store) : openLibraryStore(dataset, field, monitor);
}

Handle valueType(hid_t dataset, const std::string& field) {
    Handle type(H5Dget_type(dataset));
    if (field.empty())
        return type;
    const int member = H5Tget_member_index(type, field.c_str());
    if (member < 0 || H5Tget_class(type) != H5T_COMPOUND)
        throw Failure("it has no field " + field);
    return Handle(H5Tget_member_type(type, member));
}

std::optional<NumberFormat> formatOf(hid_t type) {
    using Kind = NumberFormat::Kind;
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_ENUM)
        return formatOf(Handle(H5Tget_super(type)));
    const std::size_t bytes = H5Tget_size(type);
    const bool isSwapped = bytes > 1 && H5Tget_order(type) != H5Tget_order(H5T_NATIVE_INT);
    if (kind == H5T_FLOAT) {
        for (const hid_t usual : {H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F16LE, H5T_IEEE_F32BE,
                                  H5T_IEEE_F64BE, H5T_IEEE_F16BE, H5T_NATIVE_LDOUBLE}) {
            if (H5Tequal(type, usual) > 0)
                return NumberFormat{Kind::Float, int(bytes), isSwapped};
        }
    }
    if ((kind != H5T_INTEGER && kind != H5T_BITFIELD) || bytes > 8 || !std::has_single_bit(bytes) ||
        H5Tget_precision(type) != 8 * bytes)
        return std::nullopt;
    const bool isSigned = kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
    return NumberFormat{isSigned ? Kind::Signed : Kind::Unsigned, int(bytes), isSwapped};
}

} // namespace lloydscope::hdf5
