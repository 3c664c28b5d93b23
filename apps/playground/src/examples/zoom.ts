// The Mandelbrot set, magnified ten thousand million times. WebGPU has no
// doubles, so there tessamp does them in integers, and gives the CPU's bits.
// Set `real` to `f32` (import it too), and no two pixels can be told apart.
import { Accelerator, arrayView, type ArrayView, extent, f64, parallelForEach } from 'tessamp';

const real = f64;
const size = new Accelerator().isEmulated ? 96 : 512;
const frame = { x: -0.10109636384562, y: 0.95628651080914, width: 3e-10 };
const picture: ArrayView<'f32', 2> = arrayView(extent(size, size), 'f32');

parallelForEach(picture.extent, () => [
  [picture, size, frame, real],
  ([row, col]) => {
    const cx = frame.x + (real(col) / size - 0.5) * frame.width;
    const cy = frame.y - (real(row) / size - 0.5) * frame.width;
    let [x, y, n] = [cx, cy, 0];
    while (n < 115 && x * x + y * y < 4) {
      [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
      n++;
    }
    picture.set(row, col, n);
  },
]);

export default picture;
