// A path tracer. The balls are structs in a view, and their materials are a plain
// list of instances. Raise `samples` for a smoother picture.
import { Accelerator, arrayView, dot, extent, type Float3, float3, kernelFunction, mix } from 'tessamp';
import { normalize, parallelForEach, struct, type Texture, texture, unorm4 } from 'tessamp';
import { type Random, random } from '@tessamp/algorithms';

const [size, samples] = new Accelerator().isEmulated ? [48, 2] : [384, 16];

// `kernelFunction` gives a class the outer names that it uses.
const Matte = kernelFunction(() => [
  [float3, normalize],
  class {
    colour: Float3;
    constructor(colour: Float3) {
      this.colour = colour;
    }
    scatter(direction: Float3, normal: Float3, rng: Random): Float3 {
      const [z, turn] = [2 * rng.float() - 1, 2 * Math.PI * rng.float()];
      const radius = Math.sqrt(1 - z * z);
      return normalize(normal.add(float3(radius * Math.cos(turn), radius * Math.sin(turn), z).mul(0.999)));
    }
  },
]);
const Mirror = kernelFunction(() => [
  [dot],
  class extends Matte {
    override scatter(direction: Float3, normal: Float3): Float3 {
      return direction.sub(normal.mul(2 * dot(direction, normal)));
    }
  },
]);

const ring = Array.from({ length: 9 }, (_, k) => (k * 2 * Math.PI) / 9);
const balls = arrayView(extent(2 + ring.length), struct({ centre: float3, radius: 'f32' }), [
  { centre: float3(0, -100, 0), radius: 100 },
  { centre: float3(0, 1, 0), radius: 1 },
  ...ring.map((turn) => ({ centre: float3(1.8 * Math.sin(turn), 0.38, 1.8 * Math.cos(turn)), radius: 0.4 })),
]);
const materials = [
  new Matte(float3(0.5)),
  new Mirror(float3(0.85)),
  ...ring.map(
    (turn) =>
      new Matte(
        float3(Math.cos(turn), Math.cos(turn + 2), Math.cos(turn + 4))
          .mul(0.4)
          .add(0.5),
      ),
  ),
];
const picture: Texture<typeof unorm4, 2> = texture(extent(size, size), unorm4, { bits: 8 });

parallelForEach(picture.extent, () => [
  [picture, balls, materials, size, samples, random, dot, float3, mix, normalize, unorm4],
  ([row, col]) => {
    const rng = random(1, row * size + col);
    let sum = float3(0);
    for (let sample = 0; sample < samples; sample++) {
      const [x, y] = [(col + rng.float()) / size - 0.5, (row + rng.float()) / size - 0.5];
      let [origin, direction, filter] = [float3(0, 2.6, 6), normalize(float3(x, -0.4 - y, -1.2)), float3(1)];
      for (let bounce = 0; bounce < 6; bounce++) {
        let [nearest, distance] = [-1, Infinity];
        for (let k = 0; k < balls.extent[0]; k++) {
          const { centre, radius } = balls.get(k);
          const offset = centre.sub(origin);
          const along = dot(offset, direction);
          const squared = along * along - dot(offset, offset) + radius * radius;
          if (squared < 0) continue;
          const hit = along - Math.sqrt(squared);
          if (hit > 0.01 && hit < distance) [nearest, distance] = [k, hit];
        }
        if (nearest < 0) {
          sum = sum.add(filter.mul(mix(float3(1), float3(0.4, 0.6, 1), 0.5 + 0.5 * direction.y)));
          break;
        }
        const material = materials[nearest]!;
        origin = origin.add(direction.mul(distance));
        direction = material.scatter(direction, normalize(origin.sub(balls.get(nearest).centre)), rng);
        filter = filter.mul(material.colour);
      }
    }
    const { r, g, b } = sum.div(samples);
    picture.set(row, col, unorm4(Math.sqrt(r), Math.sqrt(g), Math.sqrt(b), 1));
  },
]);

export default picture;
