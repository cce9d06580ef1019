// An ENVI image is a file of bare samples, and a header in text beside it. Either opens it.
#include "core/base/Text.h"
#include "core/sources/images/EnviHeader.h"
#include "core/sources/images/Image.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace lloydscope {
namespace image {
namespace {

namespace fs = std::filesystem;

/// The endings that data files have beside a header of the same stem.
constexpr std::array enviEndings{".img", ".dat", ".raw", ".bsq",  ".bil",  ".bip",
                                 ".bin", ".sli", ".rfl", ".cube", ".envi", ".hyspex"};

std::optional<array::NumberFormat> enviSampleFormat(const EnviHeader& header) {
    using enum array::NumberFormat::Kind;
    static const std::map<std::int64_t, array::NumberFormat> formats{
        {1, {Unsigned, 1}},  {2, {Signed, 2}},  {3, {Signed, 4}},
        {4, {Float, 4}},     {5, {Float, 8}},   {12, {Unsigned, 2}},
        {13, {Unsigned, 4}}, {14, {Signed, 8}}, {15, {Unsigned, 8}}};
    const auto found = formats.find(header.count("data type"));
    if (found == formats.end())
        return std::nullopt;
    array::NumberFormat format = found->second;
    format.isSwapped = format.bytes > 1 && header.count("byte order", 0) == 1;
    return format;
}

/// The size that the data file should have.
double enviBytes(const EnviHeader& header, array::NumberFormat format) {
    return double(header.count("header offset", 0)) +
           double(header.count("lines")) * double(header.count("samples")) *
               double(header.count("bands")) * format.bytes;
}

bool hasDeclaredSize(const fs::path& data, const fs::path& headerFile) try {
    const EnviHeader header(headerFile);
    const std::optional<array::NumberFormat> format = enviSampleFormat(header);
    std::error_code absent;
    return format && double(fs::file_size(data, absent)) == enviBytes(header, *format);
} catch (const Failure&) {
    return false;
}

/// A table or a picture of the same stem is no data file.
bool isDataOf(const fs::path& data, const fs::path& header) {
    const std::string ending = lowerCase(data.extension().native());
    std::error_code absent;
    return ending != ".hdr" && fs::is_regular_file(data, absent) &&
           (data.filename() == header.stem() ||
            (data.stem() == header.stem() &&
             (std::ranges::count(enviEndings, ending) > 0 || hasDeclaredSize(data, header))));
}

/// Empty if there is none.
std::string headerOf(const std::string& data) {
    for (const fs::path& start : {fs::path(data), fs::path(data).replace_extension()}) {
        for (const char* ending : {".hdr", ".HDR"}) {
            if (const std::string header = start.string() + ending;
                EnviHeader::recognises(header) && isDataOf(data, header))
                return header;
        }
    }
    return {};
}

/// Those that the header may describe, by name. If any has the right size, only such.
std::vector<std::string> dataFilesOf(const std::string& header) {
    std::vector<std::string> files;
    std::error_code unlisted;
    const std::string stem = fs::path(header).stem();
    for (const auto& entry : fs::directory_iterator(fs::absolute(header).parent_path(), unlisted)) {
        if (entry.path().filename().string().starts_with(stem) && isDataOf(entry, header) &&
            !EnviHeader::recognises(entry.path()))
            files.push_back(entry.path());
    }
    const auto misfits = [&](const std::string& file) { return !hasDeclaredSize(file, header); };
    if (!std::ranges::all_of(files, misfits))
        std::erase_if(files, misfits);
    std::ranges::sort(files);
    return files;
}

Axis bandAxis(const EnviHeader& header, std::int64_t length) {
    static const std::map<std::string, std::string> units{
        {"nanometers", "nm"},   {"nanometer", "nm"},  {"nanometres", "nm"}, {"nm", "nm"},
        {"micrometers", "µm"},  {"micrometer", "µm"}, {"microns", "µm"},    {"micrometres", "µm"},
        {"um", "µm"},           {"µm", "µm"},         {"mm", "mm"},         {"millimeters", "mm"},
        {"centimeters", "cm"},  {"cm", "cm"},         {"meters", "m"},      {"m", "m"},
        {"wavenumber", "cm-1"}, {"angstroms", "Å"},   {"ghz", "GHz"},       {"mhz", "MHz"}};
    std::vector<double> values = header.numbers("wavelength");
    const std::string unit = header.word("wavelength units");
    if (std::ssize(values) != length || unit == "index")
        return {"band", "", length, {}};
    return {unit == "wavenumber"   ? unit
            : unit.ends_with("hz") ? "frequency"
                                   : "wavelength",
            units.contains(unit) ? units.at(unit) : "", length, std::move(values)};
}

void describeBands(Image& image, const EnviHeader& header) {
    const Axis& bands = image.axes[image.channelAxis];
    std::vector<std::string> names = header.texts("band names");
    // Programs make up names such as "Band 1" and "400 Nanometers", which say less than the axis.
    const auto isMadeUp = [](const std::string& name) {
        return name.find("Band ") != name.npos || (name[0] >= '0' && name[0] <= '9');
    };
    if (canNameChannels(names, bands.length) && (bands.values.empty() || !isMadeUp(names[0])))
        image.channelNames = std::move(names);
    if (bands.name == "band" && !header.word("wavelength").empty() &&
        header.word("wavelength units") != "index")
        image.notes.emplace_back("The header's wavelengths are skipped: they are not one number "
                                 "for each band.");

    const std::vector<double> isGood = header.numbers("bbl");
    for (int band = 0; std::ssize(isGood) == bands.length && band < bands.length; ++band) {
        if (isGood[band] == 0)
            image.badChannels.push_back(band);
    }
}

void arrangeAxes(Image& image, const EnviHeader& header) {
    const Axis y{"y", "", header.count("lines"), {}};
    const Axis x{"x", "", header.count("samples"), {}};
    const std::int64_t bands = header.count("bands");
    if (header.word("file type") == "envi spectral library" && bands == 1) {
        image.axes = {{"spectrum", "", y.length, {}}, bandAxis(header, x.length)};
        image.channelAxis = 1;
        return;
    }
    constexpr std::array orders{"bsq", "bil", "bip"};
    const std::string order = bands == 1 ? "bsq" : header.word("interleave");
    image.channelAxis = int(std::ranges::find(orders, order) - orders.begin());
    if (image.channelAxis == std::ssize(orders))
        throw Failure("its header does not give the interleave as bsq, bil or bip");
    image.axes = {y, x};
    image.axes.insert(image.axes.begin() + image.channelAxis, bandAxis(header, bands));
}

std::optional<Obstacle> enviObstacle(const EnviHeader& header,
                                     const std::vector<std::string>& files) {
    const auto hasOffsets = [&](const char* key) {
        return std::ranges::any_of(header.numbers(key), [](double bytes) { return bytes != 0; });
    };
    if (header.word("file type") == "tiff")
        return Obstacle{"only describes a TIFF file", "Open that."};
    if (files.empty()) {
        return Obstacle{"is an ENVI header without its data file",
                        "Put that beside it, with the same name and an ending such as .img."};
    }
    if (files.size() > 1)
        return Obstacle{"is the ENVI header of " + formatList(files), "Open one of those."};
    if (header.count("file compression", 0) != 0) {
        return Obstacle{"is compressed", "Unpack the data with gunzip, and take 'file compression' "
                                         "out of the header."};
    }
    if (hasOffsets("major frame offsets") || hasOffsets("minor frame offsets"))
        return Obstacle{"has other bytes between its frames", "Save it without frame offsets."};
    return std::nullopt;
}

class EnviFormat final : public ImageFormat {
public:
    bool recognises(const std::string& file) const override {
        return EnviHeader::recognises(file) || !headerOf(file).empty();
    }

    std::vector<std::string> filesNamedBy(const std::string& file, const std::string& /*dataset*/,
                                          Scope /*scope*/) const override {
        return EnviHeader::recognises(file) ? dataFilesOf(file) : std::vector{headerOf(file)};
    }

private:
    Image describe(const std::string& file) const override {
        const bool isHeader = EnviHeader::recognises(file);
        const EnviHeader header(isHeader ? file : headerOf(file));
        const std::vector<std::string> files = isHeader ? dataFilesOf(file) : std::vector{file};
        Image image{"ENVI", enviObstacle(header, files)};
        const std::optional<array::NumberFormat> format = enviSampleFormat(header);
        if (!format) {
            image.obstacle = {formatText("has the data type {}, which is no real number",
                                         header.count("data type")),
                              "Save it as integers or floats."};
        }
        if (image.obstacle || !format)
            return image;

        requireReadable(files[0]);
        auto data = std::make_shared<const array::RawFile>(files[0]);
        const double declared = enviBytes(header, *format);
        const std::string sizes =
            formatText("{} has {} bytes, where the header describes {:.0f}",
                       fs::path(files[0]).filename().string(), data->size(), declared);
        if (declared > double(data->size())) {
            image.obstacle = {"is cut short: " + sizes, "Copy or download it again."};
            return image;
        }
        if (declared < double(data->size()))
            image.notes.push_back(sizes + ". The rest is skipped.");
        arrangeAxes(image, header);
        describeBands(image, header);
        if (const std::vector<double> ignored = header.numbers("data ignore value");
            !ignored.empty())
            image.noData = ignored[0];
        image.format = *format;
        image.samples = readerOf(std::move(data), header.count("header offset", 0));
        return image;
    }
};

} // namespace
} // namespace image

const FileFormat& enviFileFormat() {
    static const image::EnviFormat format;
    return format;
}

} // namespace lloydscope
