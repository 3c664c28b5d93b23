// The instruction set in which the accurate paths are written. A program computes a residual whose sign says on
// which side of a tie the true result lies. Its registers hold balls: a centre, and a radius that covers every
// error so far. So a sign is either proved or left open.
//
// The formulas are data, not code, because a GPU's compiler inlines every call. An interpreter gives a shader one
// copy of the wide arithmetic, and lets one formula run at rising precisions. They are written in scripts/programs.

export interface Program {
  /** From the low bits up: four each for the operation and the registers `d`, `a` and `b`, then the operand. */
  readonly code: Int32Array;
  readonly numbers: Float64Array;
  /** How many it uses, up to 16. Register 0 always holds zero. Each one makes gpu.js slower to compile a kernel. */
  readonly registers: number;
}

/** The function's arguments, and the tie `(hi + lo) * 2^exponent`. */
export interface Question {
  readonly x: number;
  readonly y: number;
  readonly hi: number;
  readonly lo: number;
  readonly exponent: number;
}

/** Where a constant has its parts: a double-double at 0, the same centre as digits in base 2^24, and a radius. */
export const CONSTANT = { radius: 2, place: 3, digits: 4, end: 18 } as const;

export const OP = {
  /** `d = a + b`. */
  add: 0,
  /** `d = a - b`. */
  subtract: 1,
  /** `d = a`, with a radius that also covers an error the size of `b`. */
  widen: 2,
  /** `d = a * b`. */
  multiply: 3,
  /** `d = a / b`, for a whole `b` from 1 to 2^15. */
  divide: 4,
  /** `d` is the constant at `numbers[operand + a]`. */
  constant: 5,
  // The next six give exact numbers. Those that are guesses need not be accurate for a sign to be right.
  /** `d = numbers[operand + a]`. */
  number: 6,
  /** `d` is `x`, `y`, `hi`, `lo` or `exponent` of the question, or the size at which a series may stop. */
  argument: 7,
  /** `d` is a whole number near `a`. */
  round: 8,
  /** `d` is near `1 / a`. */
  inverse: 9,
  /** `d` is a whole number near `log2 |a|`. */
  octave: 10,
  /** `d = 2^a`, for a whole `a`. */
  twoTo: 11,
  /** Goes on at the operand if the centres have `a > b`. */
  jumpIfAbove: 12,
  /** Goes on at the operand if the centres have `|a| > |b|`. */
  jumpIfLarger: 13,
  /** Ends with the sign of `a`. */
  end: 14,
} as const;

/** What `OP.argument` gives. */
export const argumentAt = (question: Question, tolerance: number, operand: number): number => {
  if (operand < 2) return operand === 0 ? question.x : question.y;
  if (operand < 4) return operand === 2 ? question.hi : question.lo;
  return operand === 4 ? question.exponent : tolerance;
};

/** The sign of a ball, or 0 if it holds zero. The margin covers the rounding of the radius itself. */
export const signOf = (centre: number, radius: number): number =>
  Math.abs(centre) > 1.001 * radius ? (centre > 0 ? 1 : -1) : 0;
