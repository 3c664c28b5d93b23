import { compact, histogram, map, matmul, reduce, sort, transpose } from '@tessamp/algorithms';

const settings = { gain: 3, limit: 8 };
const [data, other, bins] = [Float32Array.of(4, 1, 3, 2), new Float32Array(4), new Int32Array(3)];
await map(data, data, (x) => x * settings.gain);
await sort(data);
const total = await reduce(data, (a, b) => a + b, 0);
const count = await compact(data, other, () => [[settings], (x) => x > settings.limit]);
const kept = [...other.subarray(0, count)];
await histogram(data, bins, (x) => x / 5);
await transpose(data, other, { rows: 2 });
await matmul(data, other, other);
console.log(JSON.stringify({ sorted: [...data], total, kept, bins: [...bins], product: [...other] }));
