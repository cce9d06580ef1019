#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// What a user says about a file that the file itself does not, spelled as on the command line.
/// readOptionTable() describes each member. An empty one leaves the matter to the file.
struct ReadOptions {
    std::string featureAxis = {};
    std::string encoding = {};
    std::string header = {};
    std::string sparseFormat = {};
    std::string annotations = {};
    /// The file is itself a table of annotations, and so need have no numbers. This has no
    /// spelling.
    bool isForAnnotations = false;

    /// Whether the first of two axes is chosen, so that a table's rows become the columns.
    bool turnsTable() const { return featureAxis == "0" || featureAxis == "-2"; }

    /// These options, with those that `given` has in their place.
    ReadOptions with(const ReadOptions& given) const;

    bool operator==(const ReadOptions&) const = default;
};

/// One read option, for the command line, the window and the run file alike.
struct ReadOption {
    std::string name;      ///< "feature-axis": the flag without its dashes.
    std::string attribute; ///< Its name in a run file.
    std::string valueName; ///< What stands for the value in the help: "AXIS".
    std::string help;
    std::string ReadOptions::* member;
};

std::span<const ReadOption> readOptionTable();

/// Throws Error for a value that suits no file.
void checkSpelling(const ReadOptions& options);

/// All that it takes to find a matrix again.
struct SourceAddress {
    std::string file; ///< Empty for generated rows. Absolute once opened.
    std::string
        dataset; ///< Path inside the file, "/" if it has none; or the name of generated rows.
    /// Names of datasets in the group `dataset`, to be combined as columns. Empty for its own
    /// choice.
    std::vector<std::string> members = {};
    /// Files whose rows follow those of `file`, from the same path and with the same columns.
    std::vector<std::string> moreFiles = {};
    ReadOptions reading = {};

    /// The members as paths inside the file.
    std::vector<std::string> memberPaths() const;

    bool operator==(const SourceAddress&) const = default;
};

/// One axis of an array.
struct Axis {
    std::string name; ///< May be empty, as may the unit.
    std::string unit;
    std::int64_t length = 0;
    std::vector<double> values; ///< One per position, or empty where positions only count.

    bool operator==(const Axis&) const = default;
};

struct AnnotationInfo {
    std::string name;
    bool isText = true;
    /// In a table, how many of the numeric columns stand before it.
    int position = 0;

    bool operator==(const AnnotationInfo&) const = default;
};

/// What the rows are, as far as the file says. It decides the suggested recipe and the exports.
enum class Subject {
    Matrix,
    Table,  ///< Columns with units of their own.
    Cells,  ///< Cells by genes or other features, raw or not.
    Spectra ///< The pixels of a cube, or any rows along a declared axis.
};

/// What code may decide by about the way a matrix is stored. The layout's name is only for people.
/// Run files store the enumerators' numbers, so new ones go last.
struct LayoutType {
    /// Only the kinds that something treats differently.
    enum class Kind {
        Other,
        TextTable,
        ArrayFile,  ///< One array that is a whole file.
        LooseGroup, ///< Datasets of one group, side by side.
        AnnData,    ///< Not MuData.
        HyperSpy,
        Records ///< Parquet, Arrow and JSON Lines.
    };
    /// The lines that a sparse matrix compresses, in formats that offer the choice.
    enum class Compressed { None, Rows, Columns, Undecided };

    Kind kind = Kind::Other;
    Compressed compressed = Compressed::None;

    bool operator==(const LayoutType&) const = default;
};

/// A matrix as its own tool shows it.
struct SourceInfo : SourceAddress {
    std::string layout; ///< For people: "AnnData, CSR", "CSV".
    LayoutType layoutType = {};
    Subject subject = Subject::Matrix;
    std::int64_t rows = 0;
    int columns = 0;
    std::vector<std::string> columnNames; ///< One per column, or empty.
    // Run files store none of the next three.
    /// A second name for each column, such as a gene's Ensembl id; or empty.
    std::vector<std::string> columnIds;
    /// Whether those, and not the names, are the file's own index.
    bool isIndexedByIds = false;
    /// Columns that are clustered only if asked for, such as antibodies or alpha, ascending.
    std::vector<std::int32_t> otherFeatures;

    /// The axes of an array that has more than two, or that describes them; else empty. The columns
    /// run along axes[columnAxis], and the rows count through the others, the last fastest.
    std::vector<Axis> axes;
    int columnAxis = 0;

    std::vector<AnnotationInfo> annotations;
    /// The annotation that names the rows.
    std::optional<int> rowNames;
    /// What reading has skipped or assumed, as whole sentences.
    std::vector<std::string> notes;
    /// The release that read the source. That of a stored run may have read it by other rules.
    std::string readBy = LLOYDSCOPE_VERSION;
    /// Whether it has parts that were never written, or a fill value of its own.
    bool hasFill = false;
    /// Whether those read as values, and not as gaps: see RowSource::keepFill().
    bool keepsFill = false;

    /// Whether it is stored by columns (CSC), and so is held whole while its rows are read.
    bool isHeldWhole() const { return layoutType.compressed == LayoutType::Compressed::Columns; }
    /// "/X in /data/cells.h5ad", for messages.
    std::string title() const;
    /// A column's name, or else its place on the axis ("412.5 nm"), or else "column 7".
    std::string columnName(int column) const;
    /// The axis that the columns run along, or null.
    const Axis* spectralAxis() const { return axes.empty() ? nullptr : &axes[columnAxis]; }
    /// The axes that count rows, if there are two or more: a cube's pixel grid.
    std::vector<Axis> grid() const;
};

} // namespace lloydscope
