#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// One value per row, as its file holds it: names, cell types, a column of a table.
struct Annotation {
    enum class Type { Text, Integer, Float32, Float64 };
    static constexpr std::int64_t missing = std::numeric_limits<std::int64_t>::min();
    /// Bytes that are no text, such as an image's, are a text of this and their Base64.
    static constexpr std::string_view bytesPrefix = "data:application/octet-stream;base64,";

    Type type = Type::Float64;
    /// The distinct values of Text, in UTF-8.
    std::vector<std::string> categories;
    /// Per row, an Integer itself or a Text's index into `categories`; or `missing`.
    std::vector<std::int64_t> codes;
    /// Per row, for the float types; NaN is missing.
    std::vector<double> numbers;

    /// Categories come in the order of first use. An empty text is missing.
    static Annotation fromTexts(std::span<const std::string> texts);
    /// Zeros, to be filled with a column of numbers.
    static Annotation zeros(std::int64_t count, bool isExactInFloat);

    bool isFloat() const { return type == Type::Float32 || type == Type::Float64; }
    std::int64_t size() const { return isFloat() ? std::ssize(numbers) : std::ssize(codes); }
    bool isMissing(std::int64_t row) const;
    /// Makes the codes missing where `other`, which is as long, is.
    void takeGapsFrom(const Annotation& other);
    /// With all the digits that the type has; empty where missing.
    std::string text(std::int64_t row) const;
    /// NaN where missing, and for Text.
    double number(std::int64_t row) const;
};

/// Joins the pieces of an annotation in linear time. Where their types differ, the result has one
/// that holds all. Categories keep the order in which the pieces list them.
class AnnotationJoiner {
public:
    /// Knowing the rows of the result spares long pauses in which a hash table grows.
    explicit AnnotationJoiner(std::int64_t expectedRows = 0);
    ~AnnotationJoiner();

    void append(Annotation piece);
    /// Leaves the joiner empty.
    Annotation take();

private:
    class CategoryIndex;

    std::int64_t m_expectedRows;
    Annotation m_whole;
    std::unique_ptr<CategoryIndex> m_index; ///< Null until a second piece of text comes.
};

} // namespace lloydscope
