/* WebAssembly always rounds to nearest, and has no floating-point flags: as bits of no mask, these are never set. */
#define FE_ALL_EXCEPT 0
#define FE_DIVBYZERO 0
#define FE_INEXACT 0
#define FE_INVALID 0
#define FE_OVERFLOW 0
#define FE_UNDERFLOW 0
#define FE_TONEAREST 0

typedef unsigned long fexcept_t;
typedef struct {
  unsigned long __unused_state;
} fenv_t;

#define FE_DFL_ENV ((const fenv_t *)-1)
