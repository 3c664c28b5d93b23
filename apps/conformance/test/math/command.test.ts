import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { main } from '../../src/cli/program.js';

const folder = mkdtempSync(join(tmpdir(), 'tessamp-math-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

function file(name, text) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

async function math(...args) {
  const lines = [];
  for (const stream of ['log', 'error']) vi.spyOn(console, stream).mockImplementation((line) => lines.push(line));
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => lines.push(text));
  const json = file('report.json', '{}');
  await main(['math', ...args, '--json', json]);
  const code = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { code, output: lines.join('\n'), ...JSON.parse(readFileSync(json, 'utf8')) };
}

const mine = file(
  'mine.mjs',
  `export const exp = Math.exp;
   export const sloppy = (x) => Math.exp(x) * (1 + 1e-6);
   export const square = (x) => x * x;
   export const throws = () => { throw new Error('no'); };
   export const text = () => 'one';
   export const planted = (x) => (x === 1.00390625 ? 1 : x === 1.001953125 ? NaN : Math.sqrt(x));`,
);
const few = ['--samples', '20'];

describe('math', () => {
  it('measures both libraries against their bounds', async () => {
    const { code, results, version } = await math('sin', 'erff', ...few);
    expect([code, version]).toEqual([0, 1]);
    expect(results.map(({ source, name, format, limit, status }) => [source, name, format, limit, status])).toEqual([
      ['precise', 'erf', 'f32', 0.5, 'pass'],
      ['precise', 'sin', 'f32', 0.5, 'pass'],
      ['fast', 'sin', 'f32', 2, 'pass'],
      ['precise', 'sin', 'f64', 0.5, 'pass'],
    ]);
  });

  it('gives the same figures on an accelerator, and names it', async () => {
    const words = ['ldexp', 'lgamma', 'fma', 'isnan', '--format', 'f64', ...few];
    const [host, wasm] = [await math(...words), await math(...words, '--accelerator', 'wasm')];
    expect(wasm.results.map(({ figures }) => figures)).toEqual(host.results.map(({ figures }) => figures));
    expect(wasm.results[0].device).not.toBe('host');
  });

  it('measures Math with no limit, until it is given one', async () => {
    expect(await math('Math#sinh', ...few)).toMatchObject({ code: 0, results: [{ status: 'measured' }, {}] });
    const { code, output } = await math('Math#pow', '--max-ulp', '100', ...few);
    expect(code).toBe(1);
    expect(output).toContain('pow(1, NaN) gave NaN, expected 1');
  });

  it("holds a user's function to --max-ulp", async () => {
    const options = ['--as', 'exp', '--format', 'f32', '--max-ulp', '1', ...few];
    expect((await math(`${mine}#exp`, ...options)).code).toBe(0);
    const { code, output } = await math(`${mine}#sloppy`, ...options);
    expect(code).toBe(1);
    expect(output).toMatch(/exp\(.*\) gave .* ULP/);
  });

  it('takes every export with a C name, from CommonJS too', async () => {
    const path = file('old.cjs', 'module.exports = Object.assign({}, { sqrtf: Math.sqrt, helper() {} });');
    expect((await math(path, ...few)).results).toMatchObject([{ name: 'sqrt', format: 'f32' }]);
  });

  it('plots each function beside Math, and keeps names as text', async () => {
    const html = join(folder, 'page.html');
    await math(`${file('<b>&.mjs', 'export default Math.sinh;')}`, '--as', 'sinh', '--html', html, ...few);
    const page = readFileSync(html, 'utf8');
    // Each has a strip with its name, so that colour is not all that tells them apart.
    const [own, builtIn] = page.match(/<g .*?<\/g>/g);
    expect(own).toMatch(/&#60;b.*class="marks own" d="M\d/);
    expect(builtIn).toMatch(/>Math<.*class="marks Math" d="M\d/);
    expect(page).not.toContain('<b>');
  });

  it.each([
    [['sine'], /no math function "sine"/],
    [['fast#erf'], /no erf in fast/],
    [['fast', '--format', 'f64'], /no function in f64/],
    [['./absent.js#f'], /Cannot load .*no such file/],
    [[`${mine}#absent`], /exports no function "absent".*sloppy/],
    [[`${mine}#square`], /--as NAME/],
    [[`${mine}#throws`, '--as', 'exp'], /threw at \(NaN\): Error: no/],
    [[`${mine}#text`, '--as', 'exp'], /return a number, got string/],
    [['--as', 'exp'], /--as is for a function of your own/],
    [['--max-ulp', 'one'], /number of ULP/],
    [['--range', '2,1'], /LOW,HIGH/],
    [['--shard', '1/2'], /needs --exhaustive/],
    [['--exhaustive', '--shard', '3/2'], /i from 1 to n/],
    [['--exhaustive', 'powf'], /one real/],
    [['--exhaustive', '--format', 'f64'], /binary32 only/],
    [['--vectors', join(folder, 'absent')], /Cannot read the folder/],
  ])('refuses %j', async (args, message) => {
    const { code, output } = await math(...args);
    expect(code).toBe(2);
    expect(output).toMatch(message);
  });
});

describe('math --vectors', () => {
  const rows = [
    'tag\tx\texpected',
    'special\t80000000\t80000000',
    'range\t40800000\t40000000',
    'hard\t40000000\t3fb504f3',
  ];
  let count = 0;
  const check = (text, name = 'sqrt.f32.tsv') => math('--vectors', dirname(file(`vectors${count++}/${name}`, text)));

  it('checks the libraries and the oracle, however the file was saved', async () => {
    const clean = await check(rows.join('\n'));
    expect(clean).toMatchObject({ code: 0, vectors: { rows: 3, disagreements: [] }, results: [{}, {}] });
    const saved = await check(`\ufeff${rows.join('\t\r\n\r\n').toUpperCase()}\r\n`);
    expect(saved.results).toEqual(clean.results);
  });

  it('reads integers, second results and open ones', async () => {
    const text =
      'tag\tx\texpected\texp\nrange\tc020000000000000\tbfe0000000000000\t4\nspecial\t7ff0000000000000\t7ff0000000000000\t*';
    expect(await check(text, 'frexp.f64.tsv')).toMatchObject({ code: 0, vectors: { rows: 2 } });
  });

  it('fails on a row that the oracle disputes', async () => {
    const { code, output } = await check([...rows, 'hard\t40000000\t3fb504f4'].join('\n'));
    expect(code).toBe(1);
    expect(output).toMatch(/sqrt.f32.tsv:5: sqrt\(2\) is 1.41421365.* in the file, and 1.41421353/);
  });

  it.each([
    ['range\t4080000\t40000000', /8 hexadecimal digits, got "4080000"/],
    ['range\t4080000g\t40000000', /8 hexadecimal digits/],
    ['range\t*\t40000000', /8 hexadecimal digits/],
    ['range\t40800000', /3 tab-separated columns/],
    ['usual\t40800000\t40000000', /one of the tags/],
    ['range\t"40800000"x\t40000000', /Quote/],
  ])('gives the file and line of %j', async (row, message) => {
    const { code, output } = await check([...rows, '', row].join('\r\n'));
    expect(code).toBe(2);
    expect(output).toContain('sqrt.f32.tsv:6: ');
    expect(output).toMatch(message);
  });

  it('refuses a file with no header, no rows or an unknown name', async () => {
    expect((await check(rows.slice(1).join('\n'))).output).toMatch(/tsv:1: expected a tab-separated header/);
    expect((await check(rows[0])).output).toMatch(/has no rows/);
    expect((await check(rows.join('\n'), 'root.f32.tsv')).output).toMatch(/root.f32.tsv: expected a function's name/);
  });
});

describe('math --exhaustive', () => {
  // The 65,536 inputs from 1 up.
  const fromOne = ['--exhaustive', '--shard', `${0x3f80 + 1}/65536`];

  it('finds the planted faults among all the inputs of a shard', async () => {
    const { code, results } = await math(`${mine}#planted`, '--as', 'sqrt', '--max-ulp', '0.5', ...fromOne);
    expect(code).toBe(1);
    expect(results[0].figures).toMatchObject({
      count: 65536,
      correctlyRounded: 65534 / 65536,
      worst: [{ args: [1.00390625], actual: 1 }],
      wrongSpecialCount: 1,
      wrongSpecials: [{ args: [1.001953125], actual: 'NaN' }],
    });
  });

  it('agrees with a plain loop over the same inputs', async () => {
    const { fastMath } = await import('tessamp');
    const errors = Array.from({ length: 65536 }, (_, k) => 1 + k * 2 ** -23).map(
      (x) => Math.abs(fastMath.exp(x) - Math.exp(x)) * 2 ** 22,
    );
    const { figures } = (await math('fast#exp', ...fromOne)).results[0];
    expect(figures.maxUlp).toBeCloseTo(Math.max(...errors), 5);
    expect(figures.meanUlp).toBeCloseTo(errors.reduce((a, b) => a + b) / 65536, 5);
    expect(figures.correctlyRounded).toBe(errors.filter((error) => error < 0.5).length / 65536);
  });

  it('asks the oracle about close calls, and few others', async () => {
    // Around 2^-24, exp passes the tie between 1 and the next number.
    const { code, results } = await math('expf', '--exhaustive', '--shard', `${0x3380 + 1}/65536`);
    expect(code).toBe(0);
    expect(results[0].figures).toMatchObject({ count: 65536, correctlyRounded: 1, worst: [{ args: [2 ** -24] }] });
    expect(results[0].oracleCalls).toBeLessThan(40);
  });

  it('judges results that overflow or turn subnormal', async () => {
    for (const range of ['88.7,88.75', '-104,-103.9', '-87.4,-87.3']) {
      const { results } = await math('expf', 'precise', 'fast', '--exhaustive', `--range=${range}`);
      expect(results.map(({ status }) => status)).toEqual(['pass', 'pass']);
      expect(results[0].figures.correctlyRounded).toBe(1);
    }
  });

  it('sweeps lgamma through its first negative zero', async () => {
    const { results } = await math('lgammaf', '--exhaustive', '--range=-2.458,-2.456');
    expect(results).toMatchObject([{ status: 'pass', figures: { correctlyRounded: 1 } }]);
  });

  it('finds a result that is one step off, where a polynomial judges and where angles are added', async () => {
    for (const x of [0.125, 2 ** 30 + 2 ** 22]) {
      const path = file(
        `step${x}.mjs`,
        `export const sinf = (x) => Math.fround(Math.sin(x)) + (x === ${x} ? 2 ** -24 : 0);`,
      );
      const { results } = await math(path, '--exhaustive', '--range', `${x},${x * 1.001}`);
      const { count, correctlyRounded, worst } = results[0].figures;
      expect([Math.round(count * (1 - correctlyRounded)), worst[0].args]).toEqual([1, [x]]);
    }
  });

  it.each([
    ['sincosf', 1e20, '({ sin: Math.sin(x), cos: Math.cos(x) * (x === at ? 1.0001 : 1) })', 'cos'],
    ['frexpf', 3, '({ fraction: x / 4, exponent: x === at ? 3 : 2 })', 'exponent'],
    ['modff', -5, '({ fraction: x === at ? 0 : x % 1, whole: Math.trunc(x) })', 'fraction'],
    ['ilogbf', 3, 'x === at ? 2 : 1', 'value'],
    ['signbitf', 3, 'x === at', 'value'],
    ['expf', 1e-30, 'x === at ? 1 - 2 ** -24 : 1', 'value'],
    ['tanhf', 1e-30, 'x === at ? 0 : x', 'value'],
    ['logf', -3, 'x === at ? Infinity : NaN', 'value'],
    ['tgammaf', -1000, 'Math.floor(x) % 2 ? -0 : 0', 'value'],
  ])('finds the one fault in %s near %d', async (name, near, body, output) => {
    const at = Math.fround(near);
    const path = file(`one-${name}.mjs`, `const at = ${at}; export const ${name} = (x) => ${body};`);
    const range = [at * 0.9999, at * 1.0001].sort((a, b) => a - b);
    const { figures } = (await math(path, '--exhaustive', `--range=${range}`)).results[0];
    expect(Math.round(figures.count * (1 - figures.correctlyRounded))).toBe(1);
    expect(figures.wrongSpecials[0] ?? figures.worst[0]).toMatchObject({ args: [at], output });
  });

  it('runs on any accelerator', async () => {
    const { results } = await math('sqrtf', '--exhaustive', '--range', '1,1.0001', '--accelerator', 'reference');
    expect(results).toMatchObject([{ status: 'pass', figures: { count: 839 } }]);
  });

  it('splits the inputs among shards, with none twice', async () => {
    const count = async (shard) =>
      (await math('sqrtf', '--exhaustive', '--range', '1,1.03125', '--shard', shard)).results[0].figures.count;
    expect((await count('1/2')) + (await count('2/2'))).toBe(2 ** 18 + 1);
  });
});
