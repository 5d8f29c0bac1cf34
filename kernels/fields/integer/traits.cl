// The traits of the integer field. fields/number.cl says what each means.

#define HAS_LONG_CODE 1
#define HAS_REAL_ODD_ROOTS 1
#define GAINS_FROM_CARRY_RING 0
