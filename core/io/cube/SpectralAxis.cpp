#include "core/io/cube/SpectralAxis.h"

#include <algorithm>

namespace lloydscope::cube {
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

} // namespace lloydscope::cube
