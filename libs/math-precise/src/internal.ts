// Plumbing between tessamp's packages. It may change in any release.

/** What the compiler calls for `Math.*` and `%` on binary64 values, with JavaScript's special cases. */
export const javascriptMath64: Readonly<Record<string, (...args: number[]) => number>> = {};
