// Two chemicals spread and react, by the Gray-Scott model. The data stays on
// the accelerator through all the launches, and only the picture comes back.
import { Accelerator, arrayView, type ArrayView, extent, parallelForEach } from 'tessamp';

const [size, steps] = new Accelerator().isEmulated ? [32, 200] : [192, 2000];
const rates = { feed: 0.037, kill: 0.06 };

type Field = ArrayView<'f32', 2>;
const field = (value: number): Field => arrayView(extent(size, size), new Float32Array(size * size).fill(value));
let [u, v, nextU, nextV] = [field(1), field(0), field(1), field(0)];

// Drops of the second chemical start the reaction.
for (let drop = 1; drop <= size / 8; drop++) {
  const place = (step: number): number => Math.floor(((drop * step) % 1) * (size - 5));
  const patch = v.section([place(0.755), place(0.57)], [5, 5]);
  for (const i of patch.extent.indices()) patch.set(i, 0.5);
}

function laplacian(f: Field, row: number, col: number): number {
  const inside = (k: number): number => Math.min(Math.max(k, 0), f.extent[0] - 1);
  const vertical = f.get(inside(row - 1), col) + f.get(inside(row + 1), col);
  const horizontal = f.get(row, inside(col - 1)) + f.get(row, inside(col + 1));
  return vertical + horizontal - 4 * f.get(row, col);
}

for (let step = 0; step < steps; step++) {
  parallelForEach(u.extent, () => [
    [u, v, nextU, nextV, rates, laplacian],
    ([row, col]) => {
      const [a, b] = [u.get(row, col), v.get(row, col)];
      const reacted = a * b * b;
      const da = 0.2 * laplacian(u, row, col) - reacted + rates.feed * (1 - a);
      const db = 0.1 * laplacian(v, row, col) + reacted - (rates.feed + rates.kill) * b;
      nextU.set(row, col, a + da);
      nextV.set(row, col, b + db);
    },
  ]);
  [u, v, nextU, nextV] = [nextU, nextV, u, v];
}

const picture: Field = v;
export default picture;
