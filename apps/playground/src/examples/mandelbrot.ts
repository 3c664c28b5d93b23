// One work-item for each pixel. Change anything, and press Ctrl+Enter.
import { Accelerator, arrayView, type ArrayView, extent, f32, parallelForEach } from 'tessamp';

// The checker and software drivers are slow, so they get less to do.
const size = new Accelerator().isEmulated ? 96 : 512;
const frame = { x: -0.7453, y: 0.1127, width: 0.013, steps: 400 };
const picture: ArrayView<'u32', 2> = arrayView(extent(size, size), 'u32');

/** A smooth cycle of colours, as 0xRRGGBB. */
function colour(t: number): number {
  const wave = (phase: number): number => 128 + 127 * Math.cos(t + phase);
  return (wave(0) << 16) | (wave(0.6) << 8) | wave(1.1);
}

// A kernel lists what it uses from outside, as a C++ lambda does.
parallelForEach(picture.extent, () => [
  [picture, size, frame, colour, f32],
  ([row, col]) => {
    const cx = frame.x + (f32(col) / size - 0.5) * frame.width;
    const cy = frame.y - (f32(row) / size - 0.5) * frame.width;
    let [x, y, n] = [0, 0, 0];
    while (n < frame.steps && x * x + y * y < 256) {
      [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
      n++;
    }
    if (n === frame.steps) return picture.set(row, col, 0);
    const smooth = n - Math.log2(Math.log2(x * x + y * y));
    picture.set(row, col, colour(0.75 * Math.sqrt(smooth)));
  },
]);

// The page draws the default export.
export default picture;
