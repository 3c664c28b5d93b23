// A cloud of stars falls in on itself: npx tsx examples/nbody.ts
import { philox, uniformFloat } from '@tessamp/algorithms';
import { arrayView, extent, parallelForEach } from 'tessamp';

const [STARS, TILE, STEPS] = [2048, 256, 100];
const [DT, MASS, SOFTENING] = [0.005, 1 / STARS, 0.01];

const start = Float32Array.from({ length: 3 * STARS }, (_, k) => 2 * uniformFloat(philox([k, 0, 0, 0], [1, 0])[0]) - 1);
const positions = arrayView(extent(STARS, 3), start);
const velocities = arrayView(extent(STARS, 3), new Float32Array(3 * STARS));

function drift(dt: number): void {
  parallelForEach(positions.extent, () => [
    [positions, velocities, dt],
    (i) => positions.set(i, positions.get(i) + dt * velocities.get(i)),
  ]);
}

function kick(dt: number): void {
  parallelForEach(extent(STARS).tile(TILE), () => [
    [positions, velocities, dt, STARS, TILE, MASS, SOFTENING],
    (t) => {
      const [[star], [slot]] = [t.global, t.local];
      const [x, y, z] = [positions.get(star, 0), positions.get(star, 1), positions.get(star, 2)];
      const others = t.tileStatic('f32', 3, TILE);
      let [ax, ay, az] = [0, 0, 0];
      for (let first = 0; first < STARS; first += TILE) {
        // Each work-item fetches one star, and then the whole tile uses them all.
        for (let axis = 0; axis < 3; axis++) others.set(axis, slot, positions.get(first + slot, axis));
        t.barrier.wait();
        for (let k = 0; k < TILE; k++) {
          const [dx, dy, dz] = [others.get(0, k) - x, others.get(1, k) - y, others.get(2, k) - z];
          const square = dx * dx + dy * dy + dz * dz + SOFTENING;
          const pull = MASS / (square * Math.sqrt(square));
          [ax, ay, az] = [ax + pull * dx, ay + pull * dy, az + pull * dz];
        }
        t.barrier.wait();
      }
      velocities.set(star, 0, velocities.get(star, 0) + dt * ax);
      velocities.set(star, 1, velocities.get(star, 1) + dt * ay);
      velocities.set(star, 2, velocities.get(star, 2) + dt * az);
    },
  ]);
}

/** Plain JavaScript checks the kernels: the total energy must stay the same. */
async function report(step: number): Promise<void> {
  const [p, v] = [await positions.toArrayAsync(), await velocities.toArrayAsync()];
  const kinetic = v.reduce((sum, speed) => sum + (MASS * speed * speed) / 2, 0);
  let total = kinetic;
  for (let i = 0; i < p.length; i += 3) {
    for (let j = 0; j < i; j += 3) {
      const square = (p[i]! - p[j]!) ** 2 + (p[i + 1]! - p[j + 1]!) ** 2 + (p[i + 2]! - p[j + 2]!) ** 2;
      total -= (MASS * MASS) / Math.sqrt(square + SOFTENING);
    }
  }
  console.log(`step ${step}: kinetic energy ${kinetic.toFixed(6)}, total energy ${total.toFixed(6)}`);
}

await report(0);
for (let step = 1; step <= STEPS; step++) {
  drift(DT / 2);
  kick(DT);
  drift(DT / 2);
  if (step % 50 === 0) await report(step);
}
