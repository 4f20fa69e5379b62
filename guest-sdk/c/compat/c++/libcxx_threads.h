// Whether libc++ was built without threads. From version 20 on it says so in another way.
#pragma once
#include <__config>

#if defined(_LIBCPP_HAS_NO_THREADS) || (_LIBCPP_VERSION >= 200000 && !_LIBCPP_HAS_THREADS)
#define WRUN_NO_THREADS_
#endif
