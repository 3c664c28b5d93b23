// Lays a picture on a swirling floor that runs to the horizon: npx tsx examples/warp.ts [warp.png] [photo.png]
import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import {
  copyAsync,
  extent,
  float2,
  length,
  mix,
  parallelForEach,
  sampler,
  texture,
  textureView,
  unorm4,
} from 'tessamp';
import { attempt } from './attempt.js';

const [output = 'warp.png', input] = process.argv.slice(2);

// `mipLevels: 0` makes room for every halving of the picture, down to one texel.
const floor = input
  ? attempt(`Cannot use ${input}`, () => texture(PNG.sync.read(readFileSync(input)), { mipLevels: 0 }))
  : texture(extent(256, 256), unorm4, { bits: 8, mipLevels: 0 });
if (!input) {
  parallelForEach(floor.extent, () => [
    [floor, unorm4],
    ([y, x]) => floor.set(y, x, (x ^ y) & 32 ? unorm4(0.95, 0.9, 0.8, 1) : unorm4(x / 256, 0.2, y / 256, 1)),
  ]);
}

// Each level samples the one before, where four of its texels meet.
for (let level = 1; level < floor.mipmapLevels; level++) {
  const [finer, coarser] = [textureView(floor, { level: level - 1 }).asReadonly(), textureView(floor, { level })];
  const size = float2(coarser.extent[1], coarser.extent[0]);
  parallelForEach(coarser.extent, () => [
    [finer, coarser, size, float2],
    ([y, x]) => coarser.set(y, x, finer.sample(float2(x, y).add(0.5).div(size))),
  ]);
}

const png = new PNG({ width: 960, height: 540 });
const picture = texture(extent(png.height, png.width), unorm4, { bits: 8 });
const [levels, tiles, haze] = [floor.asReadonly(), sampler({ address: 'mirror' }), unorm4(0.7, 0.8, 0.95, 1)];

parallelForEach(picture.extent, () => [
  [picture, levels, tiles, haze, float2, length, mix],
  ([row, col]) => {
    const [height, width] = picture.extent;
    const onFloor = (y: number, x: number) => {
      const depth = height / (y + 1);
      const from = float2(((x - width / 2) / height) * depth, 2 - depth);
      const turn = 2.5 * Math.exp(-2 * length(from));
      return from.mul(Math.cos(turn)).add(float2(-from.y, from.x).mul(Math.sin(turn)));
    };
    // The further the point moves from one pixel to the next, the coarser the level that keeps it from shimmering.
    const point = onFloor(row, col);
    const step = Math.max(length(onFloor(row + 1, col).sub(point)), length(onFloor(row, col + 1).sub(point)));
    const colour = levels.sample(tiles, point, Math.log2(step * levels.extent[1]));
    picture.set(row, col, mix(colour, haze, Math.exp((-8 * row) / height)));
  },
]);

await copyAsync(picture, png.data);
attempt(`Cannot write ${output}`, () => writeFileSync(output, PNG.sync.write(png)));
console.log(`Wrote ${output}, ${png.width} × ${png.height} pixels, from ${floor.mipmapLevels} mipmap levels.`);
