import { nativeAccelerator } from '@tessamp/backend-native';
import { direct3dErrorf, direct3dPrintf, extent, parallelForEach, parallelForEachAsync, setDebugSink } from 'tessamp';
import { afterEach, expect, inject, test } from 'vitest';
import { many, zeros } from './support.js';

const THREADED = { wasm: () => many, native: () => nativeAccelerator({ threads: 5 }).defaultView };

afterEach(() => void setDebugSink());

test.for(Object.entries(THREADED))(
  'on %s, a sink may launch while an async launch prints, which still fails',
  async ([name, open], { skip }) => {
    skip(name === 'native' && inject('skipsNative'), 'There is no C compiler.');
    const [on, lines, count] = [open(), [], zeros(Int32Array, 1)];
    setDebugSink((text) => {
      lines.push(text);
      parallelForEach(on, count.extent, () => [[count], (i) => count.set(i, count.get(i) + 1)]);
    });
    const launching = parallelForEachAsync(on, extent(1e6), () => [
      [direct3dPrintf, direct3dErrorf],
      ([i]) => {
        if (i === 3) direct3dPrintf('first');
        if (i === 5) direct3dErrorf('second');
      },
    ]);
    await expect(launching).rejects.toThrow('second');
    expect([lines, count.get(0)]).toEqual([['first', 'second'], 2]);
  },
);
