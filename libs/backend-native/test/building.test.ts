import { readdirSync, readFileSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { nativeAccelerator } from '@tessamp/backend-native';
import { forcedNativeAccelerator } from '@tessamp/backend-native/internal';
import { backendOf } from '@tessamp/runtime/internal';
import { arrayView, direct3dPrintf, explain, extent, parallelForEach, parallelForEachAsync } from 'tessamp';
import { UnsupportedFeatureError } from 'tessamp';
import { describe, expect, test, vi } from 'vitest';
import { filesIn, freshFolders, newFolder, pause, spyCompiler } from './sandbox.js';

/** Its interior and its borders are different variants. */
function stencil() {
  const data = Int32Array.from({ length: 50_000 }, (_, k) => k * 7);
  const [from, to] = [arrayView(data), arrayView(new Int32Array(data.length))];
  const expected = data.map((_, k) => data[Math.max(k - 1, 0)] + data[Math.min(k + 1, 49_999)]);
  const kernel = () => [
    [from, to],
    ([i]) => to.set(i, from.get(Math.max(i - 1, 0)) + from.get(Math.min(i + 1, 49_999))),
  ];
  return { kernel, domain: to.extent, isRight: () => to.toArray().every((value, k) => value === expected[k]) };
}

function expectToWork(accelerator) {
  const { kernel, domain, isRight } = stencil();
  parallelForEach(accelerator.defaultView, domain, kernel);
  expect(isRight()).toBe(true);
  accelerator.dispose();
}

describe('opening', () => {
  test('with no compiler gives the command that installs one', () => {
    vi.stubEnv('PATH', newFolder());
    vi.stubEnv('CC', undefined);
    expect(() => nativeAccelerator()).toThrow(UnsupportedFeatureError);
    expect(() => nativeAccelerator()).toThrow(/no `cc` on the PATH\. Install one with `(sudo|xcode-select) /);
    vi.stubEnv('CC', 'gcc-99 -m64');
    expect(() => nativeAccelerator()).toThrow(/CC names `gcc-99`, which is not a program\. Install/);
  });

  test.each([
    ['fails', 'echo "cannot find as" >&2; exit 3', /exited with status 3.*Install.*\n {2}cannot find as/],
    ['writes nothing', 'exit 0', /wrote no output/],
    ['is too old', 'set -- -U__clang_major__ -U__GNUC__ -D__GNUC__=4 "$@"', /needs GCC \d+, Clang \d+ .* is GCC 4\./],
    ['has no headers', 'set -- -nostdinc "$@"', /could not build the thread pool.*Install/],
  ])('with a compiler that %s says so', (_, script, message) => {
    const { temporary } = freshFolders();
    const compiler = spyCompiler();
    compiler.before(script);
    vi.stubEnv('CC', compiler.path);
    expect(() => nativeAccelerator()).toThrow(UnsupportedFeatureError);
    expect(() => nativeAccelerator()).toThrow(message);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('refuses bad options by name', () => {
    expect(() => nativeAccelerator({ threads: 0 })).toThrow(/`threads`.*from 1 to 256, got 0/);
    expect(() => nativeAccelerator({ flags: [] })).toThrow(/no option `flags`/);
  });

  test('takes arguments in CC, which cannot loosen the arithmetic', () => {
    vi.stubEnv('CC', `${process.env.CC ?? 'cc'} -Ofast -ffast-math`);
    const on = nativeAccelerator();
    const data = Float32Array.from({ length: 1000 }, (_, k) => [NaN, 1e-40, 0.1][k % 3] * k);
    const { fround } = Math;
    const expected = data.map((x) => (x !== x ? -1 : fround(x / 3) + fround(fround(x + 1024) - 1024)));
    const v = arrayView(data);
    parallelForEach(on.defaultView, v.extent, () => [
      [v],
      (i) => {
        const x = v.get(i);
        v.set(i, x !== x ? -1 : x / 3 + (x + 1024 - 1024));
      },
    ]);
    expect(v.toArray()).toEqual(expected);
    expect(expected[1]).toBeGreaterThan(0);
    on.dispose();
  });
});

describe('building', () => {
  const compiler = spyCompiler('my cc; $(false)');
  const open = (options?) => forcedNativeAccelerator({ compiler: compiler.path, ...options });
  /** How many kernels `action` builds. */
  const built = (action) => {
    const before = compiler.kernels().length;
    action();
    return compiler.kernels().length - before;
  };

  test('takes one run for all of a plan, none when warm, and another for damaged files or other flags', () => {
    const { cache, temporary } = freshFolders();
    expect(built(() => expectToWork(open()))).toBe(1);
    expect(compiler.kernels()[0]).toContain('run1');
    const runs = compiler.all().length;
    expectToWork(open());
    expect(compiler.all().length).toBe(runs);

    // The damage does not reach code that is loaded.
    const early = open();
    const { kernel, domain } = stencil();
    parallelForEach(early.defaultView, domain, kernel);
    for (const file of filesIn(cache)) truncateSync(file, statSync(file).size >> 1);
    expect(built(() => expectToWork(early))).toBe(0);
    expect(built(() => expectToWork(open()))).toBe(1);
    expect(built(() => expectToWork(open()))).toBe(0);

    expect(built(() => expectToWork(open({ flags: ['-O1'] })))).toBe(1);
    utimesSync(compiler.path, 1, 1);
    expect(built(() => expectToWork(open()))).toBe(1);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("passes none of the user's text to the compiler", () => {
    const on = open();
    const secretView = arrayView(new Int32Array(10));
    const [secretNumber, secretTable] = [1.5, [4, 5, 6]];
    const runs = built(() =>
      parallelForEach(on.defaultView, extent(10), () => [
        [secretView, secretNumber, secretTable, direct3dPrintf],
        function secretKernel([i]) {
          const secretLocal = new Int32Array(4);
          secretLocal[i & 3] = secretTable[i % 3];
          if (secretView.get(i) > 0) direct3dPrintf('secret */ "%d', i);
          secretView.set(i, secretLocal[1] * secretNumber);
        },
      ]),
    );
    expect([runs, secretView.get(1)]).toEqual([1, 7]);
    expect(compiler.all().join()).not.toMatch(/secret/i);
    on.dispose();
  });

  test.each([
    ['is killed', 'kill -KILL $$', /could not build a kernel: it was killed by SIGKILL/],
    ['fails', 'echo "internal compiler error"; exit 1', /exited with status 1.*\n {2}internal compiler error/],
  ])('with a compiler that %s says so, loses no data, and can be tried again', async (_, script, message) => {
    const on = open({ cache: false });
    const { kernel, domain, isRight } = stencil();
    compiler.before(script);
    expect(() => parallelForEach(on.defaultView, domain, kernel)).toThrow(message);
    await expect(async () => parallelForEachAsync(on.defaultView, domain, stencil().kernel)).rejects.toThrow(message);
    compiler.before('');
    parallelForEach(on.defaultView, domain, kernel);
    expect(isRight()).toBe(true);
    on.dispose();
  });

  test.each(['-O1', '-O0'])('with a compiler whose optimiser crashes is built again, at %s', async (level) => {
    const on = open({ cache: false });
    compiler.before(`for last; do :; done; [ "$last" = ${level} ] || { echo "internal compiler error"; exit 1; }`);
    const [blocking, awaited] = [stencil(), stencil()];
    parallelForEach(on.defaultView, blocking.domain, blocking.kernel);
    on.dispose();
    const other = open({ cache: false });
    await parallelForEachAsync(other.defaultView, awaited.domain, awaited.kernel);
    expect([blocking.isRight(), awaited.isRight()]).toEqual([true, true]);
    compiler.before('');
    other.dispose();
  });

  /** Holds the compiler until the function that it gives is called. */
  function holdCompiler() {
    const gate = newFolder();
    compiler.before(`until [ -e '${gate}/open' ]; do sleep 0.01; done`);
    return () => {
      compiler.before('');
      writeFileSync(`${gate}/open`, '');
    };
  }

  test.each(['await', 'get'])('leaves the event loop free, and then ends with %s', async (how) => {
    const on = open({ cache: false });
    const { kernel, domain, isRight } = stencil();
    const release = holdCompiler();
    const launch = parallelForEachAsync(on.defaultView, domain, kernel);
    await pause(30);
    expect(launch.waitFor(5)).not.toBe('ready');
    release();
    if (how === 'get') launch.get();
    else await launch;
    expect(isRight()).toBe(true);
    on.dispose();
  });

  test('goes on after its launch is cancelled, and serves the next', async () => {
    const [on, controller] = [open({ cache: false }), new AbortController()];
    const { kernel, domain } = stencil();
    const [before, release] = [compiler.kernels().length, holdCompiler()];
    const launch = parallelForEachAsync(on.defaultView, domain, kernel, { signal: controller.signal });
    controller.abort();
    await expect(launch).rejects.toMatchObject({ name: 'AbortError' });
    release();
    expectToWork(on);
    expect(compiler.kernels().length - before).toBe(1);
  });

  test('does not count against the timeout of its launch, or of one behind it', async () => {
    const on = open({ cache: false });
    const [first, second] = [stencil(), stencil()];
    const [release, timeout] = [holdCompiler(), 1000];
    const launches = [first, second].map(({ domain, kernel }) =>
      parallelForEachAsync(on.defaultView, domain, kernel, { timeout }),
    );
    await pause(timeout + 100);
    release();
    await Promise.all(launches);
    expect([first.isRight(), second.isRight()]).toEqual([true, true]);
    on.dispose();
  });

  test('is stopped by disposal, which leaves no file', async () => {
    const { temporary } = freshFolders();
    const on = open({ cache: false });
    const { kernel, domain } = stencil();
    const release = holdCompiler();
    const launch = parallelForEachAsync(on.defaultView, domain, kernel);
    await pause(20);
    on.dispose();
    await expect(launch).rejects.toMatchObject({ code: 'cancelled' });
    expect(readdirSync(temporary)).toEqual([]);
    release();
  });
});

test.runIf(process.platform === 'linux')('code is unloaded when its program is released, and at disposal', () => {
  const loaded = () => new Set(readFileSync('/proc/self/maps', 'utf8').match(/tessamp-build-\w+/g)).size;
  const on = nativeAccelerator();
  const backend = backendOf(on);
  const compile = vi.spyOn(backend, 'compile');
  const [before, v] = [loaded(), arrayView(new Int32Array(4))];
  parallelForEach(on.defaultView, v.extent, () => [[v], (i) => v.set(i, 1)]);
  parallelForEach(on.defaultView, v.extent, () => [[v], (i) => v.set(i, 2)]);
  const counts = [loaded()];
  backend.release(compile.mock.results[0].value);
  counts.push(loaded());
  on.dispose();
  expect([...counts, loaded()]).toEqual([before + 2, before + 1, before]);
});

test('a large kernel is several files, which link into one library', () => {
  freshFolders();
  const data = Int32Array.from({ length: 256 }, (_, k) => (k * 37) & 255);
  const [table, out] = [arrayView(data), arrayView(new Int32Array(3))];
  const lines = Array.from({ length: 2000 }, (_, k) => `s = table.get(s ^ ${k & 255});`).join('\n');
  const text = `return () => [[table, out], ([i]) => { let s = i; ${lines} out.set(i, s); }]`;
  const kernel = new Function('table', 'out', text)(table, out);
  const accelerator = nativeAccelerator();
  expect(explain(accelerator.defaultView, out.extent, kernel).code.match(/#define AT\(/g).length).toBeGreaterThan(1);
  parallelForEach(accelerator.defaultView, out.extent, kernel);
  const chase = (s) => Array.from({ length: 2000 }).reduce((at, _, k) => data[at ^ (k & 255)], s);
  expect([...out.toArray()]).toEqual([0, 1, 2].map(chase));
  accelerator.dispose();
});
