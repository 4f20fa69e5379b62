// The >> of numbers and strings, and getline. streams.h says how these take the place of libc++'s.
#include <algorithm>
#include <cmath>
#include <istream>
#include <limits>
#include <stdio_ext.h>
#include <string>
#include <type_traits>

#include "field.h"
#include "integer.h"
#include "streams.h"

#define METHOD __attribute__((always_inline))

namespace __wrun {
namespace {

using std::ios_base;
using std::istream;

// Reads a buffer's characters in place, a run at a time. The buffer learns what was taken when commit is called.
class Reader {
public:
  METHOD explicit Reader(std::streambuf *buffer) : buffer(buffer) {}

  // Returns the next character, or EOF.
  METHOD int peek() {
    if (next == end && !refill())
      return EOF;
    return static_cast<unsigned char>(*next);
  }

  // Takes the character that peek has returned, and peeks at the next.
  METHOD int advance() {
    next++;
    return peek();
  }

  // What is at hand. After peek has returned a character, it is not empty.
  METHOD std::string_view run() const { return std::string_view(next, end - next); }

  METHOD void take(size_t count) { next += count; }

  METHOD void commit() {
    size_t count = next - start;
    if (count == 0)
      return;
    start = next;
    if (source == GET_AREA) {
      buffer->setg(buffer->eback(), buffer->gptr() + count, buffer->egptr());
    } else if (source == STDIN) {
      last_taken<char> = static_cast<unsigned char>(next[-1]);
      __freadptrinc(stdin, count);
    } else {
      buffer->sbumpc();
    }
  }

private:
  METHOD bool refill() {
    commit();
    Run found = next_run(buffer);
    source = found.source;
    start = found.start;
    next = found.start;
    end = found.start + found.length;
    return found.length > 0;
  }

  enum Source { GET_AREA, STDIN, UNBUFFERED };

  struct Run {
    Source source;
    const char *start;
    size_t length; // 0 at the end of the input
  };

  // Every character has an address here, which makes a run of it.
  struct Characters {
    constexpr Characters() {
      for (int c = 0; c < 256; c++)
        all[c] = static_cast<char>(c);
    }
    char all[256] = {};
  };

  static Run next_run(std::streambuf *buffer) {
    static constexpr Characters characters;
    if (buffer == cin_buffer) {
      size_t length;
      const char *start = __freadptr(stdin, &length);
      if (start)
        return {STDIN, start, length};
    }
    int c = buffer->sgetc();
    if (buffer->gptr() != buffer->egptr())
      return {GET_AREA, buffer->gptr(), static_cast<size_t>(buffer->egptr() - buffer->gptr())};
    if (c == EOF)
      return {UNBUFFERED, nullptr, 0};
    return {UNBUFFERED, &characters.all[static_cast<unsigned char>(c)], 1};
  }

  std::streambuf *buffer;
  Source source = GET_AREA;
  const char *start = nullptr; // of what has not been committed
  const char *next = nullptr;
  const char *end = nullptr;
};

// Tells what a stream's locale takes for white space.
class Spaces {
public:
  METHOD explicit Spaces(istream &stream) {
    if (!has_classic_locale(stream))
      facet = &std::use_facet<std::ctype<char>>(stream.getloc());
  }

  METHOD bool contain(char c) const { return facet ? facet->is(std::ctype_base::space, c) : is_space(c); }

private:
  const std::ctype<char> *facet = nullptr;
};

// Reports whether anything follows the white space.
TEXT_INLINE bool skip_spaces(istream &stream, Reader &reader) {
  Spaces spaces(stream);
  int c = reader.peek();
  while (c != EOF && spaces.contain(static_cast<char>(c)))
    c = reader.advance();
  return c != EOF;
}

// Does the work of a sentry, and then calls get(reader), which returns the state bits to set.
template <class Get> TEXT_INLINE istream &guarded(istream &stream, bool may_skip, Get get) {
  ios_base::iostate state = ios_base::failbit;
  if (stream.good()) {
    try {
      if (stream.tie())
        stream.tie()->flush();
      Reader reader(stream.rdbuf());
      if (may_skip && (stream.flags() & ios_base::skipws) && !skip_spaces(stream, reader))
        state |= ios_base::eofbit;
      else
        state = get(reader);
      reader.commit();
    } catch (...) {
      state = ios_base::goodbit;
      stream.__set_badbit_and_consider_rethrow();
    }
  }
  if (state != ios_base::goodbit)
    stream.setstate(state);
  return stream;
}

TEXT_INLINE ios_base::iostate state_after(bool valid, int next) {
  return (valid ? ios_base::goodbit : ios_base::failbit) | (next == EOF ? ios_base::eofbit : ios_base::goodbit);
}

// Returns 0 if the number's prefix is to decide.
TEXT_INLINE unsigned base_of(const istream &stream) {
  switch (stream.flags() & ios_base::basefield) {
  case 0:
    return 0;
  case ios_base::oct:
    return 8;
  case ios_base::hex:
    return 16;
  default:
    return 10;
  }
}

// Reads an integer of so many bits into `to`, which it leaves alone if the stream has nothing to read.
void get_integer(istream &stream, bool is_signed, int bits, void *to) {
  guarded(stream, true, [&](Reader &reader) METHOD {
    unsigned base = base_of(stream);
    int c = reader.peek();
    integer number = {0, c == '-', false};
    if (c == '-' || c == '+')
      c = reader.advance();
    bool has_digits = c == '0';
    if (c == '0' && (base == 0 || base == 16)) {
      c = reader.advance();
      if (lower_case(c) == 'x') {
        base = 16;
        has_digits = false;
        c = reader.advance();
      }
    }
    if (base == 0)
      base = has_digits ? 8 : 10;
    for (; digit_value(c) < base; c = reader.advance()) {
      append_digit(&number, base, digit_value(c));
      has_digits = true;
    }
    uint64_t value;
    bool fits = fit_integer(&number, is_signed, bits, &value);
    copy_short(static_cast<char *>(to), reinterpret_cast<char *>(&value), bits / 8); // wasm is little-endian
    return state_after(has_digits && fits, c);
  });
}

template <class T> istream &get_integer(istream &stream, T &value) {
  if (has_classic_locale(stream)) {
    get_integer(stream, std::is_signed_v<T>, 8 * sizeof value, &value);
    return stream;
  }
  if constexpr (std::is_signed_v<T> && sizeof(T) < sizeof(long))
    return std::__input_arithmetic_with_numeric_limits(stream, value);
  else
    return std::__input_arithmetic(stream, value);
}

// Gathers what could start a decimal number, and returns the character that follows.
TEXT_INLINE int gather_float(Reader &reader, field *text) {
  bool has_digits = false;
  bool may_sign = true;
  bool may_point = true;
  bool has_exponent = false;
  int c = reader.peek();
  for (;; c = reader.advance()) {
    bool starts_exponent = false;
    if (is_digit(c)) {
      has_digits = true;
    } else if (c == '.' && may_point) {
      may_point = false;
    } else if (lower_case(c) == 'e' && has_digits && !has_exponent) {
      starts_exponent = true;
      has_exponent = true;
      may_point = false;
    } else if (!may_sign || (c != '-' && c != '+')) {
      break;
    }
    may_sign = starts_exponent;
    append(text, c);
  }
  append(text, '\0');
  return c;
}

struct Digits : field {
  METHOD Digits() : field{room, 0, sizeof room, false, false} {}
  METHOD ~Digits() {
    if (on_heap)
      free(bytes);
  }
  char room[64];
};

template <class T> istream &get_float(istream &stream, T &value, T (*convert)(const char *, char **)) {
  if (!has_classic_locale(stream))
    return std::__input_arithmetic(stream, value);
  return guarded(stream, true, [&](Reader &reader) METHOD {
    Digits text;
    int next = gather_float(reader, &text);
    if (text.failed)
      throw std::bad_alloc();
    char *end;
    value = convert(text.bytes, &end);
    bool valid = end != text.bytes && *end == '\0';
    if (!valid) {
      value = 0;
    } else if (std::isinf(value)) {
      value = std::copysign(std::numeric_limits<T>::max(), value);
      valid = false;
    }
    return state_after(valid, next);
  });
}

// string::append is a call, and makes another.
TEXT_INLINE void append_run(std::string &to, const char *run, size_t length) {
  size_t size = to.size();
  if (length > to.capacity() - size) {
    to.append(run, length);
    return;
  }
  char *end = to.data() + size;
  copy_bytes(end, run, length);
  end[length] = '\0';
  to.__set_size(size + length);
}

} // namespace

// The SDK's <istream> sends the >> of a string here.
istream &__get_word(istream &stream, std::string &word) {
  return guarded(stream, true, [&](Reader &reader) METHOD {
    Spaces spaces(stream);
    size_t left = stream.width() > 0 ? stream.width() : word.max_size();
    word.clear();
    int c = reader.peek();
    for (; left > 0 && c != EOF && !spaces.contain(static_cast<char>(c)); c = reader.peek()) {
      std::string_view run = reader.run();
      size_t most = std::min(run.size(), left);
      size_t length = 1;
      while (length < most && !spaces.contain(run[length]))
        length++;
      append_run(word, run.data(), length);
      reader.take(length);
      left -= length;
    }
    stream.width(0);
    return state_after(!word.empty(), left > 0 ? c : 0);
  });
}

// The SDK's <istream> sends getline here.
istream &__get_line(istream &stream, std::string &line, char delimiter) {
  return guarded(stream, false, [&](Reader &reader) METHOD {
    line.clear();
    while (reader.peek() != EOF) {
      std::string_view run = reader.run();
      size_t length = find_byte(run.data(), run.size(), delimiter);
      append_run(line, run.data(), length);
      reader.take(length);
      if (length < run.size()) {
        reader.take(1);
        return ios_base::goodbit;
      }
    }
    return state_after(!line.empty(), EOF);
  });
}

istream &__get_line(istream &stream, std::string &line) {
  return __get_line(stream, line, has_classic_locale(stream) ? '\n' : stream.widen('\n'));
}

// The constructor of istream::sentry, with which every other kind of input starts. In wasm one returns its object.
istream::sentry *make_sentry(istream::sentry *, istream &, bool) __asm__(
    "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE6sentryC1ERS3_b");
istream::sentry *make_sentry(istream::sentry *sentry, istream &stream, bool keeps_spaces) {
  sentry->__ok_ = guarded(stream, !keeps_spaces, [](Reader &) { return ios_base::goodbit; }).good();
  return sentry;
}

// Defines istream::operator>>(T &). `code` is how a linker name spells T.
#define EXTRACTOR(T, code)                                                                                             \
  istream &extract(istream &, T &) __asm__("_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEErsER" code);                \
  istream &extract(istream &stream, T &value)

EXTRACTOR(short, "s") { return get_integer(stream, value); }
EXTRACTOR(unsigned short, "t") { return get_integer(stream, value); }
EXTRACTOR(int, "i") { return get_integer(stream, value); }
EXTRACTOR(unsigned, "j") { return get_integer(stream, value); }
EXTRACTOR(long, "l") { return get_integer(stream, value); }
EXTRACTOR(unsigned long, "m") { return get_integer(stream, value); }
EXTRACTOR(long long, "x") { return get_integer(stream, value); }
EXTRACTOR(unsigned long long, "y") { return get_integer(stream, value); }
EXTRACTOR(float, "f") { return get_float(stream, value, std::strtof); }
EXTRACTOR(double, "d") { return get_float(stream, value, std::strtod); }
EXTRACTOR(long double, "e") { return get_float(stream, value, std::strtold); }

} // namespace __wrun
