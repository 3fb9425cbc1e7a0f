// Errors that Clang finds only when it generates code cost one function, like any other.
// options: --checks=-*
#include <cstdio>

struct Point { float x, y; };
__global__ void prints(const Point *points) {
  printf("%f\n", points[0]); //! error message~"'prints' is not analyzed" message~printf
}

__device__ void show(Point point) {
  printf("%f\n", point); //! error message~printf
}
__global__ void calls(const Point *points, float *out) {
  show(points[0]); //! unknown reason~show
  out[threadIdx.x] = 0; //! store transactions_per_request=4
}

__global__ void sound(float *out) {
  out[32 * threadIdx.x] = 0; //! store transactions_per_request=32
}
