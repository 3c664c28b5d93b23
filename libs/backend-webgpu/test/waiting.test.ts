// A stand-in for Dawn polls at every turn of the event loop, as the real one does.
import { afterEach, expect, test, vi } from 'vitest';
import { withoutSpinning } from '../src/device/waiting.js';

afterEach(() => void vi.restoreAllMocks());

/** Runs that many chains of immediates through a long wait, and gives the number of naps. */
async function napsBeside(chains: number) {
  const nap = vi.spyOn(Atomics, 'wait');
  let isOver = false;
  const poll = () => isOver || setImmediate(poll);
  for (let k = 0; k < chains; k++) poll();
  let end!: () => void;
  const wait = withoutSpinning(new Promise<void>((resolve) => (end = resolve)));
  setTimeout(() => setImmediate(() => setImmediate(end)), 30);
  await wait;
  isOver = true;
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  return nap.mock.calls.length;
}

test('a long wait naps between polls', async () => {
  expect(await napsBeside(1)).toBeGreaterThan(0);
});

test("it does not slow the program's own immediates", async () => {
  expect(await napsBeside(2)).toBe(0);
});
