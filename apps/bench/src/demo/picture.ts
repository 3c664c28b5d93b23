// The demo's picture, and its Gaussian blur as a kernel and as plain JavaScript.
import { type AcceleratorView, type ArrayView, extent, parallelForEach } from 'tessamp';

/** A red, a green and a blue plane, so that neighbouring work-items read neighbouring bytes. */
export type Image = ArrayView<'u8c', 3>;

/** Draws a Julia set, whose fine detail shows a blur well. */
export function launchJulia(on: AcceleratorView, image: Image): void {
  const [, height, width] = image.extent;
  parallelForEach(on, extent(height, width), () => [
    [image, height, width],
    ([row, col]) => {
      let x = ((col - width / 2) * 3.2) / width;
      let y = ((row - height / 2) * 3.2) / width;
      let steps = 0;
      for (; steps < 300 && x * x + y * y < 4; steps++) {
        const nextX = x * x - y * y - 0.8;
        y = 2 * x * y + 0.156;
        x = nextX;
      }
      image.set(0, row, col, steps * 2.2);
      image.set(1, row, col, 12 + steps * 1.1);
      image.set(2, row, col, 160 - 3 * Math.abs((steps % 80) - 40));
    },
  ]);
}

/** The weights of a square of `2 * radius + 1` pixels a side. They add up to 1. */
export function gaussianWeights(radius: number): Float32Array {
  const side = 2 * radius + 1;
  const bell = Array.from({ length: side }, (_, k) => Math.exp(-2 * ((k - radius) / radius) ** 2));
  const total = bell.reduce((sum, weight) => sum + weight) ** 2;
  return Float32Array.from(bell.flatMap((down) => bell.map((across) => (down * across) / total)));
}

export function launchBlur(on: AcceleratorView, out: Image, image: Image, weights: ArrayView<'f32', 2>): void {
  const [, height, width] = image.extent;
  const radius = (weights.extent[0] - 1) / 2;
  parallelForEach(on, out.extent, () => [
    [out, image, weights, height, width, radius],
    ([channel, row, col]) => {
      let sum = 0;
      for (let down = -radius; down <= radius; down++) {
        const y = Math.min(Math.max(row + down, 0), height - 1);
        for (let across = -radius; across <= radius; across++) {
          const x = Math.min(Math.max(col + across, 0), width - 1);
          sum += weights.get(down + radius, across + radius) * image.get(channel, y, x);
        }
      }
      out.set(channel, row, col, sum);
    },
  ]);
}

export function blurLoop(out: Uint8ClampedArray, image: Uint8ClampedArray, width: number, weights: Float32Array): void {
  const height = image.length / (3 * width);
  const radius = (Math.sqrt(weights.length) - 1) >> 1;
  for (let channel = 0; channel < 3; channel++) {
    for (let row = 0; row < height; row++) {
      for (let col = 0; col < width; col++) {
        let sum = 0;
        let tap = 0;
        for (let down = -radius; down <= radius; down++) {
          const start = (channel * height + Math.min(Math.max(row + down, 0), height - 1)) * width;
          for (let across = -radius; across <= radius; across++) {
            sum += weights[tap++]! * image[start + Math.min(Math.max(col + across, 0), width - 1)]!;
          }
        }
        out[(channel * height + row) * width + col] = sum;
      }
    }
  }
}
