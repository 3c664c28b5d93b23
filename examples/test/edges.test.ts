import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode, encode, type ImageData } from 'fast-png';
import { afterAll, expect, test } from 'vitest';
import { run } from './run.js';

const folder = mkdtempSync(join(tmpdir(), 'tessamp-edges-'));
afterAll(() => rmSync(folder, { recursive: true }));

const [width, height] = [37, 11];
const levels = Array.from({ length: width * height }, (_, k) => (k * k * 7) % 251);
const colours = levels.map((level) => [level, 255 - level, (level * 3) % 256]);
const lumas = colours.map(([r, g, b]) => 0.299 * r! + 0.587 * g! + 0.114 * b!);
const palette = Array.from({ length: 256 }, (_, level) => [level, 255 - level, (level * 3) % 256]);

function sobel(brightness: number[]): number[] {
  return brightness.map((_, k) => {
    let [across, down] = [0, 0];
    for (const dy of [-1, 0, 1]) {
      for (const dx of [-1, 0, 1]) {
        const y = Math.min(Math.max(Math.floor(k / width) + dy, 0), height - 1);
        const value = brightness[y * width + Math.min(Math.max((k % width) + dx, 0), width - 1)]!;
        across += dx * (2 - Math.abs(dy)) * value;
        down += dy * (2 - Math.abs(dx)) * value;
      }
    }
    return Math.min(Math.hypot(across, down) / 4, 255);
  });
}

const PICTURES: [string, Omit<ImageData, 'width' | 'height'>, number[]][] = [
  ['colour', { channels: 3, data: Uint8Array.from(colours.flat()) }, lumas],
  ['grey', { channels: 1, data: Uint8Array.from(levels) }, levels],
  ['palette', { channels: 1, palette, data: Uint8Array.from(levels) }, lumas],
  [
    'black with 16-bit alpha',
    { channels: 2, depth: 16, data: Uint16Array.from(levels.flatMap((level) => [0, 257 * level])) },
    levels.map((level) => 128 - (128 * level) / 255),
  ],
];

test.each(PICTURES)('finds the edges of a picture: %s', async (name, picture, brightness) => {
  writeFileSync(join(folder, `${name}.png`), encode({ width, height, ...picture }));
  expect(await run('edges', join(folder, `${name}.png`))).toMatchObject({ code: 0, stderr: '' });
  const result = decode(readFileSync(join(folder, `${name}.edges.png`)));
  expect(result).toMatchObject({ width, height, channels: 1 });
  expect(Math.max(...sobel(brightness).map((value, k) => Math.abs(value - result.data[k]!)))).toBeLessThan(0.501);
});

const pixel = encode({ width: 1, height: 1, data: new Uint8Array(4) });

test.each([
  ['missing.png', undefined, 'out.png', /^Cannot read .*missing\.png: ENOENT/],
  ['text.png', 'Not a picture at all.', 'out.png', /text\.png is not a PNG, or is damaged/],
  ['cut.png', pixel.subarray(0, 45), 'out.png', /cut\.png is not a PNG, or is damaged/],
  ['pixel.png', pixel, 'absent/out.png', /^Cannot write .*out\.png: ENOENT/],
])('says in one line what is wrong with %s', async (name, contents, output, message) => {
  if (contents) writeFileSync(join(folder, name), contents);
  const { code, stderr } = await run('edges', join(folder, name), join(folder, output));
  expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(message)]);
  expect(code).toBe(1);
  expect(existsSync(join(folder, output))).toBe(false);
});

test('shows its usage when no file is named', async () => {
  expect(await run('edges')).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage') });
});
