/* The compiler knows only the names setjmp and longjmp, so their variants are made of those. */
#pragma once
#include_next <setjmp.h>

#ifdef __cplusplus
extern "C"
#endif
struct __jmp_buf_tag *wrun_save_signal_mask(struct __jmp_buf_tag *place, int save);

#define _setjmp setjmp
#define _longjmp longjmp
#define sigsetjmp(place, save) setjmp(wrun_save_signal_mask(place, save))
