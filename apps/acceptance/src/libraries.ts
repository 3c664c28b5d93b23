// The math libraries are compiled from their own source, so a bundler rewrites them as it does a user's helpers.
import { type AcceleratorView, arrayView, fastMath, parallelForEach, preciseMath } from 'tessamp';

type Result = number | boolean | Record<string, number | undefined>;
type MathFunction = (x: number, y: number, z: number) => Result;

const FUNCTIONS = Object.entries({ fastMath, preciseMath }).flatMap(([library, functions]) =>
  Object.entries(functions).map(([name, f]) => [`${library}.${name}`, f as MathFunction] as const),
);
const ARGUMENTS = [0.375, -2.75, 17.5];

function flatten(result: Result): number {
  if (typeof result !== 'object') return +result;
  return (result['fraction'] ?? result['remainder'] ?? result['sin'] ?? result['value'])!;
}

/** Every function's results, as text. */
export function mathOnHost(): Record<string, string> {
  return Object.fromEntries(FUNCTIONS.map(([name, f]) => [name, ARGUMENTS.map((x) => flatten(f(x, 3, 1))).join()]));
}

/** The same, from a kernel for each function. */
export function mathInKernels(on: AcceleratorView): Record<string, string> {
  const results = new Map<MathFunction, string>();
  for (const f of new Set(FUNCTIONS.map(([, f]) => f))) {
    const data = arrayView(Float64Array.from(ARGUMENTS));
    parallelForEach(on, data.extent, () => [[data, f, flatten], (i) => data.set(i, flatten(f(data.get(i), 3, 1)))]);
    results.set(f, data.toArray().join());
  }
  return Object.fromEntries(FUNCTIONS.map(([name, f]) => [name, results.get(f)!]));
}
