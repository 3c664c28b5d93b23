// A hot plate cools for 1,000 steps, and its data never leaves the accelerator: npx tsx examples/heat.ts
import { Accelerator, arrayView, extent, parallelForEach } from 'tessamp';

const [SIDE, STEPS, RATE] = [129, 1000, 0.2];
const wave = (k: number): number => Math.sin((Math.PI * k) / (SIDE - 1));

// The rim stays at 0 degrees, and the centre starts at 100.
const start = Float32Array.from({ length: SIDE * SIDE }, (_, k) => 100 * wave(Math.floor(k / SIDE)) * wave(k % SIDE));
let now = arrayView(extent(SIDE, SIDE), start);
let next = arrayView(extent(SIDE, SIDE), new Float32Array(SIDE * SIDE));

for (let step = 0; step < STEPS; step++) {
  parallelForEach(extent(SIDE - 2, SIDE - 2), () => [
    [now, next, RATE],
    ([row, column]) => {
      const [y, x] = [row + 1, column + 1];
      const around = now.get(y - 1, x) + now.get(y + 1, x) + now.get(y, x - 1) + now.get(y, x + 1);
      next.set(y, x, now.get(y, x) + RATE * (around - 4 * now.get(y, x)));
    },
  ]);
  [now, next] = [next, now];
}

await now.synchronizeAsync();
const middle = (SIDE - 1) / 2;
const theory = 100 * Math.exp(-2 * RATE * STEPS * (Math.PI / (SIDE - 1)) ** 2);
console.log(
  `The centre is at ${now.get(middle, middle).toFixed(3)} degrees. The heat equation says ${theory.toFixed(3)}.`,
);

const { launches, compilations, uploads, downloads } = new Accelerator().statistics;
console.log({ launches, compilations, uploads, downloads });
