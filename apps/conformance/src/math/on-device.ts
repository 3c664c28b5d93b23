// Calls a math function on a list of inputs in one kernel, and gives back what the host's calls would.
import type { Format, Measurable, Oracle } from '@tessamp/ulp';
import { type AcceleratorView, type ArrayView, arrayView, extent, parallelForEach } from 'tessamp';

type Column = ArrayView<'i32' | 'f32' | 'f64', 1>;
type Call = (f: (...args: number[]) => never, x: number, y: number, z: number) => never;
type Pair = (result: never) => readonly [number, number];
type Fields = Record<
  'sin' | 'cos' | 'value' | 'sign' | 'fraction' | 'exponent' | 'whole' | 'remainder' | 'quotient',
  number
>;

// A kernel has no spread of unknown length and no computed key, so each shape has its own helper.
const CALLS: readonly Call[] = [(f, x) => f(x), (f, x, y) => f(x, y), (f, x, y, z) => f(x, y, z)];
const PAIRS: Readonly<Record<string, Pair>> = {
  number: (result: number) => [result, 0],
  boolean: (result: boolean) => [result ? 1 : 0, 0],
  sincos: (result: Fields) => [result.sin, result.cos],
  lgamma: (result: Fields) => [result.value, result.sign],
  frexp: (result: Fields) => [result.fraction, result.exponent],
  modf: (result: Fields) => [result.fraction, result.whole],
  remquo: (result: Fields) => [result.remainder, result.quotient],
};

/** A function, in the kernel language, that lists the outputs in a result of `f`. A call on `args` shows their shape. */
export function outputsOf({ f, oracle }: { f: Measurable; oracle: Oracle }, args: readonly number[]): Pair {
  return PAIRS[typeof f(...(args as never[]))] ?? PAIRS[oracle.name] ?? PAIRS['number']!;
}

export async function callOnDevice(
  on: AcceleratorView,
  { f, oracle, format }: { f: Measurable; oracle: Oracle; format: Format },
  inputs: readonly (readonly number[])[],
): Promise<unknown[]> {
  const { parameters, outputs } = oracle;
  const shape = typeof f(...(inputs[0] as never[]));
  const [call, pairOf] = [CALLS[parameters.length - 1]!, outputsOf({ f, oracle }, inputs[0]!)];
  const domain = extent(inputs.length);
  const column = (isInteger: boolean | undefined, values: readonly number[]): Column =>
    arrayView(domain, new (isInteger ? Int32Array : format === 'f32' ? Float32Array : Float64Array)(values));
  const argument = (k: number): Column =>
    column(
      parameters[k]?.integer,
      inputs.map((args) => args[k] ?? 0),
    );
  const output = (k: number): Column =>
    column(
      outputs[k]?.discrete,
      inputs.map(() => 0),
    );
  const [x, y, z, first, second] = [argument(0), argument(1), argument(2), output(0), output(1)];
  const measured = f as Parameters<Call>[0];
  try {
    parallelForEach(on, domain, () => [
      [call, measured, pairOf, x, y, z, first, second],
      (i) => {
        const pair = pairOf(call(measured, x.get(i), y.get(i), z.get(i)));
        first.set(i, pair[0]);
        second.set(i, pair[1]);
      },
    ]);
    const columns = [await first.toArrayAsync(), await second.toArrayAsync()];
    return inputs.map((_, row) => {
      if (shape === 'object') return Object.fromEntries(outputs.map(({ name }, k) => [name, columns[k]![row]]));
      return shape === 'boolean' ? columns[0]![row] === 1 : columns[0]![row];
    });
  } finally {
    for (const view of [x, y, z, first, second]) view.dispose();
  }
}
