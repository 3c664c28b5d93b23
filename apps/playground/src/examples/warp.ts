// A texture on a floor that runs to the horizon. Distant pixels sample its smaller
// mipmap levels. Pass 0 in the place of `lod`, and the distance turns to noise.
import {
  Accelerator,
  extent,
  float2,
  length,
  parallelForEach,
  sampler,
  type Texture,
  texture,
  textureView,
  unorm4,
} from 'tessamp';

const floor = texture(extent(64, 64), unorm4, { bits: 8, mipLevels: 0 });
parallelForEach(floor.extent, () => [
  [floor, unorm4],
  ([y, x]) => floor.set(y, x, (x ^ y) & 8 ? unorm4(1) : unorm4(x / 64, 0.2, y / 64, 1)),
]);

for (let level = 1; level < floor.mipmapLevels; level++) {
  const finer = textureView(floor, { level: level - 1 }).asReadonly();
  const coarser = textureView(floor, { level });
  parallelForEach(coarser.extent, () => [
    [finer, coarser, float2],
    ([y, x]) => coarser.set(y, x, finer.sample(float2(x, y).add(0.5).div(coarser.extent[0]))),
  ]);
}

const size = new Accelerator().isEmulated ? 96 : 512;
const picture: Texture<typeof unorm4, 2> = texture(extent(size, size), unorm4, { bits: 8 });
const [levels, tiles] = [floor.asReadonly(), sampler({ address: 'mirror' })];

parallelForEach(picture.extent, () => [
  [picture, levels, tiles, size, float2, length],
  ([row, col]) => {
    const depth = size / (row + 1);
    const flat = float2((col / size - 0.5) * depth, 1.6 - depth);
    const turn = 3 * Math.exp(-3 * length(flat));
    const point = flat.mul(Math.cos(turn)).add(float2(-flat.y, flat.x).mul(Math.sin(turn)));
    const lod = Math.log2((64 * depth * depth) / size);
    picture.set(row, col, levels.sample(tiles, point, lod));
  },
]);

export default picture;
