// A PLY file's vertices are a table of records, which are read as NumPy's are.
#include "core/base/Text.h"
#include "core/sources/Unpacking.h"
#include "core/sources/arrays/Npy.h"
#include "core/sources/clouds/PlyHeader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>

namespace lloydscope {
namespace ply {
namespace {

/// Gives the vertices as records of one size, where the file has text or lists. Text becomes
/// float64, since its digits often say more than the type that the header declares.
class VertexUnpacker final : public Unpacker {
public:
    VertexUnpacker(const std::string& file, Header header, const Monitor& monitor)
        : m_stream(file, std::ios::binary),
          m_header(std::move(header)),
          m_lines(m_header.lines),
          m_monitor(monitor) {
        m_stream.seekg(m_header.start);
    }

    std::size_t unpack(std::span<char> bytes) override {
        while (m_records.size() < bytes.size() && m_element < m_header.elements.size()) {
            m_monitor.throwIfCancelled();
            const Element& element = m_header.elements[m_element];
            if (m_done == element.count || element.properties.empty()) {
                ++m_element;
                m_done = 0;
                continue;
            }
            if (m_header.isText)
                readLine(element);
            else
                readBinary(element);
            ++m_done;
            if (&element != &m_header.vertices())
                m_records.clear();
        }
        const std::size_t count = m_records.copy(bytes.data(), bytes.size());
        m_records.erase(0, count);
        return count;
    }

    double share() const override {
        return m_element < m_header.elements.size()
                   ? double(m_done) / double(m_header.elements[m_element].count)
                   : 1;
    }

private:
    void readLine(const Element& element) {
        std::string_view line;
        for (std::string_view probe; takeWord(probe).empty(); probe = line = m_line) {
            if (!std::getline(m_stream, m_line))
                throw Failure("it is cut short");
            ++m_lines;
        }
        const auto refuse = [&] {
            throw Failure(formatText("line {} does not have the numbers that the header describes",
                                     formatCount(m_lines)));
        };
        const auto takeNumber = [&] {
            std::string_view word = takeWord(line);
            word.remove_prefix(word.starts_with('+') ? 1 : 0);
            double value = 0;
            const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
            if (error != std::errc() || end != word.end())
                refuse();
            return value;
        };
        for (const Property& property : element.properties) {
            const double value = takeNumber();
            if (!property.countFormat)
                m_records.append(reinterpret_cast<const char*>(&value), sizeof(value));
            for (std::int64_t item = 0; property.countFormat && double(item) < value; ++item)
                takeNumber();
        }
        if (!takeWord(line).empty())
            refuse();
    }

    void readBinary(const Element& element) {
        for (const Property& property : element.properties) {
            const array::NumberFormat format = property.countFormat.value_or(property.format);
            std::array<char, 8> bytes{};
            if (!m_stream.read(bytes.data(), format.bytes))
                throw Failure("it is cut short");
            if (!property.countFormat) {
                m_records.append(bytes.data(), format.bytes);
                continue;
            }
            std::int32_t items = 0;
            convert(format, reinterpret_cast<const std::byte*>(bytes.data()), {format.bytes}, {1},
                    {&items, {1}});
            const std::int64_t length = std::int64_t(items) * property.format.bytes;
            if (items < 0 || m_stream.ignore(length).gcount() != length)
                throw Failure("a list is longer than the file");
        }
    }

    std::ifstream m_stream;
    Header m_header;
    std::int64_t m_lines;
    const Monitor& m_monitor;
    std::size_t m_element = 0;
    std::int64_t m_done = 0; ///< Of that element's instances.
    std::string m_line;
    std::string m_records; ///< Those that have not been given yet.
};

npy::Header recordsOf(const Header& header) {
    npy::Header records;
    records.shape = {header.vertices().count};
    records.isStructured = true;
    for (const Property& property : header.vertices().properties) {
        std::string name = property.name;
        if (name == "X" || name == "Y" || name == "Z")
            name[0] = char(name[0] - 'X' + 'x');
        if (property.countFormat) {
            records.fields.push_back({name});
            continue;
        }
        const array::NumberFormat format = header.isText ? array::NumberFormat() : property.format;
        records.fields.push_back(
            {name, npy::Field::Kind::Number, format, records.elementBytes, format.bytes});
        records.elementBytes += format.bytes;
    }
    return records;
}

MatrixShape shapeOf(const Header& header, std::int64_t fileSize) {
    const Element& vertices = header.vertices();
    const auto columns = std::ranges::count_if(
        vertices.properties, [](const Property& property) { return !property.countFormat; });
    // In text, a number has a digit and a blank, but for the last.
    double leastBytes = double(header.start) - int(header.isText);
    for (const Element& element : header.elements) {
        leastBytes +=
            double(element.count) *
            double(header.isText ? 2 * std::ssize(element.properties) : element.leastBytes());
    }
    MatrixShape shape{.columns = int(columns), .layout = "PLY"};
    if (vertices.count == 0 || columns == 0)
        shape.obstacle = {"has no vertices", "Save the cloud again."};
    else if (leastBytes > double(fileSize))
        shape.obstacle = {"is cut short", "Copy or download it again."};
    else
        shape.rows = vertices.count;
    return shape;
}

array::ByteReader readerOfVertices(const std::string& file, const Header& header,
                                   const Monitor& monitor) {
    if (!header.isText && header.elements.size() == 1 && !header.vertices().hasLists())
        return readerOf(std::make_shared<const array::RawFile>(file), header.start);
    return unpackingReader(std::make_unique<VertexUnpacker>(file, header, monitor));
}

class PlyFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, 256);
        // A table may have a column of this name.
        return (head.starts_with("ply\n") || head.starts_with("ply\r\n")) &&
               (head.find("\nformat ") != head.npos || head.find("\ncomment ") != head.npos);
    }

private:
    MatrixShape measure(const std::string& file, const std::string& /*field*/,
                        const ReadOptions& /*reading*/) const override {
        return shapeOf(readHeader(file), array::RawFile(file).size());
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const Header header = readHeader(info.file);
        const MatrixShape shape = shapeOf(header, array::RawFile(info.file).size());
        if (shape.obstacle || shape.rows != info.rows)
            throw Failure("it changed while it was being opened");
        const array::ByteReader bytes = readerOfVertices(info.file, header, monitor);
        auto source = npy::openArray(bytes, recordsOf(header), std::move(info), monitor);

        SourceInfo& table = source->describe();
        for (int column = 0; column < table.columns; ++column) {
            if (const std::string& name = table.columnNames[column];
                name != "x" && name != "y" && name != "z")
                table.otherFeatures.push_back(column);
        }
        if (std::ssize(table.otherFeatures) == table.columns)
            table.otherFeatures.clear();
        return source;
    }
};

} // namespace
} // namespace ply

const FileFormat& plyFileFormat() {
    static const ply::PlyFormat format;
    return format;
}

} // namespace lloydscope
