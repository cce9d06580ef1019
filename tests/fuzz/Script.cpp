#include "tests/fuzz/Script.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <deque>
#include <map>
#include <ranges>
#include <span>

namespace lloydscope::fuzz {
namespace {

using namespace hdf5;
using Words = std::vector<std::string>;

constexpr double mostBytesWritten = 1 << 14;

Words split(std::string_view text, char separator) {
    Words words;
    for (const auto word : std::views::split(text, separator)) {
        if (!word.empty())
            words.emplace_back(word.begin(), word.end());
    }
    return words;
}

std::string unescaped(std::string word) {
    for (auto at = word.find('%'); at != word.npos && at + 2 < word.size();
         at = word.find('%', at + 1)) {
        unsigned char byte = 0;
        std::from_chars(&word[at + 1], &word[at + 3], byte, 16);
        word.replace(at, 3, 1, char(byte));
    }
    return word;
}

/// Up to 2^60 values, beyond which libhdf5's own products overflow.
std::vector<hsize_t> extentFrom(const std::string& text) {
    std::vector<hsize_t> extent;
    double values = 1;
    for (const std::string& length : split(text == "-" ? "" : text, 'x')) {
        extent.push_back(std::strtoull(length.c_str(), nullptr, 10));
        values *= std::max(1.0, double(extent.back()));
    }
    if (values > 0x1p60)
        throw Failure("too large");
    return extent;
}

Handle simpleType(const std::string& name) {
    const std::map<std::string_view, hid_t> plain{
        {"i1", H5T_STD_I8LE},    {"i2", H5T_STD_I16LE},  {"i4", H5T_STD_I32LE},
        {"i8", H5T_STD_I64LE},   {"u1", H5T_STD_U8LE},   {"u2", H5T_STD_U16LE},
        {"u4", H5T_STD_U32LE},   {"u8", H5T_STD_U64LE},  {"f2", H5T_IEEE_F16LE},
        {"f4", H5T_IEEE_F32LE},  {"f8", H5T_IEEE_F64LE}, {"b1", H5T_STD_B8LE},
        {"ref", H5T_STD_REF_OBJ}};
    const bool isSwapped = name.starts_with('>');
    if (const auto found = plain.find(name.substr(isSwapped ? 1 : 0)); found != plain.end()) {
        Handle type(H5Tcopy(found->second));
        if (isSwapped)
            check(H5Tset_order(type, H5T_ORDER_BE));
        return type;
    }
    if (name == "bytes" || name == "refs")
        return Handle(H5Tvlen_create(name == "bytes" ? H5T_NATIVE_UINT8 : H5T_STD_REF_OBJ));
    if (name == "bool" || name == "enum") {
        Handle type(H5Tenum_create(H5T_NATIVE_INT8));
        const std::array<std::int8_t, 2> codes{0, 1};
        check(H5Tenum_insert(type, name == "bool" ? "FALSE" : "low", &codes[0]));
        check(H5Tenum_insert(type, name == "bool" ? "TRUE" : "high", &codes[1]));
        return type;
    }
    if (name != "s" && !name.starts_with('S'))
        throw Failure("unknown type");
    Handle type(H5Tcopy(H5T_C_S1));
    const std::size_t size = std::strtoull(name.c_str() + 1, nullptr, 10) % (1 << 20);
    check(H5Tset_size(type, name == "s" ? H5T_VARIABLE : size));
    check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    return type;
}

Handle memberType(const std::string& text) {
    const std::size_t star = text.find('*');
    Handle base = simpleType(text.substr(0, star));
    if (star == text.npos)
        return base;
    const std::vector<hsize_t> extent = extentFrom(text.substr(star + 1));
    auto bytes = double(H5Tget_size(base));
    for (const hsize_t length : extent)
        bytes *= double(length);
    if (bytes > 1 << 20)
        throw Failure("too large");
    return Handle(H5Tarray_create2(base, extent.size(), extent.data()));
}

Handle typeFrom(const std::string& text) {
    if (text.find(':') == text.npos)
        return memberType(text);
    Handle compound(H5Tcreate(H5T_COMPOUND, 1));
    std::size_t size = 0;
    for (const std::string& field : split(text, ',')) {
        const std::size_t colon = field.find(':');
        const Handle type = memberType(field.substr(colon + 1));
        check(H5Tset_size(compound, size + H5Tget_size(type)));
        check(H5Tinsert(compound, field.substr(0, colon).c_str(), size, type));
        size += H5Tget_size(type);
    }
    return compound;
}

/// Turns words into values in memory, and owns what those point to.
class Encoder {
public:
    Encoder(hid_t file, std::span<const std::string> words) : m_file(file), m_words(words) {}

    void fill(hid_t type, std::span<char> values) {
        const std::size_t size = H5Tget_size(type);
        for (std::size_t at = 0; at < values.size(); at += size)
            encode(type, values.subspan(at, size));
    }

private:
    void encode(hid_t type, std::span<char> value) {
        const H5T_class_t kind = H5Tget_class(type);
        if (kind == H5T_ARRAY)
            return fill(Handle(H5Tget_super(type)), value);
        if (kind == H5T_COMPOUND) {
            for (int index = 0; index < H5Tget_nmembers(type); ++index) {
                const Handle member(H5Tget_member_type(type, index));
                encode(member,
                       value.subspan(H5Tget_member_offset(type, index), H5Tget_size(member)));
            }
            return;
        }
        const std::string& word = m_words[m_next++ % m_words.size()];
        const auto put = [&](const auto& plain) {
            std::memcpy(value.data(), &plain, value.size());
        };
        if (kind == H5T_STRING && H5Tis_variable_str(type) > 0) {
            put(std::array{word.c_str()});
        } else if (kind == H5T_STRING) {
            word.copy(value.data(), value.size());
        } else if (kind == H5T_REFERENCE) {
            put(reference(word));
        } else if (kind == H5T_VLEN && H5Tdetect_class(type, H5T_REFERENCE) > 0) {
            put(hvl_t{word.starts_with('/') ? 1U : 0U,
                      &m_references.emplace_back(reference(word))});
        } else if (kind == H5T_VLEN) {
            put(hvl_t{word.size(), const_cast<char*>(word.data())});
        } else if (kind == H5T_FLOAT) {
            double number = std::strtod(word.c_str(), nullptr);
            check(H5Tconvert(H5T_NATIVE_DOUBLE, type, 1, &number, nullptr, H5P_DEFAULT));
            put(number);
        } else {
            put(std::strtoull(word.c_str(), nullptr, 10));
            if (H5Tget_order(type) == H5T_ORDER_BE)
                std::ranges::reverse(value);
        }
    }

    /// Null if nothing is there.
    hobj_ref_t reference(const std::string& path) const {
        hobj_ref_t address = 0;
        H5Rcreate(&address, m_file, path.c_str(), H5R_OBJECT, H5I_INVALID_HID);
        return address;
    }

    hid_t m_file;
    std::span<const std::string> m_words;
    std::size_t m_next = 0;
    std::deque<hobj_ref_t> m_references;
};

class Writer {
public:
    explicit Writer(hid_t file) : m_file(file), m_links(H5Pcreate(H5P_LINK_CREATE)) {
        check(H5Pset_create_intermediate_group(m_links, 1));
    }

    void apply(Words words) {
        std::ranges::transform(words, words.begin(), unescaped);
        words.resize(std::max<std::size_t>(words.size(), 3));
        const std::size_t mark = words[0].find('@');
        const std::string path = words[0].substr(0, mark);
        if (mark != std::string::npos)
            return writeAttribute(path, words[0].substr(mark + 1), words);
        remove(path);
        if (words[1] == "group")
            createGroup(path);
        else if (words[1] == "link")
            H5Lcreate_soft(words[2].c_str(), m_file, path.c_str(), m_links, H5P_DEFAULT);
        else if (words[1] == "hard")
            H5Lcreate_hard(m_file, words[2].c_str(), m_file, path.c_str(), m_links, H5P_DEFAULT);
        else
            writeDataset(path, words);
    }

private:
    /// The object stays, as a reference to its space would make the file ill formed.
    void remove(const std::string& path) const {
        if (const hid_t old = H5Oopen(m_file, path.c_str(), H5P_DEFAULT); old >= 0)
            H5Oincr_refcount(Handle(old));
        H5Ldelete(m_file, path.c_str(), H5P_DEFAULT);
    }

    Handle createGroup(const std::string& path) const {
        return Handle(H5Gcreate2(m_file, path.c_str(), m_links, H5P_DEFAULT, H5P_DEFAULT));
    }

    static Handle spaceFrom(const std::string& shape) {
        return shape == "null" ? Handle(H5Screate(H5S_NULL))
                               : makeSpace(extentFrom(shape.substr(0, shape.find('/'))));
    }

    static double bytesOf(hid_t type, hid_t space) {
        return double(H5Sget_simple_extent_npoints(space)) * double(H5Tget_size(type));
    }

    template <typename Write>
    void writeValues(hid_t type, hid_t space, const Words& words, const Write& write) const {
        const double bytes = bytesOf(type, space);
        if (words.size() == 3 || bytes == 0 || bytes > mostBytesWritten)
            return;
        std::vector<char> values(static_cast<std::size_t>(bytes));
        Encoder encoder(m_file, std::span(words).subspan(3));
        encoder.fill(type, values);
        check(write(values.data()));
    }

    void writeAttribute(const std::string& path, const std::string& name, const Words& words) {
        const hid_t existing = H5Oopen(m_file, path.c_str(), H5P_DEFAULT);
        const Handle object = existing >= 0 ? Handle(existing) : createGroup(path);
        H5Adelete(object, name.c_str());
        const Handle type = typeFrom(words[1]);
        const Handle space = spaceFrom(words[2]);
        if (bytesOf(type, space) > mostBytesWritten)
            return;
        const Handle attribute(
            H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
        writeValues(type, space, words,
                    [&](const char* values) { return H5Awrite(attribute, type, values); });
    }

    void writeDataset(const std::string& path, const Words& words) {
        const Handle type = typeFrom(words[1]);
        const Handle space = spaceFrom(words[2]);
        const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        if (const std::size_t slash = words[2].find('/'); slash != std::string::npos) {
            const std::vector<hsize_t> chunk = extentFrom(words[2].substr(slash + 1));
            check(H5Pset_chunk(creation, int(chunk.size()), chunk.data()));
            check(H5Pset_shuffle(creation));
            check(H5Pset_deflate(creation, 1));
        }
        const Handle dataset(
            H5Dcreate2(m_file, path.c_str(), type, space, m_links, creation, H5P_DEFAULT));
        writeValues(type, space, words, [&](const char* values) {
            return H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        });
    }

    hid_t m_file;
    Handle m_links;
};

} // namespace

void applyScript(hid_t file, std::string_view script) {
    silence();
    Writer writer(file);
    for (const std::string& line : split(script, '\n')) {
        try {
            writer.apply(split(line, ' '));
        } catch (const Failure&) {
            continue;
        }
    }
}

} // namespace lloydscope::fuzz
