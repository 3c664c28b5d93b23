// The MATH requirements. They try a few functions of each kind, since a slow driver compiles each for seconds;
// the `math` command measures them all.
import { fastMath, preciseMath, UnsupportedFeatureError } from 'tessamp';
import { withDoubles } from '../cases/kernels.js';
import { check, fails, same } from '../suite/expect.js';
import type { Requirement } from '../suite/requirement.js';
import { accurate, gives, likeTheHost, subjectsOf } from './checks.js';
import { LIBRARIES } from './libraries.js';
import { callOnDevice } from './on-device.js';

const FAST_NAMES = `acos asin atan atan2 ceil cos cosh exp exp2 fabs floor fmax fmin fmod frac frexp isfinite isinf isnan
  ldexp log log10 log2 modf pow round rsqrt signbit sin sincos sinh sqrt tan tanh trunc`;
const PRECISE_NAMES = `${FAST_NAMES} acosh asinh atanh cbrt copysign cospi erf erfc erfcinv erfinv exp10 expm1 fdim fma
  fpclassify hypot ilogb isnormal lgamma log1p logb nan nearbyint nextafter phi probit rcbrt remainder remquo scalb
  scalbn sinpi tanpi tgamma`;
const HALVES = [[0.5], [1.5], [2.5], [-2.5], [-3.5], [2.4], [8388607.5]];

function withAliases(names: string): string[] {
  const hasAlias = (name: string): boolean => !/^(is|fpclassify)/.test(name);
  return names.split(/\s+/).flatMap((name) => (hasAlias(name) ? [name, `${name}f`] : name));
}

export const mathRequirements: readonly Requirement[] = [
  {
    id: 'MATH-01',
    statement: 'The fast library has 34 binary32 functions, which need no double precision.',
    deviation: 'There is a 35th, `frac`. Each has a stated error bound, and they also serve `Math` on binary32.',
    cases: {
      names: () => same(Object.keys(fastMath).sort(), withAliases(FAST_NAMES).sort(), 'The names in fastMath'),
      trigonometric: accurate('fast', 'sin cos tan sincos'),
      'inverse-trigonometric': accurate('fast', 'asin acos atan atan2'),
      exponential: accurate('fast', 'exp exp2 sinh cosh tanh'),
      'logarithms-and-powers': accurate('fast', 'log log2 log10 pow sqrt rsqrt'),
      exact: accurate('fast', 'fabs ceil floor trunc frac modf fmod frexp ldexp'),
      'behind-math': accurate('Math', 'sinf tanf expm1f log1pf asinhf cbrtf hypotf powf fmodf'),
    },
  },
  {
    id: 'MATH-02',
    statement:
      'The precise library has 68 functions in both formats. It has every fast name, and is at least as accurate.',
    deviation: 'It also has `frac`. `sin` is binary64 and `sinf` binary32, since TypeScript has one number type.',
    cases: {
      names: () => same(Object.keys(preciseMath).sort(), withAliases(PRECISE_NAMES).sort(), 'The names in preciseMath'),
      'two-results': withDoubles(accurate('precise', 'frexp modff remquo')),
      'behind-math': withDoubles(accurate('Math', 'exp atan')),
    },
  },
  {
    id: 'MATH-03',
    statement: 'Every precise function needs double precision, even in binary32.',
    cases: {
      'runs-or-is-refused': async ({ on, capabilities }) => {
        for (const subject of subjectsOf('precise', 'fabsf sqrtf sqrt')) {
          const run = (): Promise<unknown[]> => callOnDevice(on, subject, [[1]]);
          if (capabilities.supportsDoublePrecision) same(await run(), [1]);
          else await fails(run, UnsupportedFeatureError);
        }
      },
    },
  },
  {
    id: 'MATH-04',
    statement: 'Each function has a binary32 alias that ends in `f`, except those that test or give a class.',
    cases: {
      'fast-aliases-are-the-function': () => {
        for (const { name, f } of LIBRARIES.fast()) {
          same((fastMath as Record<string, unknown>)[`${name}f`], name.startsWith('is') ? undefined : f, `${name}f`);
        }
      },
      'precise-aliases-are-binary32': () => {
        same([preciseMath.sqrt(2), preciseMath.sqrtf(2)], [Math.SQRT2, Math.fround(Math.SQRT2)]);
        same([preciseMath.nan(0), preciseMath.nanf(0)], [NaN, NaN]);
      },
    },
  },
  {
    id: 'MATH-05',
    statement: "The precise library follows C99, special values included, within C++ AMP's error bounds.",
    deviation: 'The bounds are tighter: every result is correctly rounded.',
    cases: {
      binary64: withDoubles(accurate('precise', 'log cos erf')),
      binary32: withDoubles(accurate('precise', 'expf cbrtf')),
      'rounds-once': withDoubles(
        gives(
          'precise',
          'powf',
          [
            [2.2, 3.5],
            [4097, 2],
          ],
          [15.793537139892578, 16785408],
        ),
      ),
    },
  },
  {
    id: 'MATH-06',
    statement: 'The classification functions and `signbit` return an integer that is zero or not.',
    deviation: 'They return booleans. `fpclassify` returns one of the `FP_` constants.',
    cases: {
      isfinite: gives('fast', 'isfinite', [[1], [Infinity], [NaN], [-3e38]], [true, false, false, true]),
      isinf: gives('fast', 'isinf', [[1], [-Infinity], [NaN], [3e38]], [false, true, false, false]),
      isnan: gives('fast', 'isnan', [[1], [Infinity], [NaN]], [false, false, true]),
      binary64: withDoubles(accurate('precise', 'fpclassify isnormal')),
    },
  },
  {
    id: 'MATH-07',
    statement: 'The precise `round` takes halves away from zero, and `nearbyint` takes them to even.',
    cases: {
      round: withDoubles(gives('precise', 'round roundf', HALVES, [1, 2, 3, -3, -4, 2, 8388608])),
      nearbyint: withDoubles(gives('precise', 'nearbyint nearbyintf', HALVES, [0, 2, 2, -2, -4, 2, 8388608])),
    },
  },
  {
    id: 'MATH-08',
    statement:
      "The fast functions behave as HLSL's: `round` takes halves to even, and `pow` of a negative base is NaN.",
    deviation: "`pow` has C's results, so `pow(-2, 3)` is -8 and `pow(0, 0)` is 1. Only a GPU may flush subnormals.",
    cases: {
      round: gives('fast', 'round', HALVES, [0, 2, 2, -2, -4, 2, 8388608]),
      pow: gives(
        'fast',
        'pow',
        [
          [-2, 3],
          [-2, 2],
          [0, 0],
        ],
        [-8, 4, 1],
      ),
    },
  },
  {
    id: 'MATH-09',
    statement: '`fmin` and `fmax` give the other operand when just one is NaN. `fma` rounds only once.',
    cases: {
      fast: gives(
        'fast',
        'fmin fmax',
        [
          [NaN, 2],
          [-3, NaN],
          [NaN, NaN],
        ],
        [2, -3, NaN],
      ),
      precise: withDoubles(
        gives(
          'precise',
          'fmin fmaxf',
          [
            [NaN, 2],
            [-3, NaN],
            [NaN, NaN],
          ],
          [2, -3, NaN],
        ),
      ),
      fma: withDoubles(gives('precise', 'fma', [[1 + 2 ** -30, 1 - 2 ** -30, -1]], [-(2 ** -60)])),
      fmaf: withDoubles(gives('precise', 'fmaf', [[4097, 4097, 2 ** -40]], [16785410])),
    },
  },
  {
    id: 'MATH-10',
    statement: '`signbit` holds exactly when the sign bit is set, as it is in -0.',
    cases: {
      fast: gives('fast', 'signbit', [[-0], [0], [-1], [1], [-Infinity]], [true, false, true, false, true]),
      precise: withDoubles(gives('precise', 'signbit signbitf', [[-0], [0], [-1], [1]], [true, false, true, false])),
    },
  },
  {
    id: 'MATH-11',
    statement: 'The functions are for kernels. Some names also work on the host, where their results may differ.',
    deviation: "Every function works on the host and gives a kernel's bits, except for the fast ones on a GPU.",
    cases: {
      'all-on-the-host': () => {
        for (const { f, name } of [...LIBRARIES.fast(), ...LIBRARIES.precise()]) {
          check(f(...([0.5, 2, 3] as never[])) !== undefined, `${name} has a result on the host`);
        }
      },
      fast: likeTheHost('fast', 'exp log sincos pow'),
      precise: withDoubles(likeTheHost('precise', 'log cos erf expf')),
    },
  },
];
