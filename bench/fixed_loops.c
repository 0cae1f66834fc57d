/* Calls each loop of tests/fixed/loops.c once, on 256 aligned elements. Fixed-point values
 * are passed as the integers of their size are. */
enum { COUNT = 256 };
_Alignas(32) int out[COUNT], a[COUNT], b[COUNT];

#define MAP(name, T)                                                                               \
    void name(T *, const T *, const T *, T, int);                                                  \
    name((T *)out, (T *)a, (T *)b, 12345, COUNT)
#define SUM(name, Sum, T)                                                                          \
    Sum name(const T *, const T *, int);                                                           \
    name((T *)a, (T *)b, COUNT)
#define TWO(KIND, name, ...)                                                                       \
    KIND(name##_fixed, __VA_ARGS__);                                                               \
    KIND(name##_plain, __VA_ARGS__)
#define THREE(KIND, name, ...)                                                                     \
    TWO(KIND, name, __VA_ARGS__);                                                                  \
    KIND(name##_basop, __VA_ARGS__)

int main(void)
{
    THREE(MAP, add16, short);
    THREE(MAP, add32, int);
    THREE(MAP, gain16, short);
    TWO(MAP, gain32, int);
    TWO(MAP, wrap16, short);
    THREE(SUM, mac16, int, short);
    TWO(SUM, mac32, int, int);
    TWO(SUM, dot16, long long, short);
}
