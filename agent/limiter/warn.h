#pragma once

#include <unistd.h>

#include <cstdio>

// One line on the program's standard error, past its buffers.
#define GPUSHARE_WARN(format, ...) dprintf(STDERR_FILENO, "gpushare: " format "\n", __VA_ARGS__)
