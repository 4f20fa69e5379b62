/* The files of this folder that define system calls stand in for the Linux kernel under musl: see
 * musl/arch/syscall_arch.h. As there, a call returns its result or a negated errno value. */
#pragma once
#include <errno.h>
#include <stddef.h>
#include <time.h>

#include "../imports.h"
#include "../waiting.h"
#include "wasi.h"

/* For a function of the C library's that this one replaces, and that a program may replace in turn. */
#define WEAK __attribute__((__weak__))

#define UNUSED __attribute__((unused))

/* SYSCALL2(name, type, parameter, type, parameter) starts the definition of a call with two parameters. */
#define SYSCALL6(name, A, a, B, b, C, c, D, d, E, e, F, f)                                       \
  static inline long sys_##name(A a, B b, C c, D d, E e, F f);                                   \
  long wrun_sys_##name(long first, long second, long third, long fourth, long fifth, long sixth) { \
    return sys_##name((A)first, (B)second, (C)third, (D)fourth, (E)fifth, (F)sixth);             \
  }                                                                                              \
  static inline long sys_##name(UNUSED A a, UNUSED B b, UNUSED C c, UNUSED D d, UNUSED E e, UNUSED F f)
#define SYSCALL5(...) SYSCALL6(__VA_ARGS__, long, unused6)
#define SYSCALL4(...) SYSCALL5(__VA_ARGS__, long, unused5)
#define SYSCALL3(...) SYSCALL4(__VA_ARGS__, long, unused4)
#define SYSCALL2(...) SYSCALL3(__VA_ARGS__, long, unused3)
#define SYSCALL1(...) SYSCALL2(__VA_ARGS__, long, unused2)
#define SYSCALL0(...) SYSCALL1(__VA_ARGS__, long, unused1)

enum { PAGE = 4096, WASM_PAGE = 65536, NANOSECONDS = 1000000000, NOBODY = 65534 };

/* Gives the host an address. One that is null or too wide becomes one that no memory reaches, so that the call fails with EFAULT. */
static inline wasi_pointer for_host(const void *address) {
  uintptr_t value = (uintptr_t)address;
  return value >= WRUN_NULL_GUARD && value <= UINT32_MAX ? value : UINT32_MAX;
}

/* Gives the host a size, of which it may then use less. */
static inline uint32_t at_most_32_bits(size_t size) {
  return size < UINT32_MAX ? size : UINT32_MAX;
}

static inline struct timespec to_timespec(uint64_t nanoseconds) {
  return (struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
}

/* A time too far ahead to count becomes the latest there is. */
static inline uint64_t to_nanoseconds(const struct timespec *time) {
  return time->tv_sec < INT64_MAX / NANOSECONDS ? time->tv_sec * NANOSECONDS + time->tv_nsec : INT64_MAX;
}

/* Returns 0 for WASI's success, and otherwise Linux's error, negated. */
long wrun_status(int wasi_error);

/* Says what went wrong on stderr, and aborts. */
_Noreturn void wrun_abort_with(const char *message);

/* Takes a block whose address is a multiple of a power of two, and that holds zeros. */
void *wrun_allocate_zeros(size_t size, size_t alignment);

/* For the tables of descriptors and of mappings. */
extern struct wrun_guard wrun_kernel_guard;
