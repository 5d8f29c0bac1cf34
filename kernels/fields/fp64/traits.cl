// The traits of the FP64 field. fields/number.cl says what each means.

#define HAS_LONG_CODE 0
#define HAS_REAL_ODD_ROOTS 0
#define GAINS_FROM_CARRY_RING 1
