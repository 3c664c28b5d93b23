// Finds the edges in a PNG with the Sobel operator: npx tsx examples/edges.ts photo.png [edges.png]
import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { arrayView, extent, parallelForEach } from 'tessamp';
import { attempt } from './attempt.js';

const [input, named] = process.argv.slice(2);
if (!input) {
  console.error('Usage: npx tsx examples/edges.ts photo.png [edges.png]');
  process.exit(2);
}
const output = named ?? `${input.replace(/\.png$/i, '')}.edges.png`;

// pngjs turns every kind of PNG into 8-bit RGBA.
const file = attempt(`Cannot read ${input}`, () => readFileSync(input));
const png = attempt(`${input} is not a PNG, or is damaged`, () => PNG.sync.read(file));
const { width, height } = png;
const pixels = arrayView(extent(height, width, 4), png.data);
const brightness = arrayView(extent(height, width), 'f32'); // It has no host data, so it is never copied.

parallelForEach(brightness.extent, () => [
  [pixels, brightness],
  ([y, x]) => {
    const luma = 0.299 * pixels.get(y, x, 0) + 0.587 * pixels.get(y, x, 1) + 0.114 * pixels.get(y, x, 2);
    // Transparent pixels show grey, against which both black and white shapes have an edge.
    brightness.set(y, x, 128 + ((luma - 128) * pixels.get(y, x, 3)) / 255);
  },
]);

parallelForEach(brightness.extent, () => [
  [pixels, brightness, width, height],
  ([y, x]) => {
    const at = (dy: number, dx: number): number =>
      brightness.get(Math.min(Math.max(y + dy, 0), height - 1), Math.min(Math.max(x + dx, 0), width - 1));
    const across = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const down = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const strength = Math.min(Math.round(Math.sqrt(across * across + down * down) / 4), 255);
    for (let channel = 0; channel < 3; channel++) pixels.set(y, x, channel, strength);
    pixels.set(y, x, 3, 255);
  },
]);

await pixels.synchronizeAsync(); // Now `png.data` holds the result.
attempt(`Cannot write ${output}`, () => writeFileSync(output, PNG.sync.write(png, { colorType: 0 })));
console.log(`Wrote ${output}, ${width} × ${height} pixels.`);
