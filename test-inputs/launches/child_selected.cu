// A kernel that is not asked for is still instantiated if it launches the one that is.
// options: --checks=-* --kernel child
template <class T> __global__ void child(T *out) {
  out[threadIdx.x] = 0; //! store transactions_per_request=4
}

template <class T> __global__ void parent(T *out) { child<T><<<1, 32>>>(out); }

void run(float *out) { parent<<<1, 1>>>(out); }
