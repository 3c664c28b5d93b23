// Draws how a sound's frequencies change over time: npx tsx examples/spectrogram.ts
import { fft, map, random, topK } from '@tessamp/algorithms';
import { arrayView, extent, parallelForEach } from 'tessamp';

const [RATE, SECONDS, WINDOW, HOP] = [8000, 2, 256, 125];
const SHADES = ' .:-=+*#';

// A tone that rises from 500 Hz by 1,000 Hz a second, a softer one at 3,500 Hz, and noise.
const samples = arrayView(extent(RATE * SECONDS), 'f32');
await map(samples, samples, () => [
  [RATE, random],
  (_, i) => {
    const time = i / RATE;
    const tone = (cycles: number): number => Math.sin(2 * Math.PI * cycles);
    return tone(500 * time + 500 * time * time) + 0.6 * tone(3500 * time) + 0.1 * random(7, i).normal();
  },
]);

// Each row is one frame of complex numbers, under a Hann window.
const count = Math.floor((samples.extent[0] - WINDOW) / HOP) + 1;
const frames = arrayView(extent(count, 2 * WINDOW), 'f32');
parallelForEach(extent(count, WINDOW), () => [
  [samples, frames, HOP, WINDOW],
  ([frame, k]) => frames.set(frame, 2 * k, samples.get(frame * HOP + k) * Math.sin((Math.PI * k) / WINDOW) ** 2),
]);
await fft(frames);

// `peaks` keeps a level only where it is above its neighbours'.
const [levels, peaks] = [arrayView(extent(count, WINDOW / 2), 'f32'), arrayView(extent(count, WINDOW / 2), 'f32')];
parallelForEach(levels.extent, () => [
  [frames, levels, peaks, WINDOW],
  ([frame, bin]) => {
    const level = (k: number): number => Math.hypot(frames.get(frame, 2 * k), frames.get(frame, 2 * k + 1)) / WINDOW;
    const own = level(bin);
    levels.set(frame, bin, own);
    peaks.set(frame, bin, own >= level(Math.max(bin - 1, 0)) && own > level(bin + 1) ? own : 0);
  },
]);

for (let frame = 0; frame < count; frame += 8) {
  const row = levels.project(frame).toArray();
  const shade = (k: number): string => {
    const decibels = 20 * Math.log10(Math.max(row[2 * k]!, row[2 * k + 1]!));
    return SHADES[Math.min(Math.max(Math.round((decibels + 40) / 4), 0), SHADES.length - 1)]!;
  };
  const { indices } = await topK(peaks.project(frame), 2);
  const [low, high] = [...indices.sort()].map((bin) => Math.round((bin * RATE) / WINDOW));
  const time = (frame * HOP + WINDOW / 2) / RATE;
  console.log(
    `${time.toFixed(3)} s |${Array.from({ length: WINDOW / 4 }, (_, k) => shade(k)).join('')}| ${low} and ${high} Hz`,
  );
}
