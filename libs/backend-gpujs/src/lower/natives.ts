// The source of the functions that generated kernels lean on: GLSL where the mode has a better way, and gpu.js's
// JavaScript otherwise.
import type { Dialect } from '../dialect.js';

/** A function for gpu.js's `functions` or `nativeFunctions` setting. */
export interface Routine {
  readonly name: string;
  readonly source: string;
  /** Of its result and all its parameters. It is absent for GLSL, where gpu.js reads the types from the source. */
  readonly type?: 'Number' | 'Integer';
  /** The routines that it calls. */
  readonly needs?: readonly string[];
  /** GLSL that must come before every function. */
  readonly prelude?: string;
}

/** Neither gpu.js nor GLSL can spell these, so in GL modes every kernel takes them as arguments. */
export const SPECIAL_ARGUMENTS: Readonly<Record<string, number>> = { infinity: Infinity, nan: NaN, minusZero: -0 };

const STEPS = [64, 32, 16, 8, 4, 2, 1];

/** Sets `bits` to the exponent field times 2^23, as `field`, and the 23 bits of the fraction, as `fraction`. */
const DECOMPOSE = `
  let size = Math.abs(x);
  let field = 255;
  let fraction = 4194304;
  if (size === INFINITY) { fraction = 0; }
  if (size < INFINITY) {
    field = 127;
    ${STEPS.map((k) => `if (size >= ${2 ** k}) { size = size * ${2 ** -k}; field = field + ${k}; }`).join('\n    ')}
    ${STEPS.map((k) => `if (size < ${2 ** (1 - k)} && field > ${k}) { size = size * ${2 ** k}; field = field - ${k}; }`).join('\n    ')}
    if (size < 1) { field = 0; } else { size = size - 1; }
    fraction = size * 8388608;
  }
  const upper = Math.floor(fraction * ${2 ** -16});`;

const PORTABLE: Readonly<Record<string, string>> = {
  lowHalf: `function lowHalf(x) {${DECOMPOSE}
  return fraction - upper * 65536;
}`,
  highHalf: `function highHalf(x) {${DECOMPOSE}
  if (x < 0 || 1 / x < 0) { field = field + 256; }
  return field * 128 + upper;
}`,
  fromHalves: `function fromHalves(low, high) {
  const top = Math.floor(high * ${2 ** -7});
  const fraction = (high - top * 128) * 65536 + low;
  let field = top;
  if (top >= 256) { field = top - 256; }
  let size = fraction * ${2 ** -23};
  if (field > 0) { size = size + 1; }
  let up = Math.max(field, 1) - 127;
  ${STEPS.map((k) => `if (up >= ${k}) { size = size * ${2 ** k}; up = up - ${k}; }`).join('\n  ')}
  ${STEPS.map((k) => `if (up <= -${k}) { size = size * ${2 ** -k}; up = up + ${k}; }`).join('\n  ')}
  if (field === 255) { size = INFINITY; }
  if (top >= 256) { size = -size; }
  if (field === 255 && fraction > 0) { size = NAN; }
  return size;
}`,
};

const WEBGL2: Readonly<Record<string, string>> = {
  andBits: 'float andBits(float a, float b) { return float(int(a) & int(b)); }',
  lowHalf: 'float lowHalf(float x) { return float(floatBitsToUint(x) & 65535u); }',
  highHalf: 'float highHalf(float x) { return float(floatBitsToUint(x) >> 16); }',
  fromHalves: 'float fromHalves(float low, float high) { return uintBitsToFloat(uint(high) << 16 | uint(low)); }',
};

/** WebGL 1 has no bit operators, and gpu.js's stand-ins loop. This takes four bits a step. */
const WEBGL1_AND = `float andBits(float a, float b) {
  vec4 weights = vec4(1.0, 2.0, 4.0, 8.0);
  vec4 scales = vec4(1.0, 0.5, 0.25, 0.125);
  float result = 0.0;
  ${'result += dot(weights, (floor(a * scales) - 2.0 * floor(a * scales * 0.5)) * (floor(b * scales) - 2.0 * floor(b * scales * 0.5))); weights *= 16.0; scales *= 0.0625;\n  '.repeat(4)}
  return result;
}`;

export function parameterCount({ source }: Routine): number {
  return /\(.*?\)/.exec(source)![0].split(',').length;
}

/** gpu.js may put a function after its caller, which GLSL allows only once it is declared. */
export function glslDeclaration(routine: Routine): string {
  const type = routine.type === 'Integer' ? 'int' : 'float';
  return `${routine.prelude ?? ''}${type} ${routine.name}(${Array(parameterCount(routine)).fill(type).join(', ')});\n`;
}

export function specialNumber(name: string, { isGl }: Dialect): string {
  // A function cannot see the kernel's arguments, but GLSL can.
  if (isGl) return `${name}Value(0)`;
  return name === 'infinity' ? 'Infinity' : name === 'nan' ? '(Infinity - Infinity)' : '(-Math.abs(0))';
}

export function nativeRoutine(name: string, dialect: Dialect): Routine {
  const special = /^(\w+)Value$/.exec(name)?.[1];
  if (special) return { name, source: `float ${name}(float unused) { return user_${special}; }` };
  if (name === 'cellAt') {
    return { name, source: 'function cellAt(low, high) { return high * 65536 + low; }', type: 'Integer' };
  }
  if (dialect.mode === 'webgl2') return { name, source: WEBGL2[name]! };
  if (name === 'andBits') return { name, source: WEBGL1_AND };
  const source = PORTABLE[name]!.replace(/INFINITY|NAN/g, (word) => specialNumber(word.toLowerCase(), dialect));
  return { name, source, type: 'Number', needs: dialect.isGl ? ['infinityValue', 'nanValue'] : [] };
}
