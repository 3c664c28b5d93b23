import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { executeAsJavaScript } from '../src/execute.js';
import { minified } from '../src/minifiers.js';
import { TARGETS } from '../src/targets.js';
import { packs, WholeNumbers } from '../src/whole/campaign.js';
import { findDiscards } from '../src/whole/discards.js';
import { Oracle } from '../src/whole/oracle.js';
import { runPlain } from '../src/whole/plain.js';
import { assemble, writePart } from '../src/whole/program.js';
import { GROUP_SIZE, sample, settingOf } from '../src/whole/setting.js';

const first = 100_000 * Math.abs(fc.readConfigureGlobal().seed % 1000);
const outcomeOf = (views) => views.flat().map(({ data }) => ({ values: data }));

/** Four seeds from each of this many groups, which varies the data more than a range does. */
const spread = (groups) =>
  Array.from({ length: groups }, (_, k) => [0, 1, 2, 3].map((slot) => first + k * GROUP_SIZE + slot));

function oracleOf(seeds) {
  const setting = settingOf(seeds[0]);
  return new Oracle(
    setting,
    seeds.map((seed) => sample((dice) => writePart(dice, setting, seed), seed)),
  );
}

async function reportsOf(targets, lists = spread(40), minifying = undefined) {
  const [campaign, reports] = [new WholeNumbers(await Promise.all(targets), minifying), []];
  for (const seeds of lists) {
    for await (const report of campaign.run(seeds, () => {}, 300)) reports.push(report);
    if (reports.length > 0) break;
  }
  campaign.close();
  return reports;
}

/** A target that runs a program as JavaScript, after `edit` has put a fault into its text. */
const faulty = (edit) => ({
  name: 'faulty',
  run: async (program) => outcomeOf(runPlain({ ...program, source: edit(program.source) })),
  close() {},
});

describe('the oracle', () => {
  const oracles = spread(150).map(oracleOf);

  test('agrees with its instrumented copy, with the minified text, and with tessamp’s views on the host', async () => {
    for (const oracle of oracles) {
      const { program } = oracle;
      const spelled = (views) => views.flat().map(({ data }) => data.join());
      expect(spelled(findDiscards(program).views), program.source).toEqual(spelled(runPlain(program)));
      expect(oracle.judge(await executeAsJavaScript(program)), program.source).toBeUndefined();
      if (program.source.includes('.tile(')) continue;
      expect(oracle.judge(outcomeOf(runPlain(await minified(program, 'esbuild')))), program.source).toBeUndefined();
    }
  });

  test('sees small and wide results, and discards few', () => {
    const stored = oracles.flatMap(({ program }) =>
      runPlain(program)
        .flat()
        .filter(({ columns }) => columns),
    );
    const values = stored.flatMap(({ data }) => (data instanceof Float64Array ? [...data].filter((x) => x !== 0) : []));
    const share = (test) => values.filter((x) => test(Math.abs(x))).length / values.length;
    expect(share((x) => x < 2 ** 24)).toBeGreaterThan(0.5);
    expect(share((x) => x > 2 ** 31 && x < Infinity)).toBeGreaterThan(0.02);
    expect(share(Number.isNaN)).toBeLessThan(0.1);
    const discards = oracles.flatMap((oracle) => oracle.discards).length;
    expect(discards).toBeGreaterThan(0);
    expect(discards).toBeLessThan(0.08 * oracles.length * 4 * 16);
  });
});

describe('discards', () => {
  // Only the second work-item's square is rounded. The third's is past 2^53 too, but exact.
  const declarations = new Map([
    ['a', "given('u32', [3, 4294967295, 2147483648])"],
    ...['i32', 'u8c', 'f64'].map((type) => [`to_${type}`, `filled('${type}', -1, 4, 3)`]),
  ]);
  const setting = { declarations, workItems: 3, scales: ['wide'], isTiled: false };
  const part = (body) => ({
    slot: 0,
    helpers: new Map(),
    source: `program0: { const x = a.get(i); let y = x * x; ${body} }`,
  });
  const discarded = (body) => findDiscards(assemble(setting, [part(body)])).discards.map(({ workItem }) => workItem);

  test.each([
    'y | 0;',
    '1 << y;',
    '~-y;',
    'u32(y + x);',
    'Math.imul(2, y);',
    'y >>>= 0;',
    '(y - y) | 0;',
    '(i ? y : 0) ^ 1;',
    '(y || 1) & 1;',
    '((p) => [p])(y)[0] | 0;',
    'to_i32.set(0, i, y);',
    'atomicFetchAdd(to_i32.ref(0, 0), y);',
    'new Uint8Array(1)[0] = y;',
    'x ** 3;',
  ])('are found in %s', (body) => expect(discarded(body)).toEqual([1]));

  test.each([
    '(y % 7) | 0;',
    '(y / 3) | 0;',
    'Math.abs(y) | 0;',
    '(x ** 2) | 0;',
    '(y + Infinity) | 0;',
    '(y > 5 ? 1 : 0) | 0;',
    '(i === 1 ? 0 : y) | 0;',
    'y = 1; y | 0;',
    'to_u8c.set(0, i, y); to_f64.set(0, i, y); to_f64.get(0, i) | 0;',
  ])('are not found in %s', (body) => expect(discarded(body)).toEqual([]));

  test('excuse only their own work-item, unless the program shares memory', () => {
    const isExcused = (workItem, isShared) => {
      const oracle = new Oracle(setting, [{ ...part('to_i32.set(0, i, y);'), isShared }]);
      const outcome = outcomeOf(runPlain(oracle.program));
      outcome[1].values[workItem]++;
      return oracle.judge(outcome) === undefined;
    };
    expect([isExcused(0, false), isExcused(1, false), isExcused(0, true)]).toEqual([false, true, true]);
  });
});

describe('a campaign', () => {
  test('finds a fault that only the minified copy has', async () => {
    const refuse = async ({ source }) => (source.includes('program') ? undefined : new Error('Minified.'));
    const plain = faulty((source) => source);
    const [report] = await reportsOf([
      { ...plain, run: async (program) => (await refuse(program)) ?? plain.run(program) },
    ]);
    expect(report.text).toMatch(/fails on faulty after (esbuild|terser)\. Error: Minified/);
  });

  test('covers each seed of a range once, and no kernel spans two groups', () => {
    const lists = [...packs(29, 42, 5)];
    expect(lists.flat()).toEqual(Array.from({ length: 42 }, (_, k) => 29 + k));
    expect(lists.map(({ length }) => length)).toEqual([1, 2, 5, 5, 5, 5, 5, 5, 2, 5, 2]);
  });

  test('reports a failing program alone and shrunk, and its seed gives the report again', async () => {
    const target = faulty((source) => source.replaceAll('Math.floor', 'Math.trunc'));
    const [report] = await reportsOf([target], spread(400), []);
    expect(report.text).toMatch(new RegExp(`^Seed ${report.from} fails on faulty\\. In launch`));
    expect(report.text.match(/program\d+:/g)).toHaveLength(1);
    expect(report.text).toContain('Math.floor');
    expect(await reportsOf([target], [[report.from]], [])).toEqual([report]);
  });

  test('keeps only the programs that a fault needs, when none fails alone', async () => {
    const stopped = (source) => source.replace('program3: {', "program3: { throw new Error('Crowded.');");
    const plain = faulty((source) => (source.includes('program1:') ? stopped(source) : source));
    const target = { ...plain, run: (program) => plain.run(program).catch((error) => error) };
    const [report] = await reportsOf([target], spread(1), []);
    expect(report).toMatchObject({ from: first, count: 4 });
    expect(report.text.match(/program\d+:/g)).toEqual(['program1:', 'program3:']);
  });
});

test("whole numbers have JavaScript's value, in the code for CPUs and in that for GPUs", async () => {
  expect(await reportsOf(['reference', 'reference:gpu', 'wasm:1'].map((name) => TARGETS[name]()))).toEqual([]);
});
