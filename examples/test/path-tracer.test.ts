import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, expect, test } from 'vitest';
import { run } from './run.js';

const folder = mkdtempSync(join(tmpdir(), 'tessamp-tracer-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('the sky has its formula, and each material shows what optics says', async () => {
  const output = join(folder, 'balls.png');
  expect(await run('path-tracer', output)).toMatchObject({ code: 0, stderr: '' });
  const { data, width } = PNG.sync.read(readFileSync(output));
  const at = (x: number, y: number, c: number): number => data[(y * width + x) * 4 + c]!;

  const rise = Math.sin(Math.atan(0.31) - Math.atan(1.7 / 9));
  [0.4, 0.6, 1].forEach((zenith, c) =>
    expect(Math.abs(at(240, 0, c) - 255 * Math.sqrt(1 + (zenith - 1) * (0.5 + rise / 2)))).toBeLessThan(1.5),
  );
  expect(at(135, 110, 0)).toBeGreaterThan(1.7 * at(135, 110, 1));
  // A mirror has the sky at its top, and a glass ball turns the scene over.
  expect(at(345, 95, 0)).toBeGreaterThan(at(345, 145, 0) + 20);
  expect(at(240, 145, 2)).toBeGreaterThan(at(240, 100, 2) + 20);
});
