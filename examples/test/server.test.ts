import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commandOf, run } from './run.js';

let server: ChildProcess;
let origin: string;

beforeAll(async () => {
  server = spawn(...commandOf('server', '0'), { stdio: ['ignore', 'pipe', 'inherit'] });
  [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(String(await once(server.stdout!, 'data')))!;
});
afterAll(() => void server.kill());

async function get(path: string, signal?: AbortSignal): Promise<string> {
  const response = await fetch(origin + path, { signal });
  return `${response.status} ${(await response.text()).trim()}`;
}

test('counts primes for several clients at once', async () => {
  expect(await Promise.all([get('/primes/100000'), get('/primes/1'), get('/primes/3')])).toEqual([
    '200 There are 9592 primes below 100000.',
    '200 There are 0 primes below 1.',
    '200 There are 1 primes below 3.',
  ]);
});

test('answers during a launch, and goes on when its client hangs up', async () => {
  const client = new AbortController();
  const slow = get('/primes/100000000', client.signal).catch((error) => error.name);
  for (let k = 0; k < 20; k++) expect(await Promise.race([slow, get('/ping')])).toBe('200 pong');
  client.abort();
  expect(await slow).toBe('AbortError');
  expect(await get('/primes/100')).toBe('200 There are 25 primes below 100.');
});

test('refuses bad requests', async () => {
  for (const below of ['', '0', '-5', '2.5', 'many', '100000001']) {
    expect(await get(`/primes/${below}`)).toBe('400 Give a whole number from 1 to 100000000.');
  }
  expect(await get('/')).toMatch(/^404 /);
});

test('says so if its port is taken', async () => {
  const stderr = expect.stringMatching(/^Cannot listen on port \d+: .*EADDRINUSE/);
  expect(await run('server', new URL(origin).port)).toMatchObject({ code: 1, stderr });
});

test('without a port, it tries itself and ends', async () => {
  const stdout = expect.stringMatching(/148933 primes below 2000000\. The server answered [1-9]\d* pings/);
  expect(await run('server')).toMatchObject({ code: 0, stdout });
});
