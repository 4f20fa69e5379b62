/* On 64-bit Linux, long, size_t, int64_t and long long are all 8 bytes, and programs describe one as another:
 * "%ld" for an int64_t, MPI_LONG for a long long. Here the first two are 4 bytes.
 *
 * wrun compiles a file that may do this a second time, with this folder's headers in front of the real ones.
 * Their macros pass the true widths of a call's arguments to runtime/widths.c, which corrects the description. */
#pragma once

enum { WRUN_UNKNOWN_WIDTH, WRUN_NARROW, WRUN_WIDE };

#define WRUN_INTEGER_(type, suffix, width) type suffix : width, unsigned type suffix : width
#define WRUN_POINTER_(type, width) WRUN_INTEGER_(type, *, width), WRUN_INTEGER_(type, const *, width), WRUN_INTEGER_(type, (*)[], width)

/* Neither evaluates its argument. */
#define WRUN_WIDTH_(value)                                                                                  \
  (unsigned)_Generic((value), WRUN_INTEGER_(int, , WRUN_NARROW), WRUN_INTEGER_(long, , WRUN_NARROW),        \
                     WRUN_INTEGER_(long long, , WRUN_WIDE), default : WRUN_UNKNOWN_WIDTH)
#define WRUN_WIDTH_AT_(pointer) \
  (unsigned)_Generic((pointer), WRUN_POINTER_(long, WRUN_NARROW), WRUN_POINTER_(long long, WRUN_WIDE), default : WRUN_UNKNOWN_WIDTH)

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
