// options: --checks=-*
// Functions from empty objects to an empty object get no code, unless they can reach memory.

template <int N> struct Size {
  __device__ constexpr operator int() const { return N; }
};
template <int A, int B> __device__ constexpr auto product(Size<A>, const Size<B> &) {
  return Size<A * B>();
}

// Lanes lie 8 floats apart, so each has a sector of its own.
__global__ void computed(float *out) {
  out[threadIdx.x * product(Size<2>(), Size<4>())] = 0; //! store sectors=32
}

__device__ int marks[64];

__device__ void mark() {
  marks[threadIdx.x] = 1; //! store sectors=4
}
template <int N> __device__ constexpr Size<N> marked(Size<N> size) {
  mark();
  return size;
}
__global__ void throughCall() { marked(Size<1>()); }

template <int N> __device__ constexpr Size<N> counted(Size<N> size) {
  marks[0] = N; //! store sectors=1
  return size;
}
__global__ void throughVariable() { counted(Size<1>()); }

// An empty base leads to the object that it is a part of.
template <class Whole> struct Base {
  __device__ constexpr Size<0> clear() {
    static_cast<Whole *>(this)->value = 0; //! store sectors=4
    return {};
  }
};
struct Cell : Base<Cell> {
  float value;
};
template <class Whole> __device__ constexpr Size<0> cleared(Base<Whole> &base) {
  return base.clear();
}
__global__ void throughBase(Cell *cells) { cleared(cells[threadIdx.x]); }

void run(float *out, Cell *cells) {
  computed<<<1, 32>>>(out);
  throughCall<<<1, 32>>>();
  throughVariable<<<1, 32>>>();
  throughBase<<<1, 32>>>(cells);
}
