#pragma once

#ifdef __cplusplus
extern "C"
#endif
__attribute__((format(printf, 3, 4))) void error(int status, int cause, const char *format, ...);
