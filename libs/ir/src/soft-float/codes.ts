// The numbers that the software binary64 routines and their callers agree on.

/** The sign bit of a high word. */
export const SIGN: number = -0x80000000;
/** What `compare` gives. */
export const ORDER = { less: 0, equal: 1, greater: 2, unordered: 3 } as const;
/** How `toWhole` rounds. */
export const DIRECTION = { trunc: 0, floor: 1, ceil: 2, nearest: 3 } as const;
