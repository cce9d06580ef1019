#include "core/sources/hdf5/Twin.h"

#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>

namespace lloydscope::hdf5 {
namespace {

/// The addresses of one twin. Those of a dataset lead to its reader, and all others to memory.
struct TwinStorage : H5FD_t {
    static constexpr std::size_t pageBytes = 4096;

    static TwinStorage& of(H5FD_t* file) { return *static_cast<TwinStorage*>(file); }

    void read(haddr_t address, std::span<std::byte> bytes) {
        if (const auto next = datasets.upper_bound(address); next != datasets.begin()) {
            const auto& [start, values] = *std::prev(next);
            if (address - start < values.bytes) {
                values.read(std::int64_t(address - start), bytes);
                return;
            }
        }
        forEachPage(address, bytes.size(), [&](std::span<std::byte> held, std::size_t done) {
            std::memcpy(&bytes[done], held.data(), held.size());
        });
    }

    void write(haddr_t address, std::span<const std::byte> bytes) {
        forEachPage(address, bytes.size(), [&](std::span<std::byte> held, std::size_t done) {
            std::memcpy(held.data(), &bytes[done], held.size());
        });
    }

    template <typename Use>
    void forEachPage(haddr_t address, std::size_t count, const Use& use) {
        for (std::size_t done = 0; done < count;) {
            const std::size_t offset = (address + done) % pageBytes;
            const std::size_t part = std::min(count - done, pageBytes - offset);
            use(std::span(pages[(address + done) / pageBytes]).subspan(offset, part), done);
            done += part;
        }
    }

    struct Values {
        hsize_t bytes;
        array::ByteReader read;
    };

    haddr_t end = 0;
    std::map<haddr_t, std::array<std::byte, pageBytes>> pages;
    std::map<haddr_t, Values> datasets;
};

/// An exception must not unwind through libhdf5, so its text is left for lastCause().
template <typename Work>
herr_t asStatus(const Work& work) noexcept {
    try {
        work();
        return 0;
    } catch (const std::exception& error) {
        H5Epush2(H5E_DEFAULT, "", "", 0, H5E_ERR_CLS, H5E_VFL, H5E_READERROR, "%s", error.what());
        return -1;
    }
}

/// A file driver without features, so that libhdf5 neither reads ahead nor joins reads.
hid_t twinDriver() {
    static const hid_t id = [] {
        H5FD_class_t driver{};
        driver.version = H5FD_CLASS_VERSION;
        driver.value = H5_VFD_RESERVED;
        driver.name = "twin";
        driver.maxaddr = INT64_MAX;
        driver.fc_degree = H5F_CLOSE_WEAK;
        driver.open = [](const char*, unsigned, hid_t, haddr_t) -> H5FD_t* {
            return new (std::nothrow) TwinStorage();
        };
        driver.close = [](H5FD_t* file) {
            delete &TwinStorage::of(file);
            return herr_t(0);
        };
        driver.get_eoa = driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) {
            return static_cast<const TwinStorage*>(file)->end;
        };
        driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
            TwinStorage::of(file).end = end;
            return herr_t(0);
        };
        driver.get_handle = [](H5FD_t* file, hid_t, void** handle) {
            *handle = &TwinStorage::of(file);
            return herr_t(0);
        };
        driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t at, std::size_t size, void* to) {
            return asStatus(
                [&] { TwinStorage::of(file).read(at, {static_cast<std::byte*>(to), size}); });
        };
        driver.write = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t at, std::size_t size,
                          const void* from) {
            return asStatus([&] {
                TwinStorage::of(file).write(at, {static_cast<const std::byte*>(from), size});
            });
        };
        return check(H5FDregister(&driver));
    }();
    return id;
}

/// Null unless the object lies in a twin.
TwinStorage* twinStorageOf(hid_t object) {
    const Handle file(H5Iget_file_id(object));
    const Handle access(H5Fget_access_plist(file));
    void* storage = nullptr;
    if (H5Pget_driver(access) == twinDriver())
        check(H5Fget_vfd_handle(file, access, &storage));
    return static_cast<TwinStorage*>(storage);
}

std::string freeLinkName(hid_t group, std::string stem) {
    std::ranges::replace(stem, '/', '.');
    std::string name = stem;
    for (int suffix = 1; name.empty() || exists(group, name); ++suffix)
        name = stem + '.' + std::to_string(suffix);
    return name;
}

} // namespace

Handle createTwin(const std::string& file, MemberOrder order) {
    silence();
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    if (order == MemberOrder::ByCreation)
        check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED));
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_driver(access, twinDriver(), nullptr));
    // The oldest format has no room for attributes of over 64 kB.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    return Handle(H5Fcreate(file.c_str(), H5F_ACC_EXCL, creation, access));
}

Handle addTwinGroup(hid_t group, const std::string& name) {
    return Handle(H5Gcreate2(group, freeLinkName(group, name).c_str(), H5P_DEFAULT, H5P_DEFAULT,
                             H5P_DEFAULT));
}

Handle addTwinDataset(hid_t group, const std::string& name, hid_t type, const array::Extent& extent,
                      array::ByteReader values, const void* fill) {
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    if (values)
        check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    if (fill != nullptr)
        check(H5Pset_fill_value(creation, type, fill));
    Handle dataset(H5Dcreate2(group, freeLinkName(group, name).c_str(), type,
                              makeSpace({extent.begin(), extent.end()}), H5P_DEFAULT, creation,
                              H5P_DEFAULT));
    if (const hsize_t bytes = H5Dget_storage_size(dataset); bytes > 0)
        twinStorageOf(dataset)->datasets[H5Dget_offset(dataset)] = {bytes, std::move(values)};
    return dataset;
}

array::ByteReader twinValues(hid_t dataset) {
    const TwinStorage* storage = twinStorageOf(dataset);
    if (storage == nullptr || H5Dget_storage_size(dataset) == 0)
        return {};
    return storage->datasets.at(H5Dget_offset(dataset)).read;
}

Handle storedType(array::NumberFormat format) {
    const hid_t real = format.bytes == sizeof(float) ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    const std::array integers{H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE};
    const hid_t integer = integers.at(std::countr_zero(unsigned(format.bytes)));
    Handle type(H5Tcopy(format.isInteger() ? integer : real));
    if (format.kind == array::NumberFormat::Kind::Unsigned)
        check(H5Tset_sign(type, H5T_SGN_NONE));
    if (format.isSwapped)
        check(H5Tset_order(type, H5T_ORDER_BE));
    return type;
}

Catalogue TwinFormat::list(const std::string& file, const ReadOptions& /*reading*/,
                           Monitor& monitor, const OutlineListener& /*listener*/) const {
    return listTwin(file, twinOf(file, "/", monitor), monitor);
}

std::unique_ptr<RowSource> TwinFormat::open(SourceInfo info, const Monitor& monitor) const {
    const Handle twin = twinOf(info.file, info.dataset, monitor);
    return openDataset(twin, std::move(info), monitor);
}

} // namespace lloydscope::hdf5
