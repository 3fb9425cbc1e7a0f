// This folder lets PyTorch's headers parse without a toolkit. It has the names that they use, and
// no function of these libraries.
#pragma once
typedef struct cublasContext *cublasHandle_t;
typedef enum { CUBLAS_STATUS_SUCCESS } cublasStatus_t;
