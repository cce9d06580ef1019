#include "core/io/FileKind.h"

#include "core/data/Format.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct ForeignKind {
    std::string_view magic;     ///< The first bytes.
    std::string_view extension; ///< Empty for any.
    std::string_view what;
    std::string_view remedy;
};

constexpr auto saveAsMat73 = "Load it in MATLAB and save it with save(file, '-v7.3')"sv;
constexpr auto saveAsCsv = "Save the sheet as CSV"sv;
constexpr auto saveDataAsCsv = "Save its data as CSV"sv;
constexpr auto copyAsNetCdf4 = "Convert it with nccopy -k nc4 old.nc new.nc"sv;
constexpr auto saveAsNpy = "Read it in Python and write the array with numpy.save"sv;
constexpr auto copyAgain = "Copy or download it again"sv;

/// The first that fits counts.
constexpr auto foreignKinds = std::to_array<ForeignKind>({
    {"MATLAB 7.3 MAT-file", "", "a MATLAB file that is cut short or damaged", copyAgain},
    {"MATLAB 5.0 MAT-file", "", "a MATLAB file older than version 7.3", saveAsMat73},
    {"\0\0\0\0"sv, ".mat", "a MATLAB file older than version 7.3", saveAsMat73},
    {"CDF\x01", "", "a classic NetCDF file", copyAsNetCdf4},
    {"CDF\x02", "", "a classic NetCDF file", copyAsNetCdf4},
    {"CDF\x05", "", "a classic NetCDF file", copyAsNetCdf4},
    {"\x0e\x03\x13\x01", "", "an HDF4 file", "Convert it to HDF5 with h4toh5"},
    {"\x89HDF", "", "an HDF5 file that is cut short or damaged", copyAgain},
    {"PK\x03\x04", ".npz", "a NumPy .npz archive", "Unzip it, and open one of its .npy files"},
    {"PK\x03\x04", ".xlsx", "an Excel workbook", saveAsCsv},
    {"PK\x03\x04", ".xlsm", "an Excel workbook", saveAsCsv},
    {"PK\x03\x04", ".ods", "an OpenDocument spreadsheet", saveAsCsv},
    {"PK\x03\x04", "", "a ZIP archive", "Unzip it, and open a file from inside"},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook or another Office document", saveAsCsv},
    {"\x1f\x8b", ".rds", "an R object", "Write the matrix from R as CSV, or as .h5ad"},
    {"\x1f\x8b", "", "compressed with gzip", "Unpack it with gunzip"},
    {"BZh91AY", "", "compressed with bzip2", "Unpack it with bunzip2"},
    {"\xfd\x37zXZ", "", "compressed with xz", "Unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "", "compressed with Zstandard", "Unpack it with unzstd"},
    {"PAR1\x15", "", "a Parquet file",
     "Convert it with pandas.read_parquet(file).to_csv('table.csv')"},
    {"ARROW1\0"sv, "", "an Arrow or Feather file",
     "Convert it with pandas.read_feather(file).to_csv('table.csv')"},
    {"SQLite format 3\0"sv, "", "an SQLite database", "Export the table as CSV"},
    {"II*\0"sv, "", "a TIFF image", saveAsNpy},
    {"MM\0*"sv, "", "a TIFF image", saveAsNpy},
    {"\x89PNG", "", "a PNG image", saveAsNpy},
    {"\xff\xd8\xff", "", "a JPEG image", saveAsNpy},
    {"%PDF", "", "a PDF document", "Save its table as CSV"},
    {"SIMPLE  =", "", "a FITS file", saveAsNpy},
    {"<?xml", "", "an XML file", saveDataAsCsv},
    {"<!DOCTYPE", "", "a web page", saveDataAsCsv},
    {"<!doctype", "", "a web page", saveDataAsCsv},
    {"<html", "", "a web page", saveDataAsCsv},
    {"{\"", "", "a JSON file", saveDataAsCsv},
    {"{\n", "", "a JSON file", saveDataAsCsv},
    {"{\r", "", "a JSON file", saveDataAsCsv},
    {"[{", "", "a JSON file", saveDataAsCsv},
    {"[[", "", "a JSON file", saveDataAsCsv},
    {"[\n", "", "a JSON file", saveDataAsCsv},
    {"[\r", "", "a JSON file", saveDataAsCsv},
    {"@relation", "", "an ARFF file", saveDataAsCsv},
    {"@RELATION", "", "an ARFF file", saveDataAsCsv},
    {"%", ".arff", "an ARFF file", saveDataAsCsv},
    {"%%MatrixMarket", "", "a Matrix Market file",
     "Read it with scanpy.read_mtx and write it as .h5ad"},
    {"version https://git-lfs", "", "only a Git LFS pointer to the data",
     "Fetch the data with git lfs pull"},
});

const ForeignKind* foreignKindOf(const std::string& file) {
    std::array<char, 32> bytes{};
    std::ifstream stream(file, std::ios::binary);
    stream.read(bytes.data(), bytes.size());
    std::string_view start(bytes.data(), stream.gcount());
    // A byte-order mark and empty lines may precede the kinds that are text.
    start.remove_prefix(std::min(start.size(), start.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
    const std::string extension = fs::path(file).extension();
    const auto found = std::ranges::find_if(foreignKinds, [&](const ForeignKind& kind) {
        return start.starts_with(kind.magic) &&
               (kind.extension.empty() || kind.extension == extension);
    });
    return found == foreignKinds.end() ? nullptr : &*found;
}

} // namespace

bool isPlainFile(const std::string& file) {
    hdf5::silence();
    std::error_code code;
    return fs::is_regular_file(file, code) && fs::file_size(file, code) > 0 &&
           access(file.c_str(), R_OK) == 0 && H5Fis_accessible(file.c_str(), H5P_DEFAULT) == 0;
}

Place placeOfPlainFile(const std::string& file, const ReadOptions& reading) {
    Place place;
    place.file = file;
    place.path = "/";
    place.reading = reading;
    return place;
}

const Layout& layoutOfPlainFile(const Place& place) {
    const Layout* layout = FileLayouts(place).find(place); // Text takes what no other does.
    const ForeignKind* kind =
        layout->reach == Layout::Reach::Anything ? foreignKindOf(place.file) : nullptr;
    if (kind != nullptr)
        throw Error(
            formatText("Cannot open {}: it is {}. {}.", place.file, kind->what, kind->remedy));
    return *layout;
}

} // namespace lloydscope
