// A path tracer. Each ball is a struct in a view. Raise `samples` for a smoother
// picture, or give the small balls some `polish`.
import { Accelerator, arrayView, dot, extent, float3, mix, normalize } from 'tessamp';
import { parallelForEach, struct, type Texture, texture, unorm4 } from 'tessamp';
import { random } from '@tessamp/algorithms';

const [size, samples] = new Accelerator().isEmulated ? [48, 2] : [384, 16];

const Ball = struct({ centre: float3, radius: 'f32', colour: float3, polish: 'f32' });
const ring = Array.from({ length: 9 }, (_, k) => {
  const turn = (k * 2 * Math.PI) / 9;
  const centre = float3(1.8 * Math.sin(turn), 0.38, 1.8 * Math.cos(turn));
  const hue = float3(Math.cos(turn), Math.cos(turn + 2), Math.cos(turn + 4));
  return { centre, radius: 0.4, colour: hue.mul(0.4).add(0.5), polish: 0 };
});
const balls = arrayView(extent(2 + ring.length), Ball, [
  { centre: float3(0, -100, 0), radius: 100, colour: float3(0.5), polish: 0 },
  { centre: float3(0, 1, 0), radius: 1, colour: float3(0.85), polish: 1 },
  ...ring,
]);
const picture: Texture<typeof unorm4, 2> = texture(extent(size, size), unorm4, { bits: 8 });

parallelForEach(picture.extent, () => [
  [picture, balls, size, samples, random, dot, float3, mix, normalize, unorm4],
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
        const { centre, colour, polish } = balls.get(nearest);
        origin = origin.add(direction.mul(distance));
        const normal = normalize(origin.sub(centre));
        const mirrored = direction.sub(normal.mul(2 * dot(direction, normal)));
        const anywhere = normalize(float3(rng.float(), rng.float(), rng.float()).sub(0.5));
        direction = normalize(mix(normal.add(anywhere.mul(0.999)), mirrored, polish));
        filter = filter.mul(colour);
      }
    }
    const { r, g, b } = sum.div(samples);
    picture.set(row, col, unorm4(Math.sqrt(r), Math.sqrt(g), Math.sqrt(b), 1));
  },
]);

export default picture;
