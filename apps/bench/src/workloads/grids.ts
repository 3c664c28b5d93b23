// Further workloads over grids, at sizes that are no multiple of a vector: guarded stencils, a transpose, an image.
import { arrayView, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

function heatLoop(next: Float32Array, now: Float32Array, height: number, width: number, rate: number): void {
  for (let row = 0; row < height; row++) {
    for (let col = 0; col < width; col++) {
      const at = row * width + col;
      let value = now[at]!;
      if (row > 0 && row < height - 1 && col > 0 && col < width - 1) {
        value += rate * (now[at - width]! + now[at + width]! + now[at - 1]! + now[at + 1]! - 4 * value);
      }
      next[at] = value;
    }
  }
}

/** One step of heat diffusion, with the border held fixed. */
export const heat: Workload = {
  name: 'heat',
  prepare(inputs) {
    const [height, width, rate] = [1501, 2003, 0.2];
    const now = arrayView(extent(height, width), inputs.floats(height * width));
    const next = arrayView(now.extent, new Float32Array(height * width));
    return {
      inputs: [now],
      output: next,
      launch: (on) =>
        parallelForEach(on, next.extent, () => [
          [now, next, height, width, rate],
          ([row, col]) => {
            let value = now.get(row, col);
            if (row > 0 && row < height - 1 && col > 0 && col < width - 1) {
              const around =
                now.get(row - 1, col) + now.get(row + 1, col) + now.get(row, col - 1) + now.get(row, col + 1);
              value += rate * (around - 4 * value);
            }
            next.set(row, col, value);
          },
        ]),
      javascript: () => heatLoop(next.data(), now.data(), height, width, rate),
    };
  },
};

function lifeLoop(next: Int32Array, cells: Int32Array, height: number, width: number): void {
  for (let row = 0; row < height; row++) {
    for (let col = 0; col < width; col++) {
      let alive = 0;
      for (let y = row - 1; y <= row + 1; y++) {
        for (let x = col - 1; x <= col + 1; x++) {
          if (y >= 0 && y < height && x >= 0 && x < width) alive += cells[y * width + x]!;
        }
      }
      next[row * width + col] = alive === 3 || (alive === 4 && cells[row * width + col] === 1) ? 1 : 0;
    }
  }
}

/** One generation of Conway's game, with a guard around each neighbour. */
export const life: Workload = {
  name: 'life',
  exact: true,
  prepare(inputs) {
    const [height, width] = [1001, 1503];
    const cells = arrayView(extent(height, width), new Int32Array(inputs.words(height * width, 1)));
    const next = arrayView(cells.extent, new Int32Array(height * width));
    return {
      inputs: [cells],
      output: next,
      launch: (on) =>
        parallelForEach(on, next.extent, () => [
          [cells, next, height, width],
          ([row, col]) => {
            let alive = 0;
            for (let y = row - 1; y <= row + 1; y++) {
              for (let x = col - 1; x <= col + 1; x++) {
                if (y >= 0 && y < height && x >= 0 && x < width) alive += cells.get(y, x);
              }
            }
            next.set(row, col, alive === 3 || (alive === 4 && cells.get(row, col) === 1) ? 1 : 0);
          },
        ]),
      javascript: () => lifeLoop(next.data(), cells.data(), height, width),
    };
  },
};

function transposeLoop(out: Float32Array, matrix: Float32Array, height: number, width: number): void {
  for (let row = 0; row < width; row++) {
    for (let col = 0; col < height; col++) out[row * height + col] = matrix[col * width + row]!;
  }
}

export const transpose: Workload = {
  name: 'transpose',
  exact: true,
  prepare(inputs) {
    const [height, width] = [1501, 2003];
    const matrix = arrayView(extent(height, width), inputs.floats(height * width));
    const out = arrayView(extent(width, height), new Float32Array(height * width));
    return {
      inputs: [matrix],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [[matrix, out], ([row, col]) => out.set(row, col, matrix.get(col, row))]),
      javascript: () => transposeLoop(out.data(), matrix.data(), height, width),
    };
  },
};

export function sepiaLoop(out: Uint8ClampedArray, pixels: Uint8ClampedArray): void {
  for (let at = 0; at < pixels.length; at += 4) {
    const red = pixels[at]!;
    const green = pixels[at + 1]!;
    const blue = pixels[at + 2]!;
    out[at] = 0.393 * red + 0.769 * green + 0.189 * blue;
    out[at + 1] = 0.349 * red + 0.686 * green + 0.168 * blue;
    out[at + 2] = 0.272 * red + 0.534 * green + 0.131 * blue;
    out[at + 3] = pixels[at + 3]!;
  }
}

/** A colour matrix over interleaved RGBA bytes, as `ImageData` holds them. */
export const sepia: Workload = {
  name: 'sepia',
  prepare(inputs) {
    const [height, width] = [1080, 1921];
    const pixels = arrayView(extent(height, width, 4), new Uint8ClampedArray(inputs.words(height * width * 4, 8)));
    const out = arrayView(pixels.extent, new Uint8ClampedArray(height * width * 4));
    return {
      inputs: [pixels],
      output: out,
      launch: (on) =>
        parallelForEach(on, extent(height, width), () => [
          [pixels, out],
          ([row, col]) => {
            const red = pixels.get(row, col, 0);
            const green = pixels.get(row, col, 1);
            const blue = pixels.get(row, col, 2);
            out.set(row, col, 0, 0.393 * red + 0.769 * green + 0.189 * blue);
            out.set(row, col, 1, 0.349 * red + 0.686 * green + 0.168 * blue);
            out.set(row, col, 2, 0.272 * red + 0.534 * green + 0.131 * blue);
            out.set(row, col, 3, pixels.get(row, col, 3));
          },
        ]),
      javascript: () => sepiaLoop(out.data(), pixels.data()),
    };
  },
};
