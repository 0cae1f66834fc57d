/* A scatter whose addresses seldom repeat. */
/* Against: --machine=magnolia --set watch_entries=8 --skip=speculation */
#include <stdio.h>

#ifndef PLACE
#define PLACE random >> 21
#endif

enum { SIZE = 1024, BINS = 2048 };
static float bins[BINS], weights[SIZE];
static short places[SIZE];

__attribute__((noinline)) void kernel(float *restrict a, const short *p, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        a[p[i]] += x[i];
}

int main(void)
{
    unsigned random = 1;
    for (int i = 0; i < SIZE; i++) {
        random = random * 1664525 + 1013904223;
        places[i] = (short)(PLACE);
        weights[i] = (float)(i % 100);
    }
    kernel(bins, places, weights, SIZE);
    unsigned sum = 0;
    for (int i = 0; i < BINS; i++)
        sum = sum * 31 + (unsigned)bins[i];
    printf("%u\n", sum);
}
