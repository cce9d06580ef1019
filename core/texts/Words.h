#pragma once

#include <functional>
#include <memory>
#include <string>

// Text in any script, by Unicode's rules. All of it is UTF-8.
namespace lloydscope {

/// What is left when case, and the ways to spell one letter, make no difference.
std::string folded(std::string_view text);

/// Finds words, with dictionaries for the scripts that write no spaces. For one thread at a time.
class WordSplitter {
public:
    WordSplitter();
    ~WordSplitter();

    /// Leaves out numbers, and single letters that are no ideographs.
    void forEachWord(std::string_view text, const std::function<void(std::string_view)>& use);

private:
    struct Breaker;
    std::unique_ptr<Breaker> m_breaker;
};

} // namespace lloydscope
