// Cases that are a table of expressions and their values. Each is evaluated on the host and in a kernel.
import * as tessamp from 'tessamp';
import { arrayView, extent, parallelForEach } from 'tessamp';
import { CaseFailure, fails, show } from '../suite/expect.js';
import type { Check, Context } from '../suite/requirement.js';
import { kernelOf, verbatim } from './kernels.js';

type Value = number | boolean | readonly number[];
type Scope = Readonly<Record<string, unknown>>;
/** By their text, which may use any of tessamp's exports and of the scope's names. */
export type Expressions = Readonly<Record<string, Value>>;

const LITERAL = /(?<![\w.'[])-?(\d[\d.]*(e-?\d+)?|Infinity|NaN)(?![\w'])/g;
/** A GPU's division and square root are off by a few units in the last place. */
const GPU_ERROR = 2 ** -21;

/** The part of a scope, and of tessamp, that a text names. */
function named(text: string, scope: Scope): Scope {
  const names = new Set(text.match(/(?<!\w|[^.]\.)[a-z]\w*/gi));
  return Object.fromEntries(Object.entries({ ...tessamp, ...scope }).filter(([name]) => names.has(name)));
}

function expectValue(
  where: string,
  text: string,
  got: readonly number[],
  wanted: readonly number[],
  error: number,
): void {
  const agrees = (x: number, k: number): boolean =>
    Object.is(x, got[k]) || x === got[k] || (Number.isFinite(x) && Math.abs(x - got[k]!) <= error * Math.abs(x));
  if (got.length !== wanted.length || !wanted.every(agrees))
    throw new CaseFailure(`\`${text}\` ${where}: expected ${show(wanted)}, got ${show(got)}.`);
}

const listOf = (value: Value): number[] => (typeof value === 'object' ? [...value] : [+value]);

/** In the kernel, every literal is loaded from a view, so that nothing is worked out while compiling. */
export async function evaluate(
  { on, exactFloats }: Context,
  expressions: Expressions,
  scope: Scope = {},
  type: 'f32' | 'f64' = 'f32',
): Promise<void> {
  const rows = Object.entries(expressions);
  const stored = (values: readonly number[]): number[] => (type === 'f32' ? values.map(Math.fround) : [...values]);
  // The host goes first, since a launch takes a texture to an accelerator that may not be able to block.
  for (const [text, value] of rows)
    expectValue('on the host', text, stored(listOf(verbatim(text, named(text, scope)))), stored(listOf(value)), 0);
  const literals: number[] = [];
  const load = (literal: string): string => {
    const value = Number(literal);
    const view = (value | 0) === value ? 'ints' : value >>> 0 === value ? 'uints' : 'floats';
    return `${view}.get(${literals.push(value) - 1})`;
  };
  let count = 0;
  const steps = rows.map(([text, value]) => {
    const items = typeof value === 'object' ? value.map((_, k) => `value[${k}]`) : ['+value'];
    const stores = items.map((item) => `reals.set(${count}, ${item}); wholes.set(${count++}, ${item});`);
    return `{ const value = ${text.replace(LITERAL, load)}; ${stores.join(' ')} }`;
  });
  const [reals, wholes] = [arrayView(extent(count), type), arrayView(extent(count), 'i32')];
  const [ints, uints, floats] = [Int32Array, Uint32Array, Float32Array].map((Type) => arrayView(new Type(literals)));
  const kernel = `() => { ${steps.join('\n')} }`;
  parallelForEach(on, extent(1), kernelOf(kernel, named(kernel, { ...scope, reals, wholes, ints, uints, floats })));
  const [gotReals, gotWholes] = [[...(await reals.toArrayAsync())], [...(await wholes.toArrayAsync())]];
  for (const [text, value] of rows) {
    const wanted = listOf(value);
    const error = exactFloats || type === 'f64' ? 0 : GPU_ERROR;
    expectValue('in a kernel', text, gotReals.splice(0, wanted.length), stored(wanted), error);
    // Binary32 cannot hold every 32-bit integer.
    const words = gotWholes.splice(0, wanted.length);
    if (wanted.every(Number.isInteger) && wanted.some((x) => Math.abs(x) > 2 ** 24))
      expectValue(
        'in a kernel',
        text,
        words,
        wanted.map((x) => x | 0),
        0,
      );
  }
}

export function gives(expressions: Expressions, scope?: () => Scope, type?: 'f32' | 'f64'): Check {
  return (context) => evaluate(context, expressions, scope?.(), type);
}

/** Each expression is an error whose message matches, on the host and in a kernel. */
export function rejects(expressions: Readonly<Record<string, RegExp>>, makeScope?: () => Scope): Check {
  return async ({ on }) => {
    const scope = makeScope?.() ?? {};
    for (const [text, message] of Object.entries(expressions)) {
      const names = named(text, scope);
      await fails(() => verbatim(text, names), tessamp.AmpError, message);
      await fails(
        () => parallelForEach(on, extent(1), kernelOf(`() => { ${text}; }`, names)),
        tessamp.CompileError,
        message,
      );
    }
  };
}
