// Runs functions of bigints against plain JavaScript. A kernel gives JavaScript's value, and may raise a `KernelError`
// instead only where JavaScript throws, or where a result that is not wrapped at once has more than 64 bits.
import fc from 'fast-check';
import { KernelError } from 'tessamp';
import { checkSeed, type Failure, type Suite, type Tally } from '../campaign.js';
import { describeError } from '../compare.js';
import { Programs } from '../dice.js';
import type { Program } from '../generate/program.js';
import type { Target } from '../target.js';
import { EDGES, type Formula, RESULTS, writeFormula } from './program.js';

type Row = [a: bigint, b: bigint, n: number, h: number];

interface Judged {
  readonly row: Row;
  /** Nothing if JavaScript throws. */
  readonly results: readonly bigint[] | undefined;
  readonly mayFail: boolean;
}

const ROWS = 37;
/** A failure ends a launch, so each of the rows that may fail takes one of its own. */
const LONE_ROWS = 4;

const bits = fc.oneof(
  fc.constantFrom(...EDGES),
  fc.tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n), fc.bigInt(0n, 63n)).map(([x, count]) => x >> count),
);
const rows = fc.tuple(
  bits.map((x) => BigInt.asIntN(64, x)),
  bits.map((x) => BigInt.asUintN(64, x)),
  bits.map((x) => Number(BigInt.asIntN(32, x))),
  // Binary16 holds these exactly.
  fc.constantFrom(0, 1, -1, 0.5, -2.5, 3, 65504, 2 ** -24, NaN, -Infinity),
);

function judge({ source, captured, seed }: Formula): Judged[] {
  let [mayFail, isHuge] = [false, false];
  const watch = (x: bigint): bigint => {
    mayFail ||= x >= 2n ** 64n || x <= -(2n ** 64n);
    if ((isHuge = BigInt.asIntN(10_000, x) !== x)) throw new RangeError();
    return x;
  };
  const text = source.replaceAll('«', 'watch(').replaceAll('»', ')');
  const formula = new Function('watch', 'c', 'd', `return ${text}`)(watch, ...captured) as (...row: Row) => bigint[];
  return fc.sample(fc.noBias(rows), { seed, numRuns: ROWS }).flatMap((row): Judged[] => {
    [mayFail, isHuge] = [false, false];
    try {
      return [{ row, results: formula(...row), mayFail }];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return isHuge ? [] : [{ row, results: undefined, mayFail: true }];
    }
  });
}

function assemble({ source, captured: [c, d] }: Formula, judged: readonly Judged[]): Program {
  const column = (k: number, suffix: string): string => judged.map(({ row }) => row[k] + suffix).join();
  const text = `({ arrayView, copy, extent, given }) => {
    const out = given('u32', ${2 * RESULTS * judged.length}).reinterpretAs('u64');
    const signed = arrayView(BigInt64Array.of(${column(0, 'n')})), unsigned = BigUint64Array.of(${column(1, 'n')});
    const words = arrayView(Int32Array.of(${column(2, '')})), halves = arrayView(words.extent, 'f16');
    copy([${column(3, '')}], halves);
    const c = ${c}n, d = ${d}n;
    return { domain: words.extent, kernel: () => [[out, signed, unsigned, words, halves, c, d], ([i]) => {
      const results = (${source.replaceAll('«', '(').replaceAll('»', ')')})(signed.get(i), unsigned[i], words.get(i), halves.get(i));
      for (let k = 0; k < ${RESULTS}; k++) out.set(${RESULTS} * i + k, results[k]);
    }] };
  }`;
  return { source: text, launches: 1, dyadic: false, isJavaScript: true, refusals: [] };
}

export class Bigints implements Suite {
  readonly #targets: readonly Target[];

  constructor(targets: readonly Target[]) {
    this.#targets = targets;
  }

  run(seed: number, tally: Tally, maxShrinks: number): Promise<string | undefined> {
    const check = (formula: Formula, first: Failure | undefined): Promise<Failure | undefined> =>
      this.#check(formula, first ? () => {} : tally);
    return checkSeed(new Programs(writeFormula), seed, check, maxShrinks);
  }

  close(): void {
    for (const target of this.#targets) target.close();
  }

  async #check(formula: Formula, tally: Tally): Promise<Failure | undefined> {
    const judged = judge(formula);
    const lone = judged.filter(({ mayFail }) => mayFail).slice(0, LONE_ROWS);
    const launches = [judged.filter(({ mayFail }) => !mayFail), ...lone.map((one) => [one])];
    for (const { name: target, run } of this.#targets) {
      for (const launch of launches.filter(({ length }) => length > 0)) {
        const outcome = (await run(assemble(formula, launch)))!;
        const isExcused = outcome instanceof KernelError && launch[0]!.mayFail;
        tally(isExcused ? 'KernelError' : `work-items on ${target}`, launch.length);
        if (isExcused) continue;
        if (outcome instanceof Error) return { target, ...describeError(outcome) };
        const actual = new BigUint64Array(outcome[0]!.values.buffer);
        for (const [k, { row, results }] of launch.entries()) {
          const got = actual.subarray(RESULTS * k, RESULTS * (k + 1)).join(', ');
          const wanted = results ? BigUint64Array.from(results).join(', ') : 'an error';
          const given = `${row.join(', ')}, with c and d ${formula.captured.join(' and ')}`;
          if (got !== wanted) return { target, kind: 'value', detail: `For ${given}: expected ${wanted}, got ${got}.` };
        }
      }
    }
    return undefined;
  }
}
