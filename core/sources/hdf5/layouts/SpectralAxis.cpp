#include "core/base/Text.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Types.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <algorithm>
#include <unordered_map>

namespace lloydscope::hdf5 {
namespace {

bool isUpper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

bool isLower(char letter) {
    return letter >= 'a' && letter <= 'z';
}

/// " two theta " for "TwoTheta" and "two_theta"; " 2 theta " for "2theta".
std::string spacedWords(std::string_view name) {
    std::string words = " ";
    const auto endWord = [&] { words += words.back() == ' ' ? "" : " "; };
    char before = ' ';
    for (const char letter : name) {
        const bool isDigit = letter >= '0' && letter <= '9';
        const bool isKept = isDigit || isUpper(letter) || isLower(letter) || (letter & 0x80) != 0;
        if (!isKept || (isUpper(letter) && isLower(before)) ||
            isDigit != (before >= '0' && before <= '9'))
            endWord();
        if (isKept)
            words += isUpper(letter) ? char(letter - 'A' + 'a') : letter;
        before = letter;
    }
    endWord();
    return words;
}

bool hasAny(const std::string& words, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(
        wanted, [&](std::string_view each) { return words.find(each) != std::string::npos; });
}

/// Lengths and angles are missing, since the pixel grid has them too.
bool isSpectralUnit(std::string_view unit) {
    constexpr std::string_view units[] = {
        "eV",  "keV",  "meV",   "MeV",     "ev",   "kev",    "KeV",  "Hz",  "kHz", "MHz", "GHz",
        "THz", "cm-1", "cm^-1", "cm^{-1}", "1/cm", "1 / cm", "cm⁻¹", "m/z", "Da",  "amu", "ppm"};
    return std::ranges::find(units, unit) != std::end(units);
}

bool isPromising(const std::string& name) {
    return spectralByName(name) > Spectral::Counter;
}

struct PromisingNames {
    std::vector<std::string> members;
    std::vector<std::string> attributes;
};

/// The promising names in the group around a place. Each of its members asks, so the answer is kept
/// until another root comes: libhdf5 never gives out an id twice.
const PromisingNames& namesAround(const Place& place) {
    constexpr std::size_t most = 8;
    thread_local hid_t root = H5I_INVALID_HID;
    thread_local std::unordered_map<std::string, PromisingNames> groups;
    if (std::exchange(root, place.root) != place.root)
        groups.clear();
    const auto [entry, isNew] = groups.try_emplace(parentOf(place.path));
    auto& [path, names] = *entry;
    if (isNew) {
        const Handle group = openObject(place.root, path);
        for (Link& link : linksOf(group)) {
            if (names.members.size() < most && isPromising(link.name))
                names.members.push_back(std::move(link.name));
        }
        // "wavelengths" goes before "good_wavelengths".
        std::ranges::stable_sort(names.members, {}, &std::string::size);
        for (const std::string& name : attributeNames(group)) {
            if (names.attributes.size() < most && isPromising(name))
                names.attributes.push_back(name);
        }
    }
    return names;
}

std::vector<CubeAxis> neighboursOf(const Place& place) {
    std::vector<CubeAxis> found;
    const auto addAttribute = [&](hid_t object, const std::string& name) {
        const Annotation values = asValues(numbersIfAny(object, name));
        std::string unit;
        for (const std::string& key : {name + "_units", name + "_unit", name + " units"})
            unit = unit.empty() ? textIfAny(object, key) : unit;
        found.push_back({values.size(), name, unit, "", [values] { return Annotation(values); }});
    };
    for (const std::string& name : place.attributes) {
        if (isPromising(name))
            addAttribute(place.object, name);
    }
    const PromisingNames& names = namesAround(place);
    const Handle group = openObject(place.root, parentOf(place.path));
    for (const std::string& name : names.members) {
        const Handle member = findDataset(group, name);
        if (member < 0 || !isNumber(typeOf(member)) || isBareDimension(member))
            continue;
        std::vector<std::string> ignored;
        if (auto values = valuesIn(member, cfPacking(member, false, ignored)))
            found.push_back({elementCount(member), name, unitOf(member), "", std::move(values)});
    }
    for (const std::string& name : names.attributes)
        addAttribute(group, name);
    return found;
}

bool isOrdered(const CubeAxis& axis) {
    if (axis.length < 4 || axis.length > 1 << 20)
        return false;
    Annotation values;
    try {
        values = axis.values();
    } catch (const Failure&) {
        return false;
    }
    const double direction = values.number(1) - values.number(0);
    for (std::int64_t index = 1; index < values.size(); ++index) {
        if (!((values.number(index) - values.number(index - 1)) * direction > 0))
            return false;
    }
    return true;
}

/// Whether a dataset or an attribute near this dataset is named like a spectral axis. Quick.
bool hasSpectralNeighbour(const Place& place) {
    const PromisingNames& names = namesAround(place);
    return !names.members.empty() || !names.attributes.empty() ||
           std::ranges::any_of(place.attributes, isPromising);
}

Cube wavelengthCube(const Place& place) {
    Cube array(Handle::share(place.object));
    adoptSpectralNeighbour(place, array);
    return array;
}

bool recognisesWavelength(const Place& place) {
    return isDataset(place.object) && hasSpectralNeighbour(place) &&
           isNumber(typeOf(place.object)) && wavelengthCube(place).spectralAxis;
}

MatrixShape measureWavelength(const Place& place) {
    return measureCube(wavelengthCube(place), "spectra");
}

std::unique_ptr<RowSource> openWavelength(const Place& place, SourceInfo info,
                                          const Monitor& monitor) {
    return openCube(wavelengthCube(place), std::move(info), monitor);
}

} // namespace

Spectral spectralByName(std::string_view name) {
    const std::string words = spacedWords(name);
    if (hasAny(words, {"wavelength", "wave length", "wavenumber", "wave number", " wvl ", " wl ",
                       " raman shift", " ramanshift", " λ "}))
        return Spectral::Surely;
    if (hasAny(words, {"energy", "energies", " eloss ", " lambda", " freq", " mass ", " masses ",
                       " mz ", " mzs ", " m z ", " 2 theta ", " 2 th ", " 2 θ ", " two theta ",
                       " twotheta ", " tth ", " tof ", " time of flight ", " spectral "}) ||
        words == " q " || words == " wave " || words == " wn ")
        return Spectral::Quantity;
    if (hasAny(words, {"channel", " chan ", " band ", " bands ", " nband", " spectrum "}))
        return Spectral::Counter;
    return Spectral::No;
}

std::optional<int> findSpectralAxis(const std::vector<CubeAxis>& axes) {
    std::optional<int> found;
    Spectral best = Spectral::Counter;
    for (int index = 0; index < std::ssize(axes); ++index) {
        const CubeAxis& axis = axes[index];
        Spectral grade = std::max({spectralByName(axis.name), spectralByName(axis.caption),
                                   isSpectralUnit(axis.unit) ? Spectral::Quantity : Spectral::No});
        // In a list of spectra, the axis "spectrum" counts them.
        if (grade == Spectral::Counter && index + 1 < std::ssize(axes) &&
            hasAny(spacedWords(axis.name + ' ' + axis.caption), {" spectrum "}))
            grade = Spectral::No;
        if (axis.length > 1 && grade >= best) {
            found = index;
            best = grade;
        }
    }
    return found;
}

void adoptSpectralNeighbour(const Place& place, Cube& cube) {
    if (cube.axes.size() < 2 || !hasSpectralNeighbour(place))
        return;
    for (CubeAxis& neighbour : neighboursOf(place)) {
        const auto matches = [&](const CubeAxis& axis) { return axis.length == neighbour.length; };
        if (neighbour.length < 2 || std::ranges::count_if(cube.axes, matches) != 1)
            continue;
        const auto axis = std::ranges::find_if(cube.axes, matches);
        const int index = int(axis - cube.axes.begin());
        const bool isLast = axis + 1 == cube.axes.end();
        if (cube.spectralAxis.value_or(index) != index || axis->values)
            continue;
        const auto isLong = [](const CubeAxis& each) { return each.length > 1; };
        if (!isLast && std::ranges::count_if(cube.axes, isLong) == 1) // A column stays one.
            continue;
        // Particles have masses and molecules have energies, one per row and in no order.
        if (spectralByName(neighbour.name) != Spectral::Surely &&
            ((cube.axes.size() == 2 && !isLast) || !isOrdered(neighbour)))
            continue;
        if (!isLast && !cube.spectralAxis) {
            cube.notes.push_back(formatText("Axis {} counts as spectral, since it alone is as long "
                                            "as {}.",
                                            index, neighbour.name));
        }
        neighbour.name = axis->name.empty() ? neighbour.name : axis->name;
        *axis = std::move(neighbour);
        cube.spectralAxis = index;
        return;
    }
}

/// A plain array with a vector of wavelengths, energies or the like beside it.
extern constinit const Layout wavelengthLayout{
    .recognises = recognisesWavelength, .measure = measureWavelength, .open = openWavelength};

} // namespace lloydscope::hdf5
