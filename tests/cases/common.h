/* The compilers of every case include this file. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#include <assert.h>
#include <stdio.h>
#include <string.h>

/* The address of `x`, hidden from the optimiser. */
#define AT(x) ({ __UINTPTR_TYPE__ volatile address_ = (__UINTPTR_TYPE__)&(x); address_; })
