#include "core/sources/hdf5/layouts/Pickle.h"

#include "core/base/Memory.h"
#include "core/sources/hdf5/Hdf5.h"
#include "core/sources/text/Encoding.h"

#include <bit>
#include <charconv>
#include <unordered_map>

namespace lloydscope::hdf5::pandas {
namespace {

using Kind = Value::Kind;

const Value& none() {
    static const Value value;
    return value;
}

void require(bool condition) {
    if (!condition)
        throw Failure("a value that pandas pickled cannot be read");
}

template <typename T, typename... Base>
T parse(std::string_view digits, Base... base) {
    T value{};
    require(std::from_chars(digits.data(), digits.data() + digits.size(), value, base...).ec ==
            std::errc());
    return value;
}

/// Latin-1 with \u and \U escapes, as protocol 0 writes text.
std::string unescapeText(std::string_view line) {
    std::string units;
    for (std::size_t at = 0; at < line.size(); ++at) {
        std::uint32_t code = static_cast<unsigned char>(line[at]);
        const std::string_view rest = line.substr(at);
        if (rest.starts_with("\\u") || rest.starts_with("\\U")) {
            const std::size_t digits = rest[1] == 'u' ? 4 : 8;
            code = parse<std::uint32_t>(rest.substr(2, digits), 16);
            at += digits + 1;
        }
        for (int shift = 0; shift < 32; shift += 8)
            units += char(code >> shift);
    }
    return decodeText(units, "UTF-32LE").value_or(std::string(line));
}

/// A quoted string of Python 2.
std::string unescapeBytes(std::string_view line) {
    require(line.size() >= 2);
    std::string bytes;
    for (std::size_t at = 1; at + 1 < line.size(); ++at) {
        if (line[at] != '\\') {
            bytes += line[at];
        } else if (const char letter = line[++at]; letter == 'x') {
            bytes += char(parse<int>(line.substr(at + 1, 2), 16));
            at += 2;
        } else {
            bytes += letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
        }
    }
    return bytes;
}

/// Python's stack machine, less all that would run code.
class Machine {
public:
    Machine(std::string_view bytes, std::deque<Value>& values) : m_rest(bytes), m_values(values) {}

    const Value* run(const Monitor* monitor, std::size_t enough) {
        constexpr std::int64_t stride = 1 << 18;
        const Value* list = nullptr;
        for (std::int64_t steps = 1; m_rest != "."; ++steps) {
            if (steps % stride == 0) {
                requireMemory(256.0 * stride, "Reading a column of Python objects");
                if (monitor != nullptr)
                    monitor->throwIfCancelled();
            }
            const char code = take(1)[0];
            step(code);
            if (list == nullptr && (code == ']' || code == 'l'))
                list = top();
            if (enough > 0 && list != nullptr && list->items.size() >= enough)
                break;
        }
        return enough == 0 ? pop() : list != nullptr ? list : &none();
    }

private:
    std::string_view take(std::size_t count) {
        require(count <= m_rest.size());
        const std::string_view bytes = m_rest.substr(0, count);
        m_rest.remove_prefix(count);
        return bytes;
    }

    std::string_view line() {
        const std::string_view text = take(m_rest.find('\n'));
        take(1);
        return text;
    }

    std::uint64_t word(std::size_t size) {
        std::uint64_t value = 0;
        for (std::size_t index = 0; index < size; ++index)
            value |= std::uint64_t(static_cast<unsigned char>(take(1)[0])) << 8 * index;
        return value;
    }

    void push(Value value) { m_stack.push_back(&m_values.emplace_back(std::move(value))); }
    void pushText(std::string_view text) { push({.kind = Kind::Text, .text = std::string(text)}); }
    void pushInteger(std::int64_t value) { push({Kind::Integer, value}); }

    void pushDigits(std::string_view digits) {
        if (digits.ends_with('L'))
            digits.remove_suffix(1);
        if (digits == "00" || digits == "01")
            push({Kind::Bool, digits[1] - '0'});
        else if (digits.size() > 18)
            pushLarge(digits);
        else
            pushInteger(parse<std::int64_t>(digits));
    }

    void pushLarge(std::string_view digits) {
        std::int64_t value = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc())
            pushInteger(value);
        else
            pushText(digits);
    }

    void pushSigned(std::size_t size) {
        if (size == 0 || size > 8) {
            const std::uint64_t low = word(size == 0 ? 0 : 8);
            if (size == 0 || take(size - 8) == std::string_view("\0", 1))
                pushLarge(std::to_string(low));
            else
                push({.kind = Kind::Object, .text = "int"});
            return;
        }
        const std::size_t spare = 64 - 8 * size;
        pushInteger(std::int64_t(word(size) << spare) >> spare);
    }

    void pushFloat() {
        std::uint64_t bits = 0;
        for (int index = 0; index < 8; ++index)
            bits = bits << 8 | word(1);
        push({.kind = Kind::Float, .number = std::bit_cast<double>(bits)});
    }

    Value* top() {
        require(!m_stack.empty());
        return m_stack.back();
    }

    Value* pop() {
        Value* value = top();
        m_stack.pop_back();
        return value;
    }

    std::vector<const Value*> popLast(std::size_t count) {
        require(count <= m_stack.size());
        std::vector<const Value*> items(m_stack.end() - std::ptrdiff_t(count), m_stack.end());
        m_stack.resize(m_stack.size() - count);
        return items;
    }

    std::vector<const Value*> popMarked() {
        require(!m_marks.empty());
        const std::size_t mark = m_marks.back();
        m_marks.pop_back();
        return popLast(m_stack.size() - mark);
    }

    void extend(const std::vector<const Value*>& items) {
        top()->items.insert(top()->items.end(), items.begin(), items.end());
    }

    void pushName(std::string_view module, std::string_view name) {
        require(module.size() + name.size() < 1000);
        push({.kind = Kind::Object, .text = std::string(module) + '.' + std::string(name)});
    }

    void call() {
        const Value* arguments = pop();
        const std::string name = pop()->text.substr(0, 200);
        push({.kind = Kind::Object, .text = name, .items = {arguments}});
    }

    void remember(std::uint64_t key) { m_memo[key] = top(); }

    void recall(std::uint64_t key) {
        require(m_memo.contains(key));
        m_stack.push_back(m_memo[key]);
    }

    void step(char code);

    std::string_view m_rest;
    std::deque<Value>& m_values;
    std::vector<Value*> m_stack;
    std::vector<std::size_t> m_marks;
    std::unordered_map<std::uint64_t, Value*> m_memo;
};

// clang-format off
void Machine::step(char code) {
    switch (code) {
    case '\x80': take(1); break; // The protocol.
    case '\x95': take(8); break; // A frame's length.
    case '\x98': break;          // Makes a buffer read-only.
    case '(': m_marks.push_back(m_stack.size()); break;
    case '0': pop(); break;
    case '1': popMarked(); break;
    case '2': m_stack.push_back(top()); break;

    case 'N': push({}); break;
    case '\x88': case '\x89': push({Kind::Bool, code == '\x88' ? 1 : 0}); break;
    case 'I': case 'L': pushDigits(line()); break;
    case 'K': case 'M': pushInteger(std::int64_t(word(code == 'K' ? 1 : 2))); break;
    case 'J': pushSigned(4); break;
    case '\x8a': case '\x8b': pushSigned(word(code == '\x8a' ? 1 : 4)); break;
    case 'F': push({.kind = Kind::Float, .number = parse<double>(line())}); break;
    case 'G': pushFloat(); break;
    case 'S': pushText(unescapeBytes(line())); break;
    case 'V': pushText(unescapeText(line())); break;
    case 'U': case 'C': case '\x8c': pushText(take(word(1))); break;
    case 'T': case 'B': case 'X': pushText(take(word(4))); break;
    case '\x8d': case '\x8e': case '\x96': pushText(take(word(8))); break;

    case ']': case ')': case '\x8f': push({Kind::List}); break;
    case '}': push({Kind::Dict}); break;
    case 'l': case 't': case '\x91': push({.kind = Kind::List, .items = popMarked()}); break;
    case 'd': push({.kind = Kind::Dict, .items = popMarked()}); break;
    case '\x85': case '\x86': case '\x87':
        push({.kind = Kind::List, .items = popLast(code - '\x84')}); break;
    case 'a': case 'b': extend(popLast(1)); break; // An item, or an object's state.
    case 's': extend(popLast(2)); break;
    case 'e': case 'u': case '\x90': extend(popMarked()); break;

    case 'c': { const std::string_view module = line(); pushName(module, line()); break; }
    case '\x93': { const Value* name = pop(); pushName(pop()->text, name->text); break; }
    case 'R': case '\x81': call(); break;
    case '\x92': pop(); call(); break; // Without its keyword arguments.

    case 'p': remember(parse<std::uint64_t>(line())); break;
    case 'q': case 'r': remember(word(code == 'q' ? 1 : 4)); break;
    case '\x94': remember(m_memo.size()); break;
    case 'g': recall(parse<std::uint64_t>(line())); break;
    case 'h': case 'j': recall(word(code == 'h' ? 1 : 4)); break;
    default: require(false);
    }
}
// clang-format on

} // namespace

const Value& Value::at(std::size_t index) const {
    return index < items.size() ? *items[index] : none();
}

const Value& Value::find(std::string_view key) const {
    for (std::size_t index = 0; kind == Kind::Dict && index < items.size(); index += 2) {
        if (items[index]->text == key)
            return at(index + 1);
    }
    return none();
}

Pickle::Pickle(std::string_view bytes, const Monitor* monitor, std::size_t enough) {
    m_root = Machine(bytes, m_values).run(monitor, enough);
}

} // namespace lloydscope::hdf5::pandas
