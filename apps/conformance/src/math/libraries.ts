// The functions that can be measured by name: tessamp's two libraries and the engine's `Math`.
import { FAST_BOUNDS } from '@tessamp/math-fast/internal';
import { type Format, type Measurable, type Oracle, type OracleName, oracles, type Range } from '@tessamp/ulp';
import { fastMath, preciseMath } from 'tessamp';

/** One function in one format, and what it promises. */
export interface Subject {
  /** `precise`, `fast`, `Math`, or a user's `module#export`. */
  readonly source: string;
  /** The C name, without `f`. */
  readonly name: string;
  readonly format: Format;
  readonly oracle: Oracle;
  readonly f: Measurable;
  /** The largest error that passes. Without one, the function is only measured. */
  readonly maxUlp?: number | undefined;
  readonly range?: Range | undefined;
}

export const FORMATS: readonly Format[] = ['f32', 'f64'];

export function oracleNamed(name: string): Oracle | undefined {
  return Object.hasOwn(oracles, name) ? oracles[name as OracleName] : undefined;
}

/** Reads a C name: `sinf` is `sin` in binary32. */
export function parseName(name: string): { oracle: Oracle; format?: Format } | undefined {
  const [own, base] = [oracleNamed(name), name.endsWith('f') ? oracleNamed(name.slice(0, -1)) : undefined];
  return own ? { oracle: own } : base && { oracle: base, format: 'f32' };
}

function precise(): Subject[] {
  const functions: Readonly<Record<string, Measurable>> = preciseMath;
  return Object.values(oracles).flatMap((oracle) =>
    FORMATS.flatMap((format) => {
      const { name } = oracle;
      const f = functions[format === 'f32' ? `${name}f` : name];
      return f ? [{ source: 'precise', name, format, oracle, f, maxUlp: 0.5 }] : [];
    }),
  );
}

function fast(): Subject[] {
  const functions: Readonly<Record<string, Measurable>> = fastMath;
  return Object.entries(FAST_BOUNDS).map(([name, { maxUlp, range, oracle = name }]) => {
    return { source: 'fast', name, format: 'f32', oracle: oracleNamed(oracle)!, f: functions[name]!, maxUlp, range };
  });
}

/** Each call is written out, so that a kernel can make it too. `Math.round` is no C function, and is left out. */
const ENGINE: Readonly<Partial<Record<OracleName, (x: number, y: number) => number>>> = {
  acos: (x) => Math.acos(x),
  acosh: (x) => Math.acosh(x),
  asin: (x) => Math.asin(x),
  asinh: (x) => Math.asinh(x),
  atan: (x) => Math.atan(x),
  atan2: (y, x) => Math.atan2(y, x),
  atanh: (x) => Math.atanh(x),
  cbrt: (x) => Math.cbrt(x),
  ceil: (x) => Math.ceil(x),
  cos: (x) => Math.cos(x),
  cosh: (x) => Math.cosh(x),
  exp: (x) => Math.exp(x),
  expm1: (x) => Math.expm1(x),
  fabs: (x) => Math.abs(x),
  floor: (x) => Math.floor(x),
  fmod: (x, y) => x % y,
  hypot: (x, y) => Math.hypot(x, y),
  log: (x) => Math.log(x),
  log10: (x) => Math.log10(x),
  log1p: (x) => Math.log1p(x),
  log2: (x) => Math.log2(x),
  pow: (x, y) => Math.pow(x, y),
  sin: (x) => Math.sin(x),
  sinh: (x) => Math.sinh(x),
  sqrt: (x) => Math.sqrt(x),
  tan: (x) => Math.tan(x),
  tanh: (x) => Math.tanh(x),
  trunc: (x) => Math.trunc(x),
};

function engine(): Subject[] {
  return Object.entries(ENGINE).flatMap(([name, f]) =>
    FORMATS.map((format) => ({ source: 'Math', name, format, oracle: oracleNamed(name)!, f })),
  );
}

export const LIBRARIES: Readonly<Record<'precise' | 'fast' | 'Math', () => Subject[]>> = {
  precise,
  fast,
  Math: engine,
};

export function isLibrary(name: string): name is keyof typeof LIBRARIES {
  return Object.hasOwn(LIBRARIES, name);
}
