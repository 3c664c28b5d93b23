// What the compiler refuses outright, so that no input can exhaust time, memory or the stack.

/** Characters in one function's source. */
export const MAX_SOURCE_LENGTH = 1_048_576;
/** Branches, loops and calls inside one another. */
export const MAX_NESTING = 200;
/** Operations in a kernel once its helpers are inlined. */
export const MAX_OPERATIONS = 100_000;
/** Expressions and statements examined. A loop is examined again when its variables turn out to differ. */
export const MAX_STEPS = 1_000_000;
/** Bytes in all of one work-item's local arrays. */
export const MAX_LOCAL_BYTES = 65_536;
/** Elements in a tuple, or in a captured plain array that is spread or mapped. */
export const MAX_TUPLE_LENGTH = 1024;
/** Classes, strings, functions and views among the elements of a table, or among one member of them. */
export const MAX_ROW_KINDS = 64;
