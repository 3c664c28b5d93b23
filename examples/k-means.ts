// Finds clusters of points by Lloyd's method: npx tsx examples/k-means.ts
import { argMax, histogram, random, sum } from '@tessamp/algorithms/sync';
import { arrayView, distance, extent, float2, parallelForEach } from 'tessamp';

const [POINTS, K, TILE] = [200_000, 5, 64];

// Five round clouds on a circle.
const points = arrayView(extent(POINTS), float2);
parallelForEach(points.extent, () => [
  [points, K, float2, random],
  ([i]) => {
    const noise = random(1, i);
    const angle = (2 * Math.PI * (noise.uint() % K)) / K;
    points.set(i, float2(10 * Math.cos(angle) + noise.normal(), 10 * Math.sin(angle) + noise.normal()));
  },
]);

const centres = arrayView(extent(K), float2);
const [labels, distances] = [arrayView(extent(POINTS), 'i32'), arrayView(extent(POINTS), 'f32')];
const movesInTile = arrayView(extent(POINTS / TILE), 'i32');

/** Gives each point the nearest of the first `count` centres, and says how many points that moved. */
function assign(count: number): number {
  parallelForEach(points.extent.tile(TILE), () => [
    [points, centres, labels, distances, movesInTile, count, distance],
    (t) => {
      let [nearest, least] = [0, Infinity];
      for (let k = 0; k < count; k++) {
        const away = distance(points.get(t), centres.get(k));
        if (away < least) [nearest, least] = [k, away];
      }
      const moves = t.reduce(nearest === labels.get(t) ? 0 : 1, (a: number, b: number) => a + b);
      if (t.local[0] === 0) movesInTile.set(t.tile, moves);
      labels.set(t, nearest);
      distances.set(t, least);
    },
  ]);
  return sum(movesInTile);
}

// Each centre starts at the point that is farthest from those before it.
for (let k = 0; k < K; k++) {
  centres.set(k, points.get(argMax(distances)));
  assign(k + 1);
}

const [sizes, xs, ys] = [new Int32Array(K), new Float64Array(K), new Float64Array(K)];
let rounds = 0;
do {
  histogram(labels, sizes);
  histogram(labels, xs, { weights: points.field('x') });
  histogram(labels, ys, { weights: points.field('y') });
  sizes.forEach((size, k) => size > 0 && centres.set(k, float2(xs[k]! / size, ys[k]! / size)));
} while (++rounds < 100 && assign(K) > 0);

console.log(`After ${rounds} round(s):`);
centres.toArray().forEach(({ x, y }, k) => console.log(`${sizes[k]} points around (${x.toFixed(2)}, ${y.toFixed(2)})`));
