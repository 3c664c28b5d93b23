// Every operator on the values where implementations go wrong, in each number type and each mix of signedness.
import {
  type ElementType,
  f32,
  f32FromBits,
  f32ToBits,
  f64FromBits,
  f64HighBits,
  f64LowBits,
  i32,
  kernelFunction,
  mulHi,
  u32,
  umulHi,
} from 'tessamp';
import type { Check, Requirement } from '../../suite/requirement.js';
import { counting, edges, given, INT_MIN, type Operands, specials, table } from '../data.js';
import { type Formula, type Formulas, maps, tabulates, withDoubles } from '../kernels.js';

type Cases = Requirement['cases'];

/** One case for each pairing of signed and unsigned operands. */
function integers(make: (first: ElementType, second: ElementType) => Check): Cases {
  return {
    i32: make('i32', 'i32'),
    u32: make('u32', 'u32'),
    'i32-u32': make('i32', 'u32'),
    'u32-i32': make('u32', 'i32'),
  };
}

/** Finite and special operands apart, in each width. */
function reals(make: (operands: Operands, type: ElementType) => Check): Cases {
  return {
    f32: make(edges('f32'), 'f32'),
    'f32-special': make(specials('f32'), 'f32'),
    f64: withDoubles(make(edges('f64'), 'f64')),
    'f64-special': withDoubles(make(specials('f64'), 'f64')),
  };
}

const byNonZero = (first: ElementType, second: ElementType): Operands => edges(first, second, (_, b) => b !== 0);
const ofFirst = (f: (x: number) => number): Formula => kernelFunction(() => [[f], (a: number) => f(a)]);
const highWord = (a: number, b: number): number => Number((BigInt(a) * BigInt(b)) >> 32n);

const comparisons: Formula = (a, b) =>
  (a < b ? 1 : 0) |
  (a <= b ? 2 : 0) |
  (a > b ? 4 : 0) |
  (a >= b ? 8 : 0) |
  (a === b ? 16 : 0) |
  (a !== b ? 32 : 0) |
  (!(a < b) ? 64 : 0) |
  (a ? 128 : 0) |
  (a < 0 ? 256 : 0) |
  (a > -1 ? 512 : 0) |
  (a >= 2147483648 ? 1024 : 0);

const constantDivisors: Formulas = (a, _, put) => {
  const by = (row: number, divisor: number): void => {
    put(row, Math.trunc(a / divisor));
    put(row + 1, Math.floor(a / divisor));
    put(row + 2, a % divisor);
  };
  by(0, 1);
  by(3, -1);
  by(6, 3);
  by(9, 7);
  by(12, 16);
  by(15, -4);
  by(18, 65537);
  by(21, 2147483647);
};

/** Spread over (0, 1), where every function is defined, and over (-3, 3). */
function ordinary(type: ElementType): Operands {
  return given(
    type,
    table(41, (k) => (k + 0.5) / 41),
    table(41, (k) => (k - 20.25) / 7),
  );
}

const exponentials: Formulas = (a, b, put) => {
  put(0, Math.exp(b));
  put(1, Math.expm1(b));
  put(2, Math.log(a));
  put(3, Math.log2(a));
  put(4, Math.log10(a));
  put(5, Math.log1p(a));
  put(6, Math.pow(a, b));
  put(7, Math.cbrt(b));
  put(8, Math.hypot(a, b));
};

const angles: Formulas = (a, b, put) => {
  put(0, Math.sin(b));
  put(1, Math.cos(b));
  put(2, Math.tan(a));
  put(3, Math.asin(a));
  put(4, Math.acos(a));
  put(5, Math.atan(b));
  put(6, Math.atan2(a, b));
};

const hyperbolics: Formulas = (a, b, put) => {
  put(0, Math.sinh(b));
  put(1, Math.cosh(b));
  put(2, Math.tanh(b));
  put(3, Math.asinh(b));
  put(4, Math.acosh(Math.max(b, 1)));
  put(5, Math.atanh(a));
};

// 3.5 ULP and the oracle's rounding on a CPU; WGSL's loosest bound, 2^-11, on a GPU. `Math` itself is a few ULP off.
const SINGLE = { error: 2 ** -21, gpuError: 2 ** -10, gpuFloor: 1 };
const DOUBLE = { error: 2 ** -50 };

export const operatorRequirements: readonly Requirement[] = [
  {
    id: 'OP-01',
    statement: 'Integer `+`, `-`, `*` and negation are exact modulo 2^32.',
    cases: integers((first, second) =>
      tabulates(
        edges(first, second),
        'i32',
        (a, b, put) => {
          put(0, a + b);
          put(1, a - b);
          put(2, a * b);
          put(3, -a);
          put(4, a * 65537 - b * 3 + 1);
        },
        {
          means: (a, b, put) =>
            [a + b, a - b, Math.imul(a, b), -a, a * 65537 - b * 3 + 1].forEach((x, row) => put(row, x)),
        },
      ),
    ),
  },
  {
    id: 'OP-02',
    statement: 'Integer quotients and `%` are exact on the values of their operands, however they are rounded.',
    cases: {
      ...integers((first, second) =>
        tabulates(byNonZero(first, second), 'i32', (a, b, put) => {
          put(0, Math.trunc(a / b));
          put(1, Math.floor(a / b));
          put(2, Math.ceil(a / b));
          put(3, a % b);
        }),
      ),
      'i32-by-constants': tabulates(edges('i32'), 'i32', constantDivisors),
      'u32-by-constants': tabulates(edges('u32'), 'i32', constantDivisors),
    },
  },
  {
    id: 'OP-03',
    statement: 'A division by zero gives NaN or an infinity, which a store converts as a typed array does.',
    cases: {
      'by-zero': tabulates(given('i32', [7, -7, 0, INT_MIN], [0, 0, 0, 0]), 'i32', (a, b, put) => {
        put(0, ((a / b) | 0) + 5);
        put(1, (a % b) + 5);
        put(2, Math.floor(a / b) + 5);
      }),
      'by-zero-clamped': maps(given('i16', [7, -7, 0], [0, 0, 0]), 'u8c', (a, b) => a / b),
      guarded: maps(edges('i32'), 'i32', (a, b) => (b === 0 ? -1 : a % b)),
    },
  },
  {
    id: 'OP-04',
    statement: 'Bit operators act on all 32 bits, and shift counts are taken modulo 32.',
    cases: {
      ...integers((first, second) =>
        tabulates(edges(first, second), 'i32', (a, b, put) => {
          put(0, a & b);
          put(1, a | b);
          put(2, a ^ b);
          put(3, ~a);
          put(4, a << b);
          put(5, a >> b);
          put(6, a >>> b);
        }),
      ),
      'constant-counts': tabulates(edges('u32'), 'i32', (a, _, put) => {
        put(0, (a << 1) ^ (a >> 1));
        put(1, (a << 16) | (a >>> 16));
        put(2, (a << 31) ^ (a >> 31) ^ (a >>> 31));
        put(3, (a << 32) + (a >>> 33));
        put(4, (a >> 17) ^ (a << -9));
        put(5, (a & 0xff00ff00) | (a >>> 24));
      }),
    },
  },
  {
    id: 'OP-05',
    statement: 'Comparisons and tests for truth use the values of their operands. NaN is unordered and false.',
    cases: {
      ...integers((first, second) => maps(edges(first, second), 'i32', comparisons)),
      ...reals((operands) => maps(operands, 'i32', comparisons)),
      predicates: maps(specials('f32'), 'i32', (a) => {
        return (
          (Number.isNaN(a) ? 1 : 0) | (Number.isFinite(a) ? 2 : 0) | (Number.isInteger(a) ? 4 : 0) | (a !== a ? 8 : 0)
        );
      }),
    },
  },
  {
    id: 'OP-06',
    statement: '`Math.abs`, `min`, `max`, `sign`, `clz32` and `imul`, `mulHi` and `umulHi` are exact on integers.',
    cases: {
      ...integers((first, second) =>
        tabulates(edges(first, second), 'i32', (a, b, put) => {
          put(0, Math.abs(a));
          put(1, Math.min(a, b));
          put(2, Math.max(a, b));
          put(3, Math.sign(a));
          put(4, Math.clz32(a));
          put(5, Math.imul(a, b));
          put(6, Math.round(a));
        }),
      ),
      'signed-high-word': maps(edges('i32'), 'i32', mulHi, { means: highWord }),
      'unsigned-high-word': maps(edges('u32'), 'u32', umulHi, { means: highWord }),
    },
  },
  {
    id: 'OP-07',
    statement: 'Float `+`, `-` and `*` are correctly rounded, in the width of their operands.',
    cases: reals((operands, type) =>
      tabulates(operands, type, (a, b, put) => {
        put(0, a + b);
        put(1, a - b);
        put(2, a * b);
        put(3, -a);
      }),
    ),
  },
  {
    id: 'OP-08',
    statement: 'Float `/` and `Math.sqrt` are correctly rounded, or within 4 ULP for `f32` on a GPU.',
    cases: reals((operands, type) =>
      tabulates(
        operands,
        type,
        (a, b, put) => {
          put(0, a / b);
          put(1, Math.sqrt(a));
        },
        { gpuError: 2 ** -21 },
      ),
    ),
  },
  {
    id: 'OP-09',
    statement: '`Math.floor`, `ceil`, `trunc`, `round`, `abs`, `sign`, `min` and `max` are exact on floats.',
    cases: reals((operands, type) =>
      tabulates(operands, type, (a, b, put) => {
        put(0, Math.floor(a));
        put(1, Math.ceil(a));
        put(2, Math.trunc(a));
        put(3, Math.round(a));
        put(4, Math.abs(a));
        put(5, Math.sign(a));
        put(6, Math.min(a, b));
        put(7, Math.max(a, b, -1));
      }),
    ),
  },
  {
    id: 'OP-10',
    statement: 'Float `%` is exact, and takes the sign of its dividend.',
    cases: reals((operands, type) => maps(operands, type, (a, b) => a % b)),
  },
  {
    id: 'OP-11',
    statement: 'A float becomes an integer by truncating and wrapping, with 0 for NaN and the infinities.',
    cases: reals((operands) =>
      tabulates(
        operands,
        'i32',
        kernelFunction(() => [
          [i32, u32],
          (a: number, _: number, put: (row: number, value: number) => void) => {
            put(0, a | 0);
            put(1, i32(a));
            put(2, u32(a) >>> 1);
          },
        ]),
      ),
    ),
  },
  {
    id: 'OP-12',
    statement: 'Conversions to a float round to nearest, and bit casts keep every bit.',
    cases: {
      'i32-to-f32': maps(edges('i32'), 'f32', ofFirst(f32), { gpuError: 2 ** -23 }),
      'u32-to-f32': maps(edges('u32'), 'f32', ofFirst(f32), { gpuError: 2 ** -23 }),
      'f64-to-f32': withDoubles(maps(edges('f64'), 'f32', (a) => Math.fround(a))),
      'f32-to-bits': maps(edges('f32'), 'u32', ofFirst(f32ToBits)),
      'f32-from-bits': maps(
        given('u32', [0x3f800000, 0xc0490fdb, 0x00800000, 0x7f7fffff, 0xff800000]),
        'f32',
        ofFirst(f32FromBits),
      ),
      'f64-high-bits': withDoubles(maps(edges('f64'), 'u32', ofFirst(f64HighBits))),
      'f64-low-bits': withDoubles(maps(edges('f64'), 'u32', ofFirst(f64LowBits))),
      'f64-from-bits': withDoubles(maps(edges('u32'), 'f64', f64FromBits)),
    },
  },
  {
    id: 'OP-13',
    statement: 'Compound assignments, `++` and `--` mean what their long forms mean.',
    cases: {
      integers: maps(counting(), 'i32', (a, b) => {
        a += 1000;
        a *= b + 1;
        a -= b--;
        a %= 997;
        a <<= 9;
        a |= ++b;
        a ^= -77;
        a >>= 2;
        a &= ~8;
        a >>>= 1;
        return a-- + --b + (a & 1) + b;
      }),
      floats: maps(counting('f32'), 'f32', (a, b) => {
        a += 0.5;
        a *= b++;
        a /= 4;
        a -= --b;
        a %= 8;
        return a + b;
      }),
    },
  },
  {
    id: 'OP-14',
    statement: 'The rest of `Math` works in kernels, as accurately as `fastMath` on `f32` and `preciseMath` on `f64`.',
    cases: {
      'f32-exponentials': tabulates(ordinary('f32'), 'f32', exponentials, SINGLE),
      'f32-angles': tabulates(ordinary('f32'), 'f32', angles, SINGLE),
      'f32-hyperbolics': tabulates(ordinary('f32'), 'f32', hyperbolics, SINGLE),
      'f64-exp-and-log': withDoubles(maps(ordinary('f64'), 'f64', (a, b) => Math.exp(b) - Math.log(a), DOUBLE)),
      'f64-sin': withDoubles(maps(ordinary('f64'), 'f64', (_, b) => Math.sin(b), DOUBLE)),
    },
  },
];
