import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { parseReport, tally } from '@tessamp/conformance';
import axe from 'axe-core';
import { afterAll, afterEach, beforeEach, describe, expect, it } from 'vitest';
import { launchChromium } from '../../conformance/test/chromium.js';
import { serveSite, type Site, Visitor } from './site.js';
import { useChromium, visit } from './support.js';

const IMPORTS = "import { arrayView, direct3dErrorf, direct3dPrintf, extent, parallelForEach, parallelForEachAsync } from 'tessamp';"; // prettier-ignore
const program = (...lines: string[]) => [IMPORTS, 'const v = arrayView(new Int32Array(4));', ...lines].join('\n');
const sourceOf = (name: string) => readFileSync(new URL(`../src/examples/${name}.ts`, import.meta.url), 'utf8');

const browser = useChromium();
const complaints: string[] = [];
let site: Site;
let user: Visitor;

beforeEach(async () => {
  site ??= await serveSite(complaints);
  user ??= new Visitor(await visit(await browser(), site.url, complaints));
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => site?.close());

function meanDifference(a: Uint8Array, b: Uint8Array): number {
  expect(a.length).toBe(b.length);
  return a.reduce((sum, value, k) => sum + Math.abs(value - b[k]!), 0) / a.length;
}

async function violations(): Promise<string[]> {
  await user.page.evaluate(axe.source);
  const found = await user.page.evaluate<axe.AxeResults>("axe.run({ iframes: false, resultTypes: ['violations'] })");
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join()}`);
}

describe('the examples', () => {
  it('start on threads, with times that say what they hold', async () => {
    expect(new Set(await user.pixels()).size).toBeGreaterThan(200);
    expect(await user.text('#devices')).toMatch(/^CPUWebAssembly SIMD on (\d+ threads|one thread) $/);
    expect(await user.text('#times')).toMatch(
      /First run.*compiling 1 kernel, sending 0 bytes, 1 launch, reading 1.05 MB/,
    );
  });

  it.each(['attractor', 'diffusion', 'mandelbrot', 'warp', 'tracer'])('%s passes the checker', async (name) => {
    await user.choose(name);
    await user.use('reference');
    expect(new Set(await user.pixels()).size).toBeGreaterThan(50);
    if (name === 'attractor') expect(await user.text('#output')).toBe('Counted 51200 of 51200 visits.\n');
  });

  it("give the checker's pictures on the GPU back ends, whose software drivers are named as such", async () => {
    await user.choose('zoom');
    const doubles = await user.pixels();
    await user.use('webgpu');
    expect(meanDifference(await user.pixels(), doubles)).toBe(0);
    expect(await user.text('#devices')).toMatch(/^software driver.*swiftshader.*say nothing of one/);
    expect(await user.text('#kernels')).toMatch(/Binary64 is done in integer arithmetic.*@compute/s);
    await user.use('gpujs');
    expect(meanDifference(await user.pixels(), doubles)).toBe(0);

    await user.choose('voronoi');
    const tiled = await user.pixels();
    expect(await user.text('#devices')).toMatch(/^software drivergpu\.js/);
    await user.use('reference');
    expect(meanDifference(await user.pixels(), tiled)).toBeLessThan(0.1);
  });

  it('hold a race, which is marked at both its ends and goes with the remedy from its report', async () => {
    await user.choose('race');
    await user.use('wasm');
    await user.press('Check for races');
    expect(await user.ending()).toBe('Failed.');
    const [write, read] = ['block.set(row, col, rings.get(left + row, top + col))', 'block.get(col, row)'];
    await user.press('Go to line 24');
    expect(await user.page.evaluate(() => String(getSelection()))).toBe(read);
    expect(await user.marked()).toEqual([write, read]);
    expect(await violations()).toEqual([]);

    const [, remedy] = /Put `(.*?)`/.exec(await user.text('#failure'))!;
    await user.type(sourceOf('race').replace(`${write};`, `${write}; ${remedy};`));
    await user.press('Check for races');
    expect(await user.ending()).toBe('Done. The checker found no fault.');
    expect(await user.marked()).toEqual([]);
  });
});

describe("a visitor's program", () => {
  const launch = (body: string, list = 'v') => `parallelForEach(v.extent, () => [[${list}], ([i]) => ${body}]);`;
  const typed = 'const typed = (x: number): number => x + Math.random();';

  it.each([
    ['CompileError', 'Math.random', [launch('v.set(i, f(i))', 'v, f'), 'function f(x) {', 'return x * Math.random();', '}']],
    ['CompileError', 'Math.random', ['class A {', 'f() { return Math.random(); }', '}', launch('v.set(i, new A().f())', 'v, A')]],
    ['CompileError', typed, [typed, launch('v.set(i, typed(i))', 'v, typed')]],
    ['CompileError[^]*Did you mean `Math.sqrt`.Go to line 4', 'o.f(i)', ['const o = { f(x) { return Math.sqr(x); } };', launch('v.set(i, o.f(i))', 'v, o')]],
    ['KernelError: out-of-range', 'v.set(i + 1, 0)', [launch('v.set(i, 0)'), launch('v.set(i + 1, 0)')]],
    ['KernelError: errorf', 'direct3dErrorf("no")]);', ['parallelForEachAsync(v.extent, () => [[direct3dErrorf], () =>', 'direct3dErrorf("no")]);']],
    ['InvalidComputeDomainError', 'parallelForEach(v.extent.tile(3), () => {});', ['parallelForEach(v.extent.tile(3), () => {});']],
    ['SyntaxError', 'let = = 1;', ['', '  let = = 1;', '']],
    ['SyntaxError', 'v.set(i, (1);', ['parallelForEach(v.extent, () => [[v], ([i]): void => {', 'const x: number = 1;', 'v.set(i, (1);', '}]);']],
    ['SyntaxError', 'let last = 1;', ['const f = () => {', 'let last = 1;', '', '']],
    ['`gian` is not defined.\nDid you mean `gain`', 'gian', ['const gain = 2;', launch('v.set(i, gian)', 'v, gian')]],
    ['`nowhere` is not defined[^]*\nDeclare it', 'nowhere', [launch('v.set(i, nowhere)')]],
    ['not in the capture list[^]*v, gain', 'gain', ['const gain = 2;', launch('v.set(i, gain)')]],
    ["no export `sum`. Import it from '@tessamp/algorithms'", 'sum', ["import { sum } from 'tessamp';", 'sum(v);']],
    ['can import tessamp and', "import 'left-pad';", ["import 'left-pad';"]],
    ['no export `nothing`', "import { nothing } from 'tessamp';", ["import { nothing } from 'tessamp';", 'nothing();']],
  ])('that fails with %s is marked at %s', async (message, marked, lines) => {
    await user.run(program(...lines));
    expect(await user.ending()).toBe('Failed.');
    expect(await user.text('#failure')).toMatch(RegExp(message));
    expect((await user.marked()).join()).toContain(marked);
    expect(await user.marked()).toHaveLength(1);
  }); // prettier-ignore

  it('is offered the imports that it lacks, one after another', async () => {
    await user.run(program(launch('v.set(i, i32(i))', 'v, i32'), 'console.log(await sum(v));'));
    await user.press('Import i32');
    await user.press('Import sum');
    await user.page.locator('#times div').first().waitFor();
    expect(await user.text('#output')).toBe('6\n');
  });

  it("has the checker's warnings marked too", async () => {
    await user.type(program(launch('v.reinterpretAs("f32").set(i, Math.log(Math.exp(i + 100.5)))')));
    await user.press('Check for races');
    await user.ending();
    expect(await user.marked('warning')).toEqual(['Math.exp(i + 100.5)']);
  });

  it.each([
    ['arrayView(extent(1, 2), Uint32Array.of(0x010203, 0xff8000))', [1, 2, 3, 255, 255, 128, 0, 255]],
    ['arrayView(extent(1, 2, 3), [1, 2, 3, 4, 5, 600])', [1, 2, 3, 255, 4, 5, 255, 255]],
    ['arrayView(extent(1, 3), [-7, NaN, 9])', [11, 16, 38, 255, 255, 0, 255, 255, 255, 243, 176, 255]],
  ])('draws %s', async (view, expected) => {
    await user.run(program(`export default ${view};`));
    expect([...(await user.pixels())]).toEqual(expected);
  });

  it('is told why its export is no picture', async () => {
    await user.run(program('export default v;'));
    await user.ending();
    expect(await user.text('#failure')).toMatch(/extent \(height, width\).* It is one of extent \(4\)/);
    expect(await user.page.locator('canvas').isVisible()).toBe(false);
  });

  it('has its text shown as text, with CRLF and a byte-order mark too', async () => {
    const markup = '<img src=x><b>$&</b>';
    const lines = [
      launch(`i === 2 && direct3dPrintf("${markup} %d", i)`, 'direct3dPrintf'),
      `console.log({ a: [1] });`,
      // As the development server's client does.
      'globalThis.console.debug("[tool] connected.");',
    ];
    await user.run(`\ufeff${program(...lines, `throw new Error("${markup}");`)}`.replaceAll('\n', '\r\n'));
    await user.ending();
    expect(await user.text('#output')).toBe(`${markup} 2\n{ a: [1] }\n`);
    expect(await user.text('#failure pre')).toBe(markup);
    expect(await user.marked()).toEqual([`throw new Error("${markup}");`]);
    expect(await user.page.locator('main :is(b, img[src=x])').count()).toBe(0);
  });

  it.each([
    ['kernel', launch('{ while (v.get(i) === 0) v.set(i, 0); }'), '#kernels summary'],
    ['flood of output', 'for (;;) console.log("again");', 'text=Output past 500 lines'],
  ])('can be stopped in an endless %s', async (_, line, sign) => {
    await user.run(program(line));
    await user.page.locator(sign).first().waitFor();
    await user.press('Stop');
    expect(await user.ending()).toBe('Stopped.');
    await expect.poll(() => user.page.workers(), { timeout: 60_000 }).toEqual([]);
  });

  it('is kept over a reload, waits for Run, and is put back only on a yes', async () => {
    await user.page.reload();
    expect(await user.ending()).toBe('Your edits were kept. Press Run.');
    await user.answer('Restore', 'dismiss');
    expect(await user.text('.cm-content')).toContain('console.log("again")');
    await user.answer('Restore', 'accept');
    expect(await user.text('.cm-content')).toContain('This should transpose');
  });
});

describe('on a GPU', () => {
  const endless = 'parallelForEach(v.extent, () => [[v], ([i]) => { while (v.get(i) === 0) v.set(i, 0); }]);';
  const works = async () => {
    await user.run(program('parallelForEach(v.extent, () => [[v], ([i]) => v.set(i, i)]);', print('v')));
    expect([await user.ending(), await user.text('#output')]).toEqual(['Done.', '0,1,2,3\n']);
  };
  const print = (view: string) => `console.log(String(await ${view}.toArrayAsync()));`;

  it('webgpu ends an endless kernel, with all that are queued behind it, and works afterwards', async () => {
    await user.type('');
    await user.use('webgpu');
    await user.run(program('for (let k = 0; k < 100; k++)', endless.replace('v.extent', 'extent(4, 2 ** 14)')));
    expect(await user.ending()).toBe('Failed.');
    expect(await user.text('#failure')).toMatch(/^The kernel ran too long.*choose wasm/s);
    expect(await user.marked()).toEqual(['v.get(i)']);
    await works();
  });

  it('webgpu gives a long loop that ends the time that it needs, even if the program catches errors', async () => {
    const hash = 'let h = 1; for (let k = 0; k < (i === 0 ? 3e6 : 0); k++) h = (h * 31 + k) | 0;';
    await user.run(
      program(
        "const wide = arrayView(extent(4096), 'i32'); console.log('once');",
        `parallelForEach(wide.extent, () => [[wide], ([i]) => { ${hash} wide.set(i, h); }]);`,
        "try { console.log((await wide.toArrayAsync())[0]); } catch { console.log('caught'); }",
      ),
    );
    await user.page.locator('#times div, .problem').first().waitFor();
    expect(await user.text('#output')).toBe(`once\n${new Function('i', `${hash} return h;`)(0)}\n`);
  });

  it('gpujs stops an endless kernel at Stop, and works afterwards', async () => {
    await user.type('');
    await user.use('gpujs');
    await user.run(program(endless));
    await user.page.locator('#kernels summary').first().waitFor();
    await user.page.waitForTimeout(1000);
    await user.press('Stop');
    expect(await user.ending()).toBe('Stopped.');
    await works();
    await user.answer('Restore', 'accept');
    await user.use('wasm');
  });
});

describe('edits', () => {
  const KEY = 'tessamp.playground.warp';
  const storage = ({ page }: Visitor) => page.evaluate(() => ({ ...localStorage }));
  /** A browser in which the first release stored an edit of one example. */
  async function returning(fragment: string): Promise<Visitor> {
    const origins = [{ origin: new URL(site.url).origin, localStorage: [{ name: KEY, value: '// mine' }] }];
    return new Visitor(
      await visit(await browser(), site.url + fragment, complaints, { storageState: { cookies: [], origins } }),
    );
  }

  it("travel in a link, which neither runs nor replaces the reader's own", async () => {
    const text = 'console.log("<b>é 😀 #&%");';
    await using author = await returning('#warp');
    await author.type(text);
    await author.press('Share');
    const link = await author.page.getByLabel('The link').inputValue();

    await using reader = await returning(new URL(link).hash);
    expect(await reader.ending()).toBe('Nothing has run. Press Run.');
    await reader.use('reference');
    expect(await reader.ending()).toBe('Nothing has run. Press Run.');
    expect(await reader.text('.cm-content')).toBe(text);
    await reader.press('Run');
    expect([await reader.ending(), await reader.text('#output')]).toEqual([
      'Done. The checker found no fault.',
      '<b>é 😀 #&%\n',
    ]);
    expect(await storage(reader)).toEqual({ [KEY]: '// mine' });

    await reader.type('// changed');
    await reader.page.waitForURL(/#link~1$/);
    await reader.page.reload();
    expect([await reader.ending(), await reader.text('.cm-content')]).toEqual([
      'Your edits were kept. Press Run.',
      '// changed',
    ]);
    await reader.choose('warp');
    expect(await reader.text('.cm-content')).toBe('// mine');

    const bomb = `${site.url}#code=${deflateSync(Buffer.alloc(2 ** 21)).toString('base64url')}`;
    for (const [address, message] of [
      [link.slice(0, -4), 'damaged'],
      [bomb, 'up to 1 MiB'],
    ]) {
      await reader.page.goto(address);
      await reader.page.locator('#notice', { hasText: message }).waitFor();
    }
  });

  it('in two tabs are both kept, and each tab is told', async () => {
    await using first = await returning('#warp');
    const second = new Visitor(await first.page.context().newPage());
    await second.page.goto(`${site.url}#warp`);
    await second.ending();
    await first.type('// first');
    await second.page.locator('#notice', { hasText: 'Another tab has changed' }).waitFor();
    await second.type('// second');
    expect(await second.text('#notice')).toContain('kept as “Textures: a warped floor (copy 1)”');
    expect(await storage(second)).toEqual({ [KEY]: '// first', [`${KEY}~1`]: '// second' });

    await first.choose('warp~1');
    expect(await first.text('.cm-content')).toBe('// second');
    await first.answer('Delete', 'accept');
    expect(await storage(first)).toEqual({ [KEY]: '// first' });
  });

  it.each([
    ['blocked', "Object.defineProperty(window, 'localStorage', { get() { throw new Error('Denied'); } }), 0"],
    ['full', "Storage.prototype.setItem = () => { throw new Error('Full'); }, 0"],
  ])('with storage %s last as long as the page, which says so and asks before it closes', async (_, script) => {
    await using visitor = await returning('#warp');
    await visitor.ending();
    await visitor.page.evaluate(script);
    await visitor.type('// unsaved');
    await visitor.choose('race');
    await visitor.choose('warp');
    expect(await visitor.text('.cm-content')).toBe('// unsaved');
    expect(await visitor.text('#notice')).toContain('not storing your edits');
    const dialog = visitor.page.waitForEvent('dialog');
    await visitor.page.close({ runBeforeUnload: true });
    expect((await dialog).type()).toBe('beforeunload');
    await (await dialog).accept();
  });
});

describe('the conformance tab', () => {
  const save = async (format: string) => {
    const download = user.page.waitForEvent('download');
    await user.page.getByRole('link', { name: `Save as ${format}` }).click();
    return readFileSync(await (await download).path(), 'utf8');
  };

  it('says what is wrong with a pattern', async () => {
    await user.page.getByRole('tab', { name: 'Playground' }).press('ArrowRight');
    await user.page.locator('#targets input:checked').nth(1).waitFor();
    await user.page.getByLabel('Cases', { exact: true }).fill('<b>nothing');
    await user.press('Run the suite');
    expect(await user.ending('suite-status')).toBe('The suite could not run.');
    expect(await user.text('#suite-failure')).toContain('<b>nothing');
  });

  it('runs cases on each accelerator, through a shutdown, and saves both reports', async () => {
    await user.page.getByLabel('Cases', { exact: true }).fill('INIT, TILE-01 FUT');
    await user.page.getByLabel('Seed', { exact: true }).fill('7');
    await user.press('Run the suite');
    expect(await user.ending('suite-status')).toBe('Done. Nothing failed.');

    const { seed, accelerators } = parseReport(await save('JSON'));
    expect([seed, ...accelerators.map(({ devicePath }) => devicePath)]).toEqual([7, 'wasm', 'webgpu']);
    const shown = accelerators.map(({ results }) => {
      const { pass, unsupported } = tally(results);
      expect(pass).toBeGreaterThan(3);
      return `${pass} passed, 0 failed, ${unsupported} unsupported, of ${results.length}`;
    });
    expect(await user.text('.tally')).toBe(shown.join('\n'));
    expect(await save('HTML')).toMatch(/^<!doctype html>.*WebGPU on a software driver.*TILE-01/is);
  });

  it('follows a link inside the report', async () => {
    const report = user.page.frameLocator('iframe');
    await report.getByRole('link', { name: 'INIT' }).click();
    expect(await report.locator(':target h2').innerText()).toBe('Shutdown');
  });

  it('fits a phone, in the dark too, and leaves the playground working', async () => {
    const width = () => user.page.evaluate(() => document.documentElement.scrollWidth);
    await user.page.setViewportSize({ width: 320, height: 640 });
    await user.page.emulateMedia({ colorScheme: 'dark' });
    expect([await width(), await violations()]).toEqual([320, []]);
    const overflow = (root: Element) => root.scrollWidth - root.clientWidth;
    expect(await user.page.frameLocator('iframe').locator('html').evaluate(overflow)).toBe(0);
    await user.page.getByRole('tab', { name: 'Playground' }).click();
    await user.press('Run');
    expect(new Set(await user.pixels()).size).toBeGreaterThan(50);
    for (const part of ['#picture', '#run', '#stop']) {
      const { y, height } = (await user.page.locator(part).boundingBox())!;
      expect([part, y >= 0 && y + height <= 640]).toEqual([part, true]);
    }
    expect([await width(), await violations()]).toEqual([320, []]);
  });
});

it('says what it lacks on a plain host, in a browser without WebGPU', async () => {
  await using bare = await launchChromium(['--disable-features=WebGPUService']);
  const other = new Visitor(await visit(bare, `${site.plainUrl}#race`, complaints));
  await other.pixels();
  expect(await other.text('#devices')).toContain('one thread (more need a cross-origin isolated page)');
  await other.use('webgpu');
  expect(await other.ending()).toBe('Failed.');
  expect(await other.text('#failure')).toContain('accelerator-unavailable');
  await other.page.getByRole('radio', { name: 'webgpu absent' }).waitFor();
});
