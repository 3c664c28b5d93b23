// This should transpose a picture of smooth rings, but it has a bug that
// shows differently on each device. Press "Check for races", then mend it.
import { Accelerator, arrayView, type ArrayView, extent, parallelForEach } from 'tessamp';

const size = new Accelerator().isEmulated ? 96 : 256;
const rings = arrayView(extent(size, size), 'f32');
const picture: ArrayView<'f32', 2> = arrayView(extent(size, size), 'f32');

parallelForEach(rings.extent, () => [
  [rings, size],
  ([row, col]) => {
    const distance = Math.hypot(row / size - 0.5, col / size - 0.25);
    rings.set(row, col, Math.cos(30 * distance));
  },
]);

parallelForEach(picture.extent.tile(16, 16), () => [
  [rings, picture],
  (t) => {
    const [row, col] = t.local;
    const [top, left] = t.tileOrigin;
    const block = t.tileStatic('f32', 16, 16);
    block.set(row, col, rings.get(left + row, top + col));
    picture.set(t.global, block.get(col, row));
  },
]);

export default picture;
