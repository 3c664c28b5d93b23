// A radix sort from the least significant digit: its passes, and where the columns are between them.
import { extent } from '@tessamp/extent';
import { unchanged } from './combination.js';
import { literal } from './functions.js';
import type { Job, Vector } from './job.js';
import type { Column, KeyWord } from './keys.js';
import { groupsOf, type Pass, queuePass, type Shape } from './radix-passes.js';

/** One word of a key: which column it is made from, how, and how many of its bits count. */
export type Digits = readonly [column: number, word: KeyWord, bits: number];

/** Where the columns are between two passes. After every 2^spacing elements comes a gap. */
interface Stage {
  readonly columns: readonly Vector[];
  readonly gap: number;
}

/** A CPU does best with few passes and long runs, and a GPU with many work-items, whose counters must fit a tile. */
const CPU: Shape = { bits: 8, digits: () => 256, width: () => 1, batch: () => 8, joinsRuns: false, run: 2 ** 15 };
const GPU: Shape = { bits: 4, digits: () => 16, width: () => 64, batch: () => 4, joinsRuns: true, run: 32 };
/** In gpu.js each barrier is a pass, so joining runs doubles the time. */
const PASSES: Shape = /*#__PURE__*/ Object.assign({}, GPU, { joinsRuns: false });
/** A key of two words takes twice the registers. */
const WIDE_CPU: Shape = { bits: 8, digits: () => 256, width: () => 1, batch: () => 4, joinsRuns: false, run: 2 ** 15 };
/**
 * Evenly spread keys put the digits' places a power of two apart, where they share one set of a CPU's cache, and a pass
 * takes twice as long. A cache line's gap for each digit's share of the data spreads them.
 */
const LINE = 16;
const LEAST_SPACING = 12;
/** A shift ignores it. With it every pass's count has one power of two, so the compiler analyses a kernel once. */
const WORD = 32;
/** On x86 a shift by a variable ties up a register that the loops need. */
const WORTH_COMPILING = 2 ** 21;

/** Queues a stable sort of all the columns, by words from the least significant on. */
export function radixSort(job: Job, columns: readonly Column[], length: number, words: readonly Digits[]): void {
  const shape = job.runsTilesSerially ? (words.length > 1 ? WIDE_CPU : CPU) : job.hasCheapBarriers ? GPU : PASSES;
  const spacing = Math.max(Math.round(Math.log2(length)) - shape.bits, LEAST_SPACING);
  // With 64-bit keys, the third copy that gaps need costs more than they save.
  const gap = shape === CPU && length >= 2 ** 18 && length <= 2 ** 29 ? LINE : 0;
  const run = gap > 0 ? Math.min(shape.run, 2 ** spacing) : shape.run;
  const places = job.temporary(groupsOf(shape, length, run) * shape.digits(), 'i32');
  const home: Stage = { columns: columns.map(({ cells }) => cells), gap: 0 };
  const spare = (): Stage => ({
    columns: home.columns.map(({ extent, elementType }) =>
      job.temporary((extent[0] / length) * (length + gap * (length >> spacing)), elementType),
    ),
    gap,
  });
  const steps = words.flatMap(([column, word, bits]) =>
    Array.from({ length: Math.ceil(bits / shape.bits) }, (_, k) => ({ column, word, shift: WORD + k * shape.bits })),
  );
  const stages = [spare(), gap > 0 && steps.length > 2 ? spare() : home];
  const fix = job.runsTilesSerially && length >= WORTH_COMPILING ? literal : unchanged<number>;
  let from = home;
  steps.forEach(({ column, word, shift }, k) => {
    const to = k === steps.length - 1 && from !== home ? home : stages[k % 2]!;
    const [keys, moves] = [from.columns[column]!, movesOf(columns, from, to)];
    const [gapBefore, gapAfter] = [from.gap, to.gap];
    queuePass(job, { shape, length, run, spacing, gapBefore, gapAfter, keys, word, shift, fix, moves, places });
    from = to;
  });
  if (from === home) return;
  const moves = movesOf(columns, from, home);
  const { gap: left } = from;
  job.launch(extent(length), () => [
    [moves, spacing, left],
    ([i]) => {
      for (const { source, target, move } of moves) move(source, (i + (i >> spacing) * left) | 0, target, i);
    },
  ]);
}

function movesOf(columns: readonly Column[], from: Stage, to: Stage): Pass['moves'] {
  return columns.map(({ move }, k) => ({ source: from.columns[k]!, target: to.columns[k]!, move }));
}
