import { expect, test } from 'vitest';
import { run } from './run.js';

async function output(name: string): Promise<string> {
  const { code, stdout, stderr } = await run(name);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

function numbers(text: string, pattern: RegExp): number[] {
  const found = [...text.matchAll(pattern)].flatMap((match) => match.slice(1).map(Number));
  expect(found, text).not.toEqual([]);
  return found;
}

test('the stars gather speed, and the total energy stays', async () => {
  const text = await output('nbody');
  const [kinetic, total] = [numbers(text, /kinetic energy (\S+),/g), numbers(text, /total energy (\S+)/g)];
  expect(kinetic).toHaveLength(3);
  expect(kinetic[2]).toBeGreaterThan(0.02);
  expect(total[2]).toBeCloseTo(total[0]!, 4);
});

test('the plate cools as its eigenvalue says, with one compilation and three transfers', async () => {
  const text = await output('heat');
  const eigenvalue = 1 - 8 * 0.2 * Math.sin(Math.PI / 256) ** 2;
  expect(numbers(text, /centre is at (\S+)/g)[0]).toBeCloseTo(100 * eigenvalue ** 1000, 2);
  expect(text).toContain('{ launches: 1000, compilations: 1, uploads: 2, downloads: 1 }');
});

test('the simulated price is within three standard errors of the exact one', async () => {
  const text = await output('monte-carlo');
  const [price, error] = numbers(text, /Carlo: +(\S+) ± (\S+)/g);
  expect(text).toContain('Black-Scholes: 10.4506');
  expect(error).toBeCloseTo(14.72 / Math.sqrt(4e6), 3);
  expect(Math.abs(price! - 10.4506)).toBeLessThan(3 * error!);
});

test('k-means finds the centres that the points were drawn around', async () => {
  const found = numbers(await output('k-means'), /\((\S+), (\S+)\)/g);
  const drawn = [0, 1, 2, 3, 4].map((k) => [10 * Math.cos(0.4 * Math.PI * k), 10 * Math.sin(0.4 * Math.PI * k)]);
  for (const [x, y] of drawn) {
    expect(found.some((_, k) => k % 2 === 0 && Math.hypot(found[k]! - x!, found[k + 1]! - y!) < 0.05)).toBe(true);
  }
});

test('the spectrogram follows the rising tone, and finds the steady one', async () => {
  const rows = [...(await output('spectrogram')).matchAll(/^(\S+) s .* (\d+) and (\d+) Hz$/gm)];
  expect(rows).toHaveLength(16);
  for (const [, time, rising, steady] of rows) {
    expect(Math.abs(Number(rising) - (500 + 1000 * Number(time)))).toBeLessThan(32);
    expect(Number(steady)).toBe(3500);
  }
});

test('the hash table holds each square modulo a prime once', async () => {
  const squares = (100_003 + 1) / 2;
  expect(await output('hash-table')).toBe(`${squares} distinct keys among 1000000.\nA Map agrees on every count.\n`);
});

test('the race is reported, and its cure counts right', async () => {
  expect(await output('race')).toMatch(/^A data race on `racy`[^]*counts are 2 1 2 1 3 1\.\n$/);
});

test('the textbook erf is found out, and the mended one passes', async () => {
  const [textbook, mended] = numbers(await output('erf'), /up to (\S+) ULP/g);
  expect(textbook).toBeGreaterThan(1e6);
  expect(mended).toBeGreaterThan(0.5);
  expect(mended).toBeLessThan(6);
});
