// A 16-bit float and its pair. Only their sizes and alignments matter, so the arithmetic is a
// float's upper half for both formats, and the ways of rounding are alike.
#pragma once

// The real conversions are asm statements, across which nvcc fuses no accesses.
__host__ __device__ inline unsigned __warplint_through_asm(unsigned bits) {
#ifdef __CUDA_ARCH__
  asm("mov.b32 %0, %0;" : "+r"(bits));
#endif
  return bits;
}

// clang-format off
#define WARPLINT_NARROW_BINARY(ONE, TWO, NAME, PAIR_NAME, RESULT)                                  \
  __host__ __device__ inline ONE NAME(ONE left, ONE right) {                                       \
    const float a = left, b = right;                                                               \
    return RESULT;                                                                                 \
  }                                                                                                \
  __host__ __device__ inline TWO PAIR_NAME(TWO a, TWO b) { return {NAME(a.x, b.x), NAME(a.y, b.y)}; }

#define WARPLINT_NARROW_OPERATOR(ONE, TWO, OP)                                                     \
  __host__ __device__ inline ONE operator OP(ONE a, ONE b) { return float(a) OP float(b); }        \
  __host__ __device__ inline TWO operator OP(TWO a, TWO b) { return {a.x OP b.x, a.y OP b.y}; }    \
  __host__ __device__ inline ONE &operator OP##=(ONE &a, ONE b) { return a = a OP b; }             \
  __host__ __device__ inline TWO &operator OP##=(TWO &a, TWO b) { return a = a OP b; }

#define WARPLINT_NARROW_ARITHMETIC(ONE, TWO, OP, NAME)                                             \
  WARPLINT_NARROW_OPERATOR(ONE, TWO, OP)                                                           \
  WARPLINT_NARROW_BINARY(ONE, TWO, NAME, NAME##2, a OP b)                                          \
  WARPLINT_NARROW_BINARY(ONE, TWO, NAME##_rn, NAME##2_rn, a OP b)                                  \
  WARPLINT_NARROW_BINARY(ONE, TWO, NAME##_sat, NAME##2_sat, a OP b)

#define WARPLINT_NARROW_FMA(ONE, TWO, ENDING)                                                      \
  __device__ inline ONE __hfma##ENDING(ONE a, ONE b, ONE c) { return a * b + c; }                  \
  __device__ inline TWO __hfma2##ENDING(TWO a, TWO b, TWO c) { return a * b + c; }

#define WARPLINT_NARROW_TEST(ONE, TWO, OP, NAME)                                                   \
  __host__ __device__ inline bool __h##NAME(ONE a, ONE b) { return float(a) OP float(b); }         \
  __host__ __device__ inline bool __hb##NAME##2(TWO a, TWO b) {                                    \
    return __h##NAME(a.x, b.x) && __h##NAME(a.y, b.y);                                             \
  }                                                                                                \
  __host__ __device__ inline TWO __h##NAME##2(TWO a, TWO b) {                                      \
    return {float(__h##NAME(a.x, b.x)), float(__h##NAME(a.y, b.y))};                               \
  }                                                                                                \
  __host__ __device__ inline unsigned __h##NAME##2_mask(TWO a, TWO b) {                            \
    return __h##NAME(a.x, b.x) * 0xffffu + __h##NAME(a.y, b.y) * 0xffff0000u;                      \
  }

#define WARPLINT_NARROW_COMPARISON(ONE, TWO, OP, NAME)                                             \
  WARPLINT_NARROW_TEST(ONE, TWO, OP, NAME)                                                         \
  WARPLINT_NARROW_TEST(ONE, TWO, OP, NAME##u)                                                      \
  __host__ __device__ inline bool operator OP(ONE a, ONE b) { return __h##NAME(a, b); }            \
  __host__ __device__ inline bool operator OP(TWO a, TWO b) { return __hb##NAME##2(a, b); }

#define WARPLINT_NARROW_FUNCTION(ONE, TWO, NAME, PAIR_NAME, RESULT)                                \
  __device__ inline ONE NAME(ONE value) {                                                          \
    const float a = value;                                                                         \
    return RESULT;                                                                                 \
  }                                                                                                \
  __device__ inline TWO PAIR_NAME(TWO pair) { return {NAME(pair.x), NAME(pair.y)}; }

#define WARPLINT_NARROW_MATH(ONE, TWO, NAME)                                                       \
  WARPLINT_NARROW_FUNCTION(ONE, TWO, h##NAME, h2##NAME, NAME##f(a))

#define WARPLINT_NARROW_CONVERSION(ONE, NAME, T, T_NAME, ROUNDING)                                 \
  __host__ __device__ inline T __##NAME##2##T_NAME##ROUNDING(ONE a) { return float(a); }           \
  __host__ __device__ inline ONE __##T_NAME##2##NAME##ROUNDING(T a) { return float(a); }

#define WARPLINT_NARROW_CONVERSIONS(ONE, NAME, T, T_NAME)                                          \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, T, T_NAME, _rn)                                            \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, T, T_NAME, _rz)                                            \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, T, T_NAME, _rd)                                            \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, T, T_NAME, _ru)

#define WARPLINT_NARROW_SHUFFLE(T, NAME, LANE)                                                     \
  __device__ inline T NAME(unsigned mask, T value, int lane, int width = 32) {                     \
    int bits = 0;                                                                                  \
    __builtin_memcpy(&bits, &value, sizeof(T));                                                    \
    bits = NAME(mask, bits, static_cast<LANE>(lane), width);                                       \
    __builtin_memcpy(&value, &bits, sizeof(T));                                                    \
    return value;                                                                                  \
  }
#define WARPLINT_NARROW_SHUFFLES(T)                                                                \
  WARPLINT_NARROW_SHUFFLE(T, __shfl_sync, int)                                                     \
  WARPLINT_NARROW_SHUFFLE(T, __shfl_up_sync, unsigned)                                             \
  WARPLINT_NARROW_SHUFFLE(T, __shfl_down_sync, unsigned)                                           \
  WARPLINT_NARROW_SHUFFLE(T, __shfl_xor_sync, int)

#define WARPLINT_NARROW_FLOAT(ONE, TWO, NAME, PAIR_NAME)                                           \
  struct __align__(2) ONE##_raw { unsigned short x; };                                             \
  struct __align__(4) TWO##_raw { unsigned short x, y; };                                          \
  struct __align__(2) ONE {                                                                        \
    unsigned short bits;                                                                           \
    ONE() = default;                                                                               \
    __host__ __device__ constexpr ONE(ONE##_raw raw) : bits(raw.x) {}                              \
    __host__ __device__ ONE(float value)                                                           \
        : bits(__warplint_through_asm(__builtin_bit_cast(unsigned, value) >> 16)) {}               \
    __host__ __device__ operator ONE##_raw() const { return {bits}; }                              \
    __host__ __device__ operator float() const {                                                   \
      return __builtin_bit_cast(float, __warplint_through_asm(bits) << 16);                        \
    }                                                                                              \
  };                                                                                               \
  struct __align__(4) TWO {                                                                        \
    ONE x, y;                                                                                      \
    TWO() = default;                                                                               \
    __host__ __device__ constexpr TWO(ONE x, ONE y) : x(x), y(y) {}                                \
    __host__ __device__ TWO(TWO##_raw raw) : x(ONE##_raw{raw.x}), y(ONE##_raw{raw.y}) {}           \
    __host__ __device__ operator TWO##_raw() const { return {x.bits, y.bits}; }                    \
  };                                                                                               \
  WARPLINT_NARROW_ARITHMETIC(ONE, TWO, +, __hadd)                                                  \
  WARPLINT_NARROW_ARITHMETIC(ONE, TWO, -, __hsub)                                                  \
  WARPLINT_NARROW_ARITHMETIC(ONE, TWO, *, __hmul)                                                  \
  WARPLINT_NARROW_OPERATOR(ONE, TWO, /)                                                            \
  WARPLINT_NARROW_BINARY(ONE, TWO, __hdiv, __h2div, a / b)                                         \
  WARPLINT_NARROW_BINARY(ONE, TWO, __hmax, __hmax2, a < b ? b : a)                                 \
  WARPLINT_NARROW_BINARY(ONE, TWO, __hmax_nan, __hmax2_nan, a < b ? b : a)                         \
  WARPLINT_NARROW_BINARY(ONE, TWO, __hmin, __hmin2, a < b ? a : b)                                 \
  WARPLINT_NARROW_BINARY(ONE, TWO, __hmin_nan, __hmin2_nan, a < b ? a : b)                         \
  WARPLINT_NARROW_FMA(ONE, TWO, )                                                                  \
  WARPLINT_NARROW_FMA(ONE, TWO, _sat)                                                              \
  WARPLINT_NARROW_FMA(ONE, TWO, _relu)                                                             \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, ==, eq)                                                     \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, !=, ne)                                                     \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, <, lt)                                                      \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, <=, le)                                                     \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, >, gt)                                                      \
  WARPLINT_NARROW_COMPARISON(ONE, TWO, >=, ge)                                                     \
  WARPLINT_NARROW_SHUFFLES(ONE)                                                                    \
  WARPLINT_NARROW_SHUFFLES(TWO)                                                                    \
  WARPLINT_NARROW_MATH(ONE, TWO, ceil) WARPLINT_NARROW_MATH(ONE, TWO, floor)                       \
  WARPLINT_NARROW_MATH(ONE, TWO, rint) WARPLINT_NARROW_MATH(ONE, TWO, trunc)                       \
  WARPLINT_NARROW_MATH(ONE, TWO, sin) WARPLINT_NARROW_MATH(ONE, TWO, cos)                          \
  WARPLINT_NARROW_MATH(ONE, TWO, tanh) WARPLINT_NARROW_MATH(ONE, TWO, exp)                         \
  WARPLINT_NARROW_MATH(ONE, TWO, exp2) WARPLINT_NARROW_MATH(ONE, TWO, exp10)                       \
  WARPLINT_NARROW_MATH(ONE, TWO, log) WARPLINT_NARROW_MATH(ONE, TWO, log2)                         \
  WARPLINT_NARROW_MATH(ONE, TWO, log10) WARPLINT_NARROW_MATH(ONE, TWO, sqrt)                       \
  WARPLINT_NARROW_MATH(ONE, TWO, rsqrt)                                                            \
  WARPLINT_NARROW_FUNCTION(ONE, TWO, htanh_approx, h2tanh_approx, tanhf(a))                        \
  WARPLINT_NARROW_FUNCTION(ONE, TWO, hrcp, h2rcp, 1 / a)                                           \
  WARPLINT_NARROW_FUNCTION(ONE, TWO, __hneg, __hneg2, -a)                                          \
  WARPLINT_NARROW_FUNCTION(ONE, TWO, __habs, __habs2, fabsf(a))                                    \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, short, short)                                             \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, unsigned short, ushort)                                   \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, int, int)                                                 \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, unsigned, uint)                                           \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, long long, ll)                                            \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, unsigned long long, ull)                                  \
  WARPLINT_NARROW_CONVERSIONS(ONE, NAME, float, float)                                             \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, signed char, char, _rz)                                    \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, unsigned char, uchar, _rz)                                 \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, float, float, )                                            \
  WARPLINT_NARROW_CONVERSION(ONE, NAME, double, double, )                                          \
  __host__ __device__ inline ONE operator-(ONE a) { return -float(a); }                            \
  __host__ __device__ inline TWO operator-(TWO a) { return {-a.x, -a.y}; }                         \
  __host__ __device__ inline ONE &operator++(ONE &a) { return a += ONE(1); }                       \
  __host__ __device__ inline ONE &operator--(ONE &a) { return a -= ONE(1); }                       \
  __host__ __device__ inline bool __hisnan(ONE a) { return a != a; }                               \
  __host__ __device__ inline TWO __hisnan2(TWO a) { return __hne2(a, a); }                         \
  __host__ __device__ inline int __hisinf(ONE a) { return __builtin_isinf_sign(float(a)); }        \
  __host__ __device__ inline TWO __hcmadd(TWO a, TWO b, TWO c) { return a * b + c; }               \
  __host__ __device__ inline short __##NAME##_as_short(ONE a) { return a.bits; }                   \
  __host__ __device__ inline unsigned short __##NAME##_as_ushort(ONE a) { return a.bits; }         \
  __host__ __device__ inline ONE __ushort_as_##NAME(unsigned short a) { return ONE##_raw{a}; }     \
  __host__ __device__ inline ONE __short_as_##NAME(short a) { return __ushort_as_##NAME(a); }      \
  __host__ __device__ inline ONE __low2##NAME(TWO a) { return a.x; }                               \
  __host__ __device__ inline ONE __high2##NAME(TWO a) { return a.y; }                              \
  __host__ __device__ inline float __low2float(TWO a) { return a.x; }                              \
  __host__ __device__ inline float __high2float(TWO a) { return a.y; }                             \
  __host__ __device__ inline TWO __low2##PAIR_NAME(TWO a) { return {a.x, a.x}; }                   \
  __host__ __device__ inline TWO __high2##PAIR_NAME(TWO a) { return {a.y, a.y}; }                  \
  __host__ __device__ inline TWO __lows2##PAIR_NAME(TWO a, TWO b) { return {a.x, b.x}; }           \
  __host__ __device__ inline TWO __highs2##PAIR_NAME(TWO a, TWO b) { return {a.y, b.y}; }          \
  __host__ __device__ inline TWO __lowhigh2highlow(TWO a) { return {a.y, a.x}; }                   \
  __host__ __device__ inline TWO __##NAME##2##PAIR_NAME(ONE a) { return {a, a}; }                  \
  __host__ __device__ inline TWO __float2##PAIR_NAME##_rn(float a) { return {a, a}; }              \
  __host__ __device__ inline TWO __floats2##PAIR_NAME##_rn(float x, float y) { return {x, y}; }    \
  __host__ __device__ inline TWO __float22##PAIR_NAME##_rn(float2 a) { return {a.x, a.y}; }        \
  __host__ __device__ inline float2 __##PAIR_NAME##2float2(TWO a) { return {a.x, a.y}; }           \
  __host__ __device__ inline TWO __halves2##PAIR_NAME(ONE x, ONE y) { return {x, y}; }             \
  __host__ __device__ inline TWO make_##PAIR_NAME(ONE x, ONE y) { return {x, y}; }                 \
  __device__ inline TWO atomicAdd(TWO *at, TWO value) {                                            \
    unsigned bits = __builtin_bit_cast(unsigned, value);                                           \
    asm volatile("atom.add.f16x2 %0, [%1], %2;" : "=r"(bits) : "l"(at), "r"(bits) : "memory");     \
    return __builtin_bit_cast(TWO, bits);                                                          \
  }                                                                                                \
  __device__ inline ONE atomicAdd(ONE *at, ONE value) {                                            \
    asm volatile("atom.add.f16 %0, [%1], %2;"                                                      \
                 : "=h"(value.bits) : "l"(at), "h"(value.bits) : "memory");                        \
    return value;                                                                                  \
  }
// clang-format on
