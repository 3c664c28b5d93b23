// C's constants for `fpclassify` and `ilogb`.

/** `fpclassify` of NaN. */
export const FP_NAN = 0;
/** `fpclassify` of an infinity. */
export const FP_INFINITE = 1;
/** `fpclassify` of 0 or -0. */
export const FP_ZERO = 2;
/** `fpclassify` of a number other than zero whose magnitude is under 2^-1022. */
export const FP_SUBNORMAL = 3;
/** `fpclassify` of any other number. */
export const FP_NORMAL = 4;

/** `ilogb` of zero. */
export const FP_ILOGB0 = -2147483648;
/** `ilogb` of NaN. */
export const FP_ILOGBNAN = 2147483647;
