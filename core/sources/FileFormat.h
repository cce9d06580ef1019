#pragma once

#include "core/sources/Sources.h"

#include <any>

// What a family of files provides, so that the rest of core/sources need not know it.
namespace lloydscope {

/// A cause, as a phrase without a full stop. Whoever knows the file and the dataset catches it and
/// throws an Error.
class Failure : public Error {
public:
    using Error::Error;
};

/// Why something cannot be read.
struct Obstacle {
    std::string problem; ///< A phrase that follows "it": "holds text".
    std::string remedy;  ///< A sentence.
    bool isUnknownEncoding = false;
};

/// How likely it is that a user came for a matrix.
enum class Prominence {
    Auxiliary, ///< Axis values, graphs, matrices whose rows are the main one's columns.
    Ordinary,
    Main ///< What the format itself calls the data.
};

/// The matrix at some path in a file, or why there is none.
struct MatrixShape {
    std::int64_t rows = 0;
    int columns = 0;
    std::optional<Obstacle> obstacle = {};
    std::string layout = {}; ///< Becomes SourceInfo::layout; empty for a plain array.
    LayoutType layoutType = {};
    Prominence prominence = Prominence::Ordinary;
    /// Whether a group's members are only this matrix's parts, and nobody's data.
    bool ownsMembers = false;
    /// Further matrices inside this one, such as the columns of a table that hold vectors. Each is
    /// listed, measured and opened as a member of it.
    std::vector<std::string> fields = {};

    void describe(CatalogueEntry& entry) const;
    /// Throws Error for an obstacle, or a size past the limits.
    void describe(SourceInfo& info) const;
};

/// One family of files. Its functions are called from any thread, with absolute names of readable
/// files. They and their sources throw Cancelled, Failure with a cause, or Error with a whole
/// message.
class FileFormat {
public:
    struct Traits {
        bool isText = false;      ///< Its rows are lines of text, which TypedRows can copy.
        bool hasDatasets = false; ///< A matrix may have others beside it.
        bool hasFill = false;     ///< open() heeds SourceInfo::keepsFill.
    };
    /// Which of a file's references to other files count.
    enum class Scope { WholeFile, Dataset };

    explicit FileFormat(Traits traits) : m_traits(traits) {}
    virtual ~FileFormat() = default;

    const Traits& traits() const { return m_traits; }

    /// Looks at no more than the name and the first bytes, or at a header beside the file.
    virtual bool recognises(const std::string& file) const = 0;
    /// `listener` may be empty.
    virtual Catalogue list(const std::string& file, const ReadOptions& reading, Monitor& monitor,
                           const OutlineListener& listener) const = 0;
    /// `info` has only the address, and the source describes itself with the rest. `monitor`
    /// outlives the source.
    virtual std::unique_ptr<RowSource> open(SourceInfo info, const Monitor& monitor) const = 0;

    /// The existing files that `file` may refer to. Where a name fits several, it lists each.
    virtual std::vector<std::string> filesNamedBy(const std::string& /*file*/,
                                                  const std::string& /*dataset*/,
                                                  Scope /*scope*/) const {
        return {};
    }
    /// Throws Error if a program is writing to one of these files. The result is kept for as long
    /// as they are read.
    virtual std::any claim(const std::vector<std::string>& /*files*/) const { return {}; }
    /// Whether the file is sound but empty, as some shards of a folder are.
    virtual bool hasNoRows(const std::string& /*file*/) const { return false; }

    /// Is called on the reading thread before each read of a source.
    virtual void prepareThread() const {}

private:
    Traits m_traits;
};

/// A format whose file is one matrix, at the path "/", with at most some fields below it.
class SingleMatrixFormat : public FileFormat {
public:
    explicit SingleMatrixFormat(bool isText = false) : FileFormat({.isText = isText}) {}
    explicit SingleMatrixFormat(Traits traits) : FileFormat(traits) {}

    Catalogue list(const std::string& file, const ReadOptions& reading, Monitor& monitor,
                   const OutlineListener& listener) const final;
    std::unique_ptr<RowSource> open(SourceInfo info, const Monitor& monitor) const final;

private:
    /// Of a field or, if that is empty, of the whole. It cannot be cancelled, so it must be quick.
    virtual MatrixShape measure(const std::string& file, const std::string& field,
                                const ReadOptions& reading) const = 0;
    /// `info` has the address and what was measured, which the source may correct.
    virtual std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                                    const Monitor& monitor) const = 0;
};

// Each format is one file or folder, which defines its function here. findFileFormat() lists them.
const FileFormat& columnarFileFormat();
const FileFormat& enviFileFormat();
const FileFormat& hdf5FileFormat();
const FileFormat& jpegFileFormat();
const FileFormat& jsonLinesFileFormat();
const FileFormat& matFileFormat();
const FileFormat& matrixMarketFileFormat();
const FileFormat& netCdfFileFormat();
const FileFormat& npyFileFormat();
const FileFormat& npzFileFormat();
const FileFormat& plyFileFormat();
const FileFormat& pngFileFormat();
const FileFormat& safetensorsFileFormat();
const FileFormat& textFileFormat();
const FileFormat& tiffFileFormat();
const FileFormat& vectorFileFormat();

/// Up to `count` of a file's first bytes, as they are stored.
std::string headOf(const std::string& file, std::size_t count);

/// Null for a file that cannot be read, or is of a kind that no format takes.
const FileFormat* findFileFormat(const std::string& file);

/// Throws an Error instead, which says what the file seems to be and how to convert it.
const FileFormat& fileFormatOf(const std::string& file);

/// Throws Error unless this is an ordinary file that is readable and not empty.
void requireReadable(const std::string& file);

/// Throws Error if the process can open no further file. A library may report that as damage or as
/// a broken link, or fill in what it could not read.
void requireDescriptor();
/// Lets the process keep more files open than the usual soft limit of 1,024.
void raiseDescriptorLimit();

/// {"a", "b"} for "/a/b", "a//b/" and "./a/b".
std::vector<std::string> namesInPath(const std::string& path);
/// "/a/b", or "/" for no names.
std::string joinedPath(std::span<const std::string> names);

} // namespace lloydscope
