#pragma once

#include <dlfcn.h>
#include <pthread.h>

// glibc 2.34 moved these functions into libc and gave them a new version, which would keep every program
// of an older image from starting. The first versions are the same functions, and are everywhere.
#if defined(__x86_64__)
#define GPUSHARE_FIRST_GLIBC "GLIBC_2.2.5"
#define GPUSHARE_ROBUST_GLIBC "GLIBC_2.12"
#elif defined(__aarch64__)
#define GPUSHARE_FIRST_GLIBC "GLIBC_2.17"
#define GPUSHARE_ROBUST_GLIBC "GLIBC_2.17"
#else
#error "CUDA runs on x86-64 and arm64"
#endif

#define GPUSHARE_USE_VERSION(function, version) asm(".symver " #function ", " #function "@" version)

GPUSHARE_USE_VERSION(dlopen, GPUSHARE_FIRST_GLIBC);
GPUSHARE_USE_VERSION(dlvsym, GPUSHARE_FIRST_GLIBC);
GPUSHARE_USE_VERSION(pthread_once, GPUSHARE_FIRST_GLIBC);
GPUSHARE_USE_VERSION(pthread_mutexattr_init, GPUSHARE_FIRST_GLIBC);
GPUSHARE_USE_VERSION(pthread_mutexattr_setpshared, GPUSHARE_FIRST_GLIBC);
GPUSHARE_USE_VERSION(pthread_mutexattr_setrobust, GPUSHARE_ROBUST_GLIBC);
GPUSHARE_USE_VERSION(pthread_mutex_consistent, GPUSHARE_ROBUST_GLIBC);
