// Traces light through matte, metal and glass balls: npx tsx examples/path-tracer.ts [balls.png]
import { writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { arrayView, copyAsync, cross, dot, extent, type Float3, float3, kernelFunction, mix } from 'tessamp';
import { normalize, parallelForEach, struct, texture, unorm4 } from 'tessamp';
import { type Random, random } from '@tessamp/algorithms';

const [output = 'balls.png'] = process.argv.slice(2);
const [WIDTH, HEIGHT, SAMPLES, BOUNCES] = [480, 270, 24, 8];

// A class that names nothing but itself needs no capture list. The others get one from `kernelFunction`.
class Ray {
  origin: Float3;
  direction: Float3;

  constructor(origin: Float3, direction: Float3) {
    this.origin = origin;
    this.direction = direction;
  }

  at(distance: number): Float3 {
    return this.origin.add(this.direction.mul(distance));
  }
}

const Matte = kernelFunction(() => [
  [float3, normalize],
  class {
    colour: Float3;

    constructor(colour: Float3) {
      this.colour = colour;
    }

    /** Where light that arrives along `direction` goes next. */
    scatter(direction: Float3, normal: Float3, rng: Random): Float3 {
      return normalize(normal.add(this.anyDirection(rng).mul(0.999)));
    }

    anyDirection(rng: Random): Float3 {
      const [z, turn] = [2 * rng.float() - 1, 2 * Math.PI * rng.float()];
      const radius = Math.sqrt(1 - z * z);
      return float3(radius * Math.cos(turn), radius * Math.sin(turn), z);
    }
  },
]);

const Metal = kernelFunction(() => [
  [dot],
  class extends Matte {
    override scatter(direction: Float3, normal: Float3, _rng: Random): Float3 {
      return direction.sub(normal.mul(2 * dot(direction, normal)));
    }
  },
]);

const Glass = kernelFunction(() => [
  [dot],
  class extends Metal {
    index = 1.5;

    override scatter(direction: Float3, outwards: Float3, rng: Random): Float3 {
      const isEntering = dot(direction, outwards) < 0;
      const [normal, ratio] = isEntering ? [outwards, 1 / this.index] : [outwards.neg(), this.index];
      const cosine = -dot(direction, normal);
      const squared = 1 - ratio * ratio * (1 - cosine * cosine);
      // Schlick's approximation gives the share of the light that is reflected.
      if (squared < 0 || rng.float() < 0.04 + 0.96 * (1 - cosine) ** 5) return super.scatter(direction, normal, rng);
      return direction.mul(ratio).add(normal.mul(ratio * cosine - Math.sqrt(squared)));
    }
  },
]);

// The balls are structs in a view. Their materials are a plain list of instances, which is sent as a table.
const scene = [
  { centre: float3(0, -100, 0), radius: 100, material: new Matte(float3(0.5)) },
  { centre: float3(-2.2, 1, 0), radius: 1, material: new Matte(float3(0.8, 0.15, 0.1)) },
  { centre: float3(0, 1, 0), radius: 1, material: new Glass(float3(1)) },
  { centre: float3(2.2, 1, 0), radius: 1, material: new Metal(float3(0.8, 0.7, 0.5)) },
  ...Array.from({ length: 24 }, (_, k) => {
    const [rng, turn] = [random(k), (k * Math.PI) / 12];
    const colour = float3(rng.float(), rng.float(), rng.float());
    const centre = float3(4 * Math.cos(turn), 0.2, 3 * Math.sin(turn));
    return { centre, radius: 0.26, material: k % 3 ? new Matte(colour) : new Metal(colour) };
  }),
];
const Ball = struct({ centre: float3, radius: 'f32' });
const balls = arrayView(
  extent(scene.length),
  Ball,
  scene.map(({ centre, radius }) => ({ centre, radius })),
).asReadonly();
const materials = scene.map(({ material }) => material);

/** The light that comes back along a ray. */
const trace = kernelFunction(() => [
  [Ray, balls, materials, BOUNCES, dot, float3, mix, normalize],
  (ray: Ray, rng: Random): Float3 => {
    let filter = float3(1);
    for (let bounce = 0; bounce < BOUNCES; bounce++) {
      let [nearest, distance] = [-1, Infinity];
      for (let k = 0; k < balls.extent[0]; k++) {
        const { centre, radius } = balls.get(k);
        const offset = centre.sub(ray.origin);
        const along = dot(offset, ray.direction);
        const half = Math.sqrt(along * along - dot(offset, offset) + radius * radius); // NaN if the ray misses.
        const hit = along - half > 0.01 ? along - half : along + half;
        if (hit > 0.01 && hit < distance) [nearest, distance] = [k, hit];
      }
      if (nearest < 0) return filter.mul(mix(float3(1), float3(0.4, 0.6, 1), 0.5 + 0.5 * ray.direction.y));
      const [point, material] = [ray.at(distance), materials[nearest]!];
      filter = filter.mul(material.colour);
      ray = new Ray(point, material.scatter(ray.direction, normalize(point.sub(balls.get(nearest).centre)), rng));
    }
    return float3(0);
  },
]);

const eye = float3(0, 2.4, 9);
const forwards = normalize(float3(0, 0.7, 0).sub(eye));
const right = normalize(cross(forwards, float3(0, 1, 0)));
const camera = { eye, forwards, right, down: cross(forwards, right), scale: 0.62 / HEIGHT };
const picture = texture(extent(HEIGHT, WIDTH), unorm4, { bits: 8 });

parallelForEach(picture.extent, () => [
  [picture, camera, trace, Ray, WIDTH, HEIGHT, SAMPLES, random, float3, normalize, unorm4],
  ([row, col]) => {
    const rng = random(1, row * WIDTH + col);
    let sum = float3(0);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const across = camera.right.mul((col + rng.float() - WIDTH / 2) * camera.scale);
      const down = camera.down.mul((row + rng.float() - HEIGHT / 2) * camera.scale);
      sum = sum.add(trace(new Ray(camera.eye, normalize(camera.forwards.add(across).add(down))), rng));
    }
    const { r, g, b } = sum.div(SAMPLES);
    picture.set(row, col, unorm4(Math.sqrt(r), Math.sqrt(g), Math.sqrt(b), 1));
  },
]);

const png = new PNG({ width: WIDTH, height: HEIGHT });
await copyAsync(picture, png.data);
try {
  writeFileSync(output, PNG.sync.write(png));
} catch (error) {
  console.error(`Cannot write ${output}: ${(error as Error).message}`);
  process.exit(1);
}
console.log(`Wrote ${output}, ${WIDTH} × ${HEIGHT} pixels, from ${WIDTH * HEIGHT * SAMPLES} paths.`);
