import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, expect, test } from 'vitest';
import { run } from './run.js';

const folder = mkdtempSync(join(tmpdir(), 'tessamp-warp-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a fine chequer keeps its contrast nearby, and blends to grey under the haze far away', async () => {
  const [input, output] = [join(folder, 'in.png'), join(folder, 'out.png')];
  const chequer = new PNG({ width: 64, height: 64 });
  for (let k = 0; k < 64 * 64; k++) chequer.data.writeUInt32LE((k ^ (k >> 6)) & 1 ? 0xffffffff : 0xff000000, 4 * k);
  writeFileSync(input, PNG.sync.write(chequer));
  expect(await run('warp', output, input)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('7 mipmap levels'),
  });

  const { data, width, height } = PNG.sync.read(readFileSync(output));
  const reds = (row: number) => Array.from({ length: width }, (_, col) => data[4 * (row * width + col)]!);
  const haze = Math.exp((-8 * 50) / height);
  for (const red of reds(50)) expect(Math.abs(red - 255 * (0.5 * (1 - haze) + 0.7 * haze))).toBeLessThan(1.5);
  expect(Math.max(...reds(height - 1)) - Math.min(...reds(height - 1))).toBeGreaterThan(200);
});
