/* Like a C++ throw, a longjmp compiles, and ends the rank if it is reached. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef int jmp_buf[1];
typedef jmp_buf sigjmp_buf;

__attribute__((noreturn)) void longjmp(jmp_buf place, int value);

static __inline__ int setjmp_(jmp_buf place) { return place[0] = 0; }

#define setjmp(place) setjmp_(place)
#define sigsetjmp(place, with_mask) setjmp_(place)
#define siglongjmp longjmp

#ifdef __cplusplus
}
#endif
