// Measures a home-made erf as a kernel computes it, in float32: npx tsx examples/erf.ts
import { assertUlp, measure, oracles } from '@tessamp/ulp';
import { arrayView, kernelFunction, parallelForEach } from 'tessamp';

/** Formula 7.1.26 of Abramowitz and Stegun. Its error of 1.5e-7 is absolute, which is no good near zero. */
function textbook(x: number): number {
  const t = 1 / (1 + 0.3275911 * Math.abs(x));
  const tail = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return Math.sign(x) * (1 - tail * Math.exp(-x * x));
}

/** Below 1, the Taylor series takes over. */
const mended = kernelFunction(() => [
  [textbook],
  (x: number) => {
    if (!(Math.abs(x) < 1)) return textbook(x);
    let sum = 0;
    for (let n = 11; n >= 0; n--) sum = 1 / (2 * n + 1) - (sum * x * x) / (n + 1);
    return x * (sum * (2 / Math.sqrt(Math.PI)));
  },
]);

/** Called on the host, `f` would compute in float64. */
function inKernel(f: (x: number) => number): (x: number) => number {
  const cell = arrayView(new Float32Array(1));
  return (x) => {
    cell.set(0, x);
    parallelForEach(cell.extent, () => [[cell, f], (i) => cell.set(i, f(cell.get(i)))]);
    return cell.get(0);
  };
}

const options = { format: 'f32', samples: 500, seed: 1 } as const;
for (const [name, f] of Object.entries({ textbook, mended })) {
  const { maxUlp, worst } = measure(inKernel(f), oracles.erf, options);
  console.log(`${name}: up to ${maxUlp.toFixed(1)} ULP, at x = ${worst[0]!.args[0]!.toPrecision(6)}`);
}

// This is the line for a test suite. It throws, with the worst inputs, if the bound or a special value is missed.
assertUlp(inKernel(mended), oracles.erf, { ...options, maxUlp: 6 });
console.log('The mended erf is within 6 ULP, and right at ±0, ±Infinity and NaN.');
