/* On 64-bit Linux, long, size_t, int64_t and long long are all 8 bytes, and programs describe one as another:
 * "%ld" for an int64_t, MPI_LONG for a long long. Here the first two are 4 bytes.
 *
 * wrun compiles a file that may do this a second time, with this folder's headers in front of the real ones.
 * Their macros pass the true widths of a call's arguments to runtime/widths.c, which corrects the description. */
#pragma once

enum { WRUN_UNKNOWN_WIDTH, WRUN_NARROW, WRUN_WIDE };

#define WRUN_INTEGER_(type, suffix, width) type suffix : width, unsigned type suffix : width
#define WRUN_POINTER_(type, width) WRUN_INTEGER_(type, *, width), WRUN_INTEGER_(type, const *, width), WRUN_INTEGER_(type, (*)[], width)

/* These give the width of a value and of what it points to. They do not evaluate it. */
#define WRUN_WIDTH_(value)                                                                           \
  (unsigned)_Generic((value), WRUN_INTEGER_(int, , WRUN_NARROW), WRUN_INTEGER_(long, , WRUN_NARROW), \
                     WRUN_INTEGER_(long long, , WRUN_WIDE), default : WRUN_UNKNOWN_WIDTH)
#define WRUN_WIDTH_AT_(pointer) \
  (unsigned)_Generic((pointer), WRUN_POINTER_(long, WRUN_NARROW), WRUN_POINTER_(long long, WRUN_WIDE), default : WRUN_UNKNOWN_WIDTH)

#ifdef __cplusplus
/* C++ has no pointer type that matches arrays of any length, and its arguments may hold commas that would split a macro's. */
extern "C++" {
template <class T> __remove_all_extents(T) *wrun_element_(T *);
void *wrun_element_(...);
#define WRUN_BUFFER_WIDTH_(buffer) WRUN_WIDTH_AT_(wrun_element_(buffer))

template <class... None> struct wrun_widths_ {
  static const unsigned values_ = 0, pointees_ = 0;
};
template <class First, class... Rest> struct wrun_widths_<First, Rest...> {
  static const unsigned values_ = WRUN_WIDTH_(*(First *)0) | wrun_widths_<Rest...>::values_ << 2;
  static const unsigned pointees_ = WRUN_WIDTH_AT_(*(First *)0) | wrun_widths_<Rest...>::pointees_ << 2;
};
template <class... All> wrun_widths_<All...> wrun_arguments_(All...);
}
#define WRUN_ALL_(of, ...) __decltype(wrun_arguments_(__VA_ARGS__))::of
#else
#define WRUN_BUFFER_WIDTH_ WRUN_WIDTH_AT_
#define WRUN_values_ WRUN_WIDTH_
#define WRUN_pointees_ WRUN_WIDTH_AT_
#define WRUN_FOUR_(of, a, b, c, d) (of(a) | of(b) << 2 | of(c) << 4 | of(d) << 6)
#define WRUN_SIXTEEN_(of, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  (WRUN_FOUR_(of, a, b, c, d) | WRUN_FOUR_(of, e, f, g, h) << 8 | WRUN_FOUR_(of, i, j, k, l) << 16 | WRUN_FOUR_(of, m, n, o, p) << 24)
#define WRUN_ALL_(of, ...) WRUN_SIXTEEN_(WRUN_##of, ##__VA_ARGS__, 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0.)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* `widths` has two bits an argument, the first lowest. */
const char *wrun_fit_format(const char *format, unsigned widths, int scans);

/* What a call does with a datatype. Only a message's can be changed without changing a layout elsewhere. */
enum { WRUN_MESSAGE, WRUN_RECEIVED, WRUN_COUNTED, WRUN_STORED };

/* `widths` is those of the buffers that the datatype describes, or-ed. */
struct MPI_ABI_Datatype *wrun_fit_datatype(struct MPI_ABI_Datatype *type, unsigned widths, int use);

#ifdef __cplusplus
}
#endif
