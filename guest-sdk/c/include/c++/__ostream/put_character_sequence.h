// libc++ writes every character and string through this function. The SDK's text/ostream.cpp makes fewer calls.
#pragma once
#include_next <__ostream/put_character_sequence.h>

namespace __wrun {
std::ostream &__put_text(std::ostream &, const char *, std::size_t);
} // namespace __wrun

_LIBCPP_BEGIN_NAMESPACE_STD

template <> inline ostream &__put_character_sequence(ostream &__stream, const char *__text, size_t __length) {
  return ::__wrun::__put_text(__stream, __text, __length);
}

_LIBCPP_END_NAMESPACE_STD
