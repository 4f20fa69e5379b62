// The << of numbers and strings. streams.h says how these take the place of libc++'s.
#include <algorithm>
#include <climits>
#include <ostream>
#include <type_traits>

#include "digits.h"
#include "format.h"
#include "streams.h"

namespace __wrun {
namespace {

using std::ios_base;
using std::ostream;

// Reports whether the buffer took all the text.
TEXT_INLINE bool write(std::streambuf &buffer, const char *text, size_t length) {
  if (length > static_cast<size_t>(buffer.epptr() - buffer.pptr()))
    return buffer.sputn(text, length) == static_cast<std::streamsize>(length);
  copy_bytes(buffer.pptr(), text, length);
  buffer.__pbump(length);
  return true;
}

void deliver(output *out, const char *text, size_t length) {
  out->failed = !write(*static_cast<std::streambuf *>(out->destination), text, length);
}

// Does what all formatted output does around `put`, which reports whether the buffer took its text.
template <class Put> TEXT_INLINE ostream &guarded(ostream &stream, Put put) {
  bool written = true;
  if (!stream.good())
    return stream;
  if (stream.tie())
    stream.tie()->flush();
  try {
    written = put();
    stream.width(0);
  } catch (...) {
    stream.__set_badbit_and_consider_rethrow();
  }
  if (!written)
    stream.setstate(ios_base::badbit);
  // Only here is a sentry worth its two calls: its destructor flushes.
  if (stream.flags() & ios_base::unitbuf)
    ostream::sentry flusher(stream);
  return stream;
}

TEXT_INLINE int to_int(std::streamsize amount) {
  return static_cast<int>(std::clamp<std::streamsize>(amount, -1, INT_MAX));
}

// Returns a conversion that has the stream's width, padding and sign.
TEXT_INLINE conversion field_of(ostream &stream) {
  conversion how = {0, to_int(stream.width()), -1, 0, stream.fill()};
  ios_base::fmtflags side = stream.flags() & ios_base::adjustfield;
  if (side == ios_base::left)
    how.flags |= FLAG_LEFT;
  if (side == ios_base::internal)
    how.flags |= FLAG_INTERNAL;
  if (stream.flags() & ios_base::showpos)
    how.flags |= FLAG_PLUS;
  return how;
}

// Calls format(out, how) with an output to the stream's buffer, and the stream's field.
template <class Format> TEXT_INLINE ostream &put_field(ostream &stream, Format format) {
  return guarded(stream, [&] {
    output out;
    start_output(&out, deliver, stream.rdbuf());
    conversion how = field_of(stream);
    format(&out, &how);
    __wrun_deliver(&out);
    return !out.failed;
  });
}

// `bits` is the value in its own width, which is what octal and hexadecimal show.
ostream &put_integer(ostream &stream, ios_base::fmtflags flags, uint64_t bits, bool is_signed, int64_t value) {
  return put_field(stream, [=](output *out, conversion *how) {
    ios_base::fmtflags base = flags & ios_base::basefield;
    if (flags & ios_base::showbase)
      how->flags |= FLAG_ALTERNATE;
    how->letter = 'd';
    if (base == ios_base::oct)
      how->letter = 'o';
    if (base == ios_base::hex)
      how->letter = flags & ios_base::uppercase ? 'X' : 'x';
    char sign = 0;
    uint64_t magnitude = bits;
    if (is_signed && how->letter == 'd') {
      sign = sign_of(how, value < 0);
      magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
    }
    __wrun_format_integer(out, how, sign, magnitude);
  });
}

ostream &put_plain_decimal(ostream &stream, bool negative, uint64_t magnitude) {
  char room[32];
  char *end = room + sizeof room;
  char *start = write_decimal(end, magnitude);
  if (negative) {
    start--;
    *start = '-';
  }
  return guarded(stream, [&] { return write(*stream.rdbuf(), start, end - start); });
}

template <class T> TEXT_INLINE ostream &put_integer(ostream &stream, T value) {
  bool is_plain = stream.width() == 0 && (stream.flags() & (ios_base::basefield | ios_base::showpos)) == ios_base::dec;
  if (is_plain && has_classic_locale(stream))
    return put_plain_decimal(stream, value < 0, value < 0 ? -static_cast<uint64_t>(value) : value);
  if (has_classic_locale(stream))
    return put_integer(stream, stream.flags(), std::make_unsigned_t<T>(value), std::is_signed_v<T>, value);
  if constexpr (sizeof(T) < sizeof(long))
    return stream.__put_num_integer_promote(value);
  else
    return stream.__put_num(value);
}

TEXT_INLINE char float_letter(ios_base::fmtflags flags) {
  bool upper_case = flags & ios_base::uppercase;
  switch (flags & ios_base::floatfield) {
  case ios_base::fixed:
    return 'f';
  case ios_base::scientific:
    return upper_case ? 'E' : 'e';
  case ios_base::floatfield:
    return upper_case ? 'A' : 'a';
  default:
    return upper_case ? 'G' : 'g';
  }
}

template <class T> ostream &put_float(ostream &stream, T value) {
  if (!has_classic_locale(stream))
    return stream.__put_num(value);
  return put_field(stream, [&](output *out, conversion *how) {
    how->letter = float_letter(stream.flags());
    if (lower_case(how->letter) != 'a')
      how->precision = to_int(stream.precision());
    if (stream.flags() & ios_base::showpoint)
      how->flags |= FLAG_ALTERNATE;
    if constexpr (std::is_same_v<T, double>)
      __wrun_format_double(out, how, value);
    else
      __wrun_format_long_double(out, how, value);
  });
}

ostream &put_padded(ostream &stream, const char *text, size_t length) {
  return put_field(stream, [=](output *out, conversion *how) { __wrun_format_text(out, how, text, length); });
}

} // namespace

// The SDK's <__ostream/put_character_sequence.h> sends characters and strings here.
ostream &__put_text(ostream &stream, const char *text, size_t length) {
  if (stream.width() > 0)
    return put_padded(stream, text, length);
  return guarded(stream, [&] { return write(*stream.rdbuf(), text, length); });
}

// Defines ostream::operator<<(T). `code` is how a linker name spells T.
#define INSERTER(T, code)                                                                                              \
  ostream &insert(ostream &, T) __asm__("_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEElsE" code);                    \
  ostream &insert(ostream &stream, T value)

INSERTER(short, "s") { return put_integer(stream, value); }
INSERTER(unsigned short, "t") { return put_integer(stream, value); }
INSERTER(int, "i") { return put_integer(stream, value); }
INSERTER(unsigned, "j") { return put_integer(stream, value); }
INSERTER(long, "l") { return put_integer(stream, value); }
INSERTER(unsigned long, "m") { return put_integer(stream, value); }
INSERTER(long long, "x") { return put_integer(stream, value); }
INSERTER(unsigned long long, "y") { return put_integer(stream, value); }
INSERTER(float, "f") { return put_float<double>(stream, value); }
INSERTER(double, "d") { return put_float(stream, value); }
INSERTER(long double, "e") { return put_float(stream, value); }

INSERTER(bool, "b") {
  if (!has_classic_locale(stream))
    return stream.__put_num(value);
  if (!(stream.flags() & ios_base::boolalpha))
    return put_integer<long>(stream, value);
  return value ? __put_text(stream, "true", 4) : __put_text(stream, "false", 5);
}

INSERTER(const void *, "PKv") {
  if (!has_classic_locale(stream))
    return stream.__put_num(value);
  return put_integer(stream, ios_base::hex | ios_base::showbase, reinterpret_cast<uintptr_t>(value), false, 0);
}

} // namespace __wrun
