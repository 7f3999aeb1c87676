// Everything for float or for double.

#include "representation.cl"
#include "exact.cl"
#include "remainders.cl"
#include "transcendental.cl"
#include "common.cl"

#define LENGTH 2
#include "geometric.cl"
#define LENGTH 3
#include "geometric.cl"
#define LENGTH 4
#include "geometric.cl"

#undef T
