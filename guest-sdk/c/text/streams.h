// What the C++ streams' files share.
//
// libc++ sends each number through a locale's facets and then through printf or strtod. These files take the place of
// its operators for streams of char. In the classic locale they convert directly, and do as g++'s library does where
// the two differ. In any other locale they hand over to libc++.
//
// libc++'s headers declare the operators instantiated, so C++ allows no specialisation of them. Each is defined here
// under its linker name instead, and wins over the weak definition in libc++.a. The files read private members, so
// they are compiled with -fno-access-control.
#ifndef WRUN_TEXT_STREAMS_H
#define WRUN_TEXT_STREAMS_H

#include <cstdio>
#include <ios>
#include <streambuf>

#include "bytes.h"

namespace __wrun {

TEXT_INLINE bool has_classic_locale(const std::ios_base &stream) {
  static const void *classic;
  if (!classic)
    classic = std::locale::classic().__locale_;
  return stream.__loc_ == classic;
}

// The buffer of cin, if the program has one. It holds no characters: they stay in stdin, for scanf to see too.
inline std::streambuf *cin_buffer;

// The character last taken from each kind of standard input, for unget. It is EOF once it has been put back.
template <class Char> inline auto last_taken = std::char_traits<Char>::eof();

} // namespace __wrun

#endif
