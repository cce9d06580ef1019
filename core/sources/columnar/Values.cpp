#include "core/sources/columnar/Values.h"

#include "core/base/Text.h"
#include "core/sources/text/Encoding.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/base64.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace lloydscope::columnar {
namespace {

using Id = arrow::Type;

const arrow::DataType& storedType(const arrow::DataType& type) {
    return type.id() == Id::EXTENSION
               ? *static_cast<const arrow::ExtensionType&>(type).storage_type()
               : type;
}
const arrow::DataType& storedType(arrow::DataType&&) = delete;

bool isList(const arrow::DataType& type) {
    const Id::type id = storedType(type).id();
    return id == Id::LIST || id == Id::LARGE_LIST || id == Id::FIXED_SIZE_LIST;
}

Values storedValues(const arrow::Array& values) {
    return values.type_id() == Id::EXTENSION
               ? static_cast<const arrow::ExtensionArray&>(values).storage()
               : arrow::MakeArray(values.data());
}

/// Calls `use` with the values of an array of integers. False for any other array.
template <typename Use>
bool withIntegers(const arrow::Array& values, const Use& use) {
    const auto as = [&]<typename T>(Id::type id, T) {
        if (values.type_id() == id)
            use(values.data()->GetValues<T>(1));
        return values.type_id() == id;
    };
    return as(Id::INT8, std::int8_t()) || as(Id::UINT8, std::uint8_t()) ||
           as(Id::INT16, std::int16_t()) || as(Id::UINT16, std::uint16_t()) ||
           as(Id::INT32, std::int32_t()) || as(Id::UINT32, std::uint32_t()) ||
           as(Id::INT64, std::int64_t()) || as(Id::UINT64, std::uint64_t());
}

/// `textAt` is asked for the rows that are not null.
template <typename TextAt>
Annotation textsOf(const arrow::Array& values, const TextAt& textAt) {
    Annotation texts{.type = Annotation::Type::Text, .categories = {}, .codes = {}, .numbers = {}};
    // The map's keys lie in the categories, which therefore must not move.
    texts.categories.reserve(values.length());
    std::unordered_map<std::string_view, std::int64_t> codes(values.length());
    for (std::int64_t row = 0; row < values.length(); ++row) {
        if (values.IsNull(row)) {
            texts.codes.push_back(Annotation::missing);
            continue;
        }
        const std::string& text = texts.categories.emplace_back(textAt(row));
        const auto [entry, isNew] = codes.emplace(text, std::ssize(codes));
        if (!isNew)
            texts.categories.pop_back();
        texts.codes.push_back(entry->second);
    }
    return texts;
}

std::string bytesAsText(std::string_view bytes) {
    const bool isText = bytes.find('\0') == bytes.npos && utf8Length(bytes) == bytes.size();
    return isText ? std::string(bytes)
                  : std::string(Annotation::bytesPrefix) + arrow::util::base64_encode(bytes);
}

std::string uuidAsText(std::string_view bytes) {
    std::string text;
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        const bool startsGroup = place >= 4 && place <= 10 && place % 2 == 0;
        text += formatText("{}{:02x}", startsGroup ? "-" : "", std::uint8_t(bytes[place]));
    }
    return text;
}

template <typename Array>
Annotation stringsOf(const arrow::Array& values, bool areBytes) {
    return textsOf(values, [&](std::int64_t row) {
        const std::string_view bytes = static_cast<const Array&>(values).GetView(row);
        return areBytes ? bytesAsText(bytes) : std::string(bytes);
    });
}

/// Those that int64 cannot hold keep their digits as text.
Annotation wholeDecimalsOf(const arrow::Array& values) {
    Annotation texts =
        textsOf(values, [&](std::int64_t row) { return check(values.GetScalar(row))->ToString(); });
    Annotation integers{Annotation::Type::Integer, {}, texts.codes, {}};
    for (std::int64_t& code : integers.codes) {
        if (code == Annotation::missing)
            continue;
        const std::string& digits = texts.categories[code];
        if (std::from_chars(digits.data(), digits.data() + digits.size(), code).ec != std::errc())
            return texts;
    }
    return integers;
}

Annotation numbersOf(const arrow::Array& values) {
    if (arrow::is_decimal(values.type_id()) &&
        static_cast<const arrow::DecimalType&>(*values.type()).scale() == 0)
        return wholeDecimalsOf(values);
    Annotation numbers;
    const auto takeIntegers = [&](const auto* integers) {
        numbers.type = Annotation::Type::Integer;
        for (std::int64_t row = 0; row < values.length(); ++row) {
            if (values.IsValid(row) && !std::in_range<std::int64_t>(+integers[row])) {
                numbers =
                    textsOf(values, [&](std::int64_t at) { return std::to_string(integers[at]); });
                return;
            }
            numbers.codes.push_back(values.IsNull(row) ? Annotation::missing : integers[row]);
        }
    };
    if (!withIntegers(values, takeIntegers)) {
        const Id::type id = values.type_id();
        numbers = Annotation::zeros(values.length(), id == Id::FLOAT || id == Id::HALF_FLOAT);
        copyNumbers(values, numbers.numbers.data());
    }
    return numbers;
}

Annotation decodedOf(const arrow::DictionaryArray& values) {
    const Annotation entries = annotationOf(*values.dictionary());
    Annotation decoded{entries.type, entries.categories, {}, {}};
    for (std::int64_t row = 0; row < values.length(); ++row) {
        const std::int64_t entry = values.IsNull(row) ? -1 : values.GetValueIndex(row);
        if (entries.isFloat())
            decoded.numbers.push_back(entry < 0 ? std::nan("") : entries.numbers[entry]);
        else
            decoded.codes.push_back(entry < 0 ? Annotation::missing : entries.codes[entry]);
    }
    return decoded;
}

Annotation listsOf(const arrow::Array& values) {
    const Lists lists(values);
    const std::int64_t first = lists.starts.front();
    const Annotation items = annotationOf(*lists.items->Slice(first, lists.starts.back() - first));
    return textsOf(values, [&](std::int64_t row) {
        std::string text = "[";
        for (std::int64_t item = lists.starts[row]; item < lists.starts[row + 1]; ++item) {
            text += item > lists.starts[row] ? "," : "";
            if (items.isMissing(item - first))
                text += "null";
            else if (items.type != Annotation::Type::Text)
                text += items.text(item - first);
            else
                text += nlohmann::json(items.text(item - first))
                            .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        }
        return text + ']';
    });
}

} // namespace

bool isNumber(const arrow::DataType& type) {
    return arrow::is_numeric(type.id()) || arrow::is_decimal(type.id());
}

std::shared_ptr<arrow::DataType> numbersInList(const arrow::DataType& type) {
    if (!isList(type))
        return nullptr;
    const std::shared_ptr<arrow::DataType>& inner = storedType(type).field(0)->type();
    return isNumber(*inner) ? inner : numbersInList(*inner);
}

bool givesText(const arrow::DataType& type) {
    return type.id() == Id::DICTIONARY
               ? givesText(*static_cast<const arrow::DictionaryType&>(type).value_type())
               : !isNumber(storedType(type));
}

Lists::Lists(const arrow::Array& lists) : items(storedValues(lists)), starts(lists.length() + 1) {
    std::iota(starts.begin(), starts.end(), 0);
    const auto descend = [&](const auto& outer) {
        for (std::int64_t& start : starts)
            start = outer.length() == 0 ? 0 : outer.value_offset(start);
        items = storedValues(*outer.values());
    };
    while (isList(*items->type())) {
        if (items->type_id() == Id::LIST)
            descend(static_cast<const arrow::ListArray&>(*items));
        else if (items->type_id() == Id::LARGE_LIST)
            descend(static_cast<const arrow::LargeListArray&>(*items));
        else
            descend(static_cast<const arrow::FixedSizeListArray&>(*items));
    }
}

template <Real T>
void copyNumbers(const arrow::Array& numbers, T* target) {
    const std::int64_t count = numbers.length();
    const Id::type id = numbers.type_id();
    if (arrow::is_floating(id)) {
        Matrix stored;
        stored.type = id == Id::DOUBLE  ? ElementType::Float64
                      : id == Id::FLOAT ? ElementType::Float32
                                        : ElementType::Float16;
        stored.values =
            numbers.data()->GetValues<std::byte>(1, numbers.offset() * elementBytes(stored.type));
        stored.rows = count;
        stored.columns = 1;
        convertValues(stored, elementTypeOf<T>, target);
    } else if (!withIntegers(numbers, [&](const auto* all) { std::copy_n(all, count, target); })) {
        for (std::int64_t row = 0; row < count; ++row) {
            const std::string digits = check(numbers.GetScalar(row))->ToString();
            std::from_chars(digits.data(), digits.data() + digits.size(), target[row]);
        }
    }
    for (std::int64_t row = 0, nulls = numbers.null_count(); nulls > 0 && row < count; ++row) {
        if (numbers.IsNull(row))
            target[row] = std::numeric_limits<T>::quiet_NaN();
    }
}

template void copyNumbers(const arrow::Array&, float*);
template void copyNumbers(const arrow::Array&, double*);

Annotation annotationOf(const arrow::Array& values) {
    const Id::type id = values.type_id();
    if (id == Id::EXTENSION)
        return annotationOf(*storedValues(values));
    if (isNumber(*values.type()))
        return numbersOf(values);
    if (isList(*values.type()))
        return listsOf(values);
    if (id == Id::DICTIONARY)
        return decodedOf(static_cast<const arrow::DictionaryArray&>(values));
    if (id == Id::STRING || id == Id::BINARY)
        return stringsOf<arrow::BinaryArray>(values, id == Id::BINARY);
    if (id == Id::LARGE_STRING || id == Id::LARGE_BINARY)
        return stringsOf<arrow::LargeBinaryArray>(values, id == Id::LARGE_BINARY);
    if (id == Id::STRING_VIEW || id == Id::BINARY_VIEW)
        return stringsOf<arrow::BinaryViewArray>(values, id == Id::BINARY_VIEW);
    if (id == Id::FIXED_SIZE_BINARY) {
        const auto& fixed = static_cast<const arrow::FixedSizeBinaryArray&>(values);
        const auto asText = fixed.byte_width() == 16 ? uuidAsText : bytesAsText;
        return textsOf(values, [&](std::int64_t row) { return asText(fixed.GetView(row)); });
    }
    return textsOf(values,
                   [&](std::int64_t row) { return check(values.GetScalar(row))->ToString(); });
}

} // namespace lloydscope::columnar
