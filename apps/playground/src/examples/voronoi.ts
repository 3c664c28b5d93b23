// Each pixel looks for its two nearest seeds. The 64 work-items of a tile
// fetch 64 seeds together, into memory that they share.
import { Accelerator, arrayView, type ArrayView, extent, f32, parallelForEach } from 'tessamp';

const size = new Accelerator().isEmulated ? 64 : 512;
const count = 256;
const picture: ArrayView<'f32', 2> = arrayView(extent(size, size), 'f32');

// The seeds lie as a sunflower's do.
const seeds = arrayView(extent(count, 2), new Float32Array(2 * count));
for (let k = 0; k < count; k++) {
  const radius = 0.72 * ((k + 0.5) / count) ** 0.75;
  seeds.set(k, 0, 0.5 + radius * Math.cos(k * 2.39996));
  seeds.set(k, 1, 0.5 + radius * Math.sin(k * 2.39996));
}

parallelForEach(picture.extent.tile(8, 8), () => [
  [picture, seeds, size, count, f32],
  (t) => {
    const shared = t.tileStatic('f32', 64, 2);
    const mine = t.local[0] * 8 + t.local[1];
    const [y, x] = [f32(t.global[0]) / size, f32(t.global[1]) / size];
    let [nearest, second] = [9, 9];
    for (let start = 0; start < count; start += 64) {
      shared.set(mine, 0, seeds.get(start + mine, 0));
      shared.set(mine, 1, seeds.get(start + mine, 1));
      t.barrier.wait(); // All have written, so all may read.
      for (let k = 0; k < 64; k++) {
        const [dx, dy] = [shared.get(k, 0) - x, shared.get(k, 1) - y];
        const squared = dx * dx + dy * dy;
        second = Math.min(second, Math.max(nearest, squared));
        nearest = Math.min(nearest, squared);
      }
      t.barrier.wait(); // All have read, so all may write.
    }
    picture.set(t.global, 1 - Math.sqrt(nearest / second));
  },
]);

// Floats are drawn from dark for the least to light for the greatest.
export default picture;
