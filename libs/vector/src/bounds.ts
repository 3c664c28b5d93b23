// The bounds and the zero of `norm` and `unorm`, by the names that C++ AMP has for them.

/** The least `norm`. */
export const NORM_MIN = -1;
/** The greatest `norm`. */
export const NORM_MAX = 1;
/** The zero of `norm`. */
export const NORM_ZERO = 0;
/** The least `unorm`. */
export const UNORM_MIN = 0;
/** The greatest `unorm`. */
export const UNORM_MAX = 1;
/** The zero of `unorm`. */
export const UNORM_ZERO = 0;
