// Thousands of points jump about a Clifford attractor, and count their visits
// to each pixel. Many land on one pixel at once, so the count is atomic.
import { Accelerator, arrayView, type ArrayView, atomicFetchInc, extent, f32, parallelForEach } from 'tessamp';

const [size, points] = new Accelerator().isEmulated ? [96, 512] : [512, 16384];
const shape = { a: -1.4, b: 1.6, c: 1, d: 0.7 };
const visits = arrayView(extent(size, size), new Int32Array(size * size));
const picture: ArrayView<'f32', 2> = arrayView(visits.extent, 'f32');

parallelForEach(extent(points), () => [
  [visits, size, points, shape, atomicFetchInc, f32],
  ([i]) => {
    const { a, b, c, d } = shape;
    let [x, y] = [f32(i) / points, 0.5];
    for (let step = 0; step < 120; step++) {
      [x, y] = [Math.sin(a * y) + c * Math.cos(a * x), Math.sin(b * x) + d * Math.cos(b * y)];
      const row = Math.floor((0.5 - y / 4.2) * size);
      const col = Math.floor((0.45 + x / 4.2) * size);
      // Try `visits.set(row, col, visits.get(row, col) + 1)`, and check for races.
      if (step >= 20 && col >= 0 && col < size) atomicFetchInc(visits.ref(row, col));
    }
  },
]);

parallelForEach(picture.extent, () => [
  [picture, visits],
  (i) => picture.set(i, Math.log(1 + Math.min(visits.get(i), 200))),
]);

const total = (await visits.toArrayAsync()).reduce((sum, count) => sum + count);
console.log(`Counted ${total} of ${points * 100} visits.`);

export default picture;
