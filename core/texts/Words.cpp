#include "core/texts/Words.h"

#include "core/base/Error.h"

#include <unicode/brkiter.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

namespace lloydscope {
namespace {

void requireSuccess(UErrorCode status) {
    if (U_FAILURE(status) != 0)
        throw Error(std::string("The library ICU has failed with ") + u_errorName(status) + '.');
}

} // namespace

std::string folded(std::string_view text) {
    std::string result(text);
    char allBits = 0;
    for (char& byte : result) {
        allBits = char(allBits | byte);
        byte = byte >= 'A' && byte <= 'Z' ? char(byte - 'A' + 'a') : byte;
    }
    if ((allBits & 0x80) == 0)
        return result;
    result.clear();
    icu::StringByteSink<std::string> sink(&result);
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
    requireSuccess(status);
    folder->normalizeUTF8(0, text, sink, nullptr, status);
    requireSuccess(status);
    return result;
}

struct WordSplitter::Breaker {
    std::unique_ptr<icu::BreakIterator> words;
    icu::LocalUTextPointer text;
};

WordSplitter::WordSplitter() : m_breaker(std::make_unique<Breaker>()) {
    UErrorCode status = U_ZERO_ERROR;
    m_breaker->words.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    requireSuccess(status);
}

WordSplitter::~WordSplitter() = default;

void WordSplitter::forEachWord(std::string_view text,
                               const std::function<void(std::string_view)>& use) {
    auto& [words, letters] = *m_breaker;
    UErrorCode status = U_ZERO_ERROR;
    letters.adoptInstead(
        utext_openUTF8(letters.orphan(), text.data(), std::int64_t(text.size()), &status));
    words->setText(letters.getAlias(), status);
    requireSuccess(status);
    for (int begin = words->first(), end = 0; (end = words->next()) != icu::BreakIterator::DONE;
         begin = end) {
        if (words->getRuleStatus() < UBRK_WORD_LETTER)
            continue;
        const UChar32 first = utext_char32At(letters.getAlias(), begin);
        if (end - begin > U8_LENGTH(first) || u_hasBinaryProperty(first, UCHAR_IDEOGRAPHIC) != 0)
            use(text.substr(begin, end - begin));
    }
}

} // namespace lloydscope
