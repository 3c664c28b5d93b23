// A radix sort from the least significant digit. In each pass, every work-item counts the digits of its own run of
// keys, a scan turns the counts into places, and the work-item moves its run to those in order, which keeps it stable.
import { extent } from '@tessamp/extent';
import { AmpError } from '@tessamp/lang';
import { add, COUNTING } from './arithmetic.js';
import { type Job, runJob, type Vector } from './job.js';
import { type Column, columnOf, type KeyWord, keyWordsOf, swapped } from './keys.js';
import { checkSameSize, type Destination, destination, type Operand } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';
import { scan, storeBefore } from './scan.js';
import { sequenceOf } from './tree.js';

/** The bits of a digit, the work-items of a tile, and the keys of a work-item. None of them changes the result. */
interface Shape {
  readonly bits: number;
  readonly width: number;
  readonly run: number;
}

/** A CPU does best with few passes and long runs, and a GPU with many work-items, whose counters must fit a tile. */
const CPU: Shape = { bits: 8, width: 1, run: 2 ** 15 };
const GPU: Shape = { bits: 4, width: 64, run: 32 };

/** Sorts in place, in ascending order as a typed array's `sort` does: -0 comes before 0, and NaN comes last. */
export async function sort(data: Destination, options: AlgorithmOptions = {}): Promise<void> {
  await sortTogether([destination('data', data)], options);
}

/** Sorts `keys` in place as `sort` does, and moves each of `values` with its key. Equal keys keep their order. */
export async function sortByKey(keys: Destination, values: Destination, options: AlgorithmOptions = {}): Promise<void> {
  const operands = [destination('keys', keys), destination('values', values)] as const;
  checkSameSize(...operands);
  await sortTogether(operands, options);
}

async function sortTogether(operands: readonly [Operand, Operand?], options: AlgorithmOptions): Promise<void> {
  if (typeof options === 'function') {
    throw new AmpError(
      'A radix sort takes no comparison function. For another order, `map` to keys and use `sortByKey`.',
    );
  }
  checkOptions(options);
  const [keys, values] = operands;
  if (keys.length === 0) return;
  const all = values ? [keys, values] : [keys];
  await runJob(all, options, (job) => {
    if (values && job.overlap(keys, values)) {
      throw new AmpError('`keys` and `values` share memory. Copy one of them first.');
    }
    const shape = job.acceleratorView.accelerator.capabilities.runsTilesSerially ? CPU : GPU;
    const places = job.temporary(Math.ceil(keys.length / shape.run) * 2 ** shape.bits, 'i32');
    const original = all.map((operand) => columnOf(job, job.update(operand)));
    let columns = original;
    for (const [word, bits] of keyWordsOf(keys.type)) {
      for (let shift = 0; shift < bits; shift += shape.bits) {
        pass(job, shape, keys.length, columns, places, word, shift);
        columns = columns.map(swapped);
      }
    }
    if (columns[0]!.from !== original[0]!.from) for (const { from, to } of columns) job.copy(from, to);
  });
}

/** `places` holds one number for each digit and run, with those of a digit together. */
function pass(
  job: Job,
  { bits, width, run }: Shape,
  length: number,
  columns: readonly Column[],
  places: Vector,
  word: KeyWord,
  shift: number,
): void {
  const [digits, runs, keys] = [2 ** bits, Math.ceil(length / run), columns[0]!.from];
  const domain = extent(runs).tile(width).pad();

  job.launch(domain, () => [
    [keys, places, word, shift, digits, width, run, runs, length],
    (t) => {
      const counts = t.tileStatic('i32', digits, width);
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < digits; digit++) counts.set(digit, item, 0);
      const end = Math.min(own * run + run, length);
      for (let i = own * run; i < end; i++) {
        const digit = (word(keys, i) >>> shift) & (digits - 1);
        counts.set(digit, item, counts.get(digit, item) + 1);
      }
      for (let digit = 0; digit < digits; digit++) places.set(digit * runs + own, counts.get(digit, item));
    },
  ]);

  scan(job, sequenceOf(places, COUNTING), storeBefore(places), add, COUNTING, 0);

  job.launch(domain, () => [
    [keys, columns, places, word, shift, digits, width, run, runs, length],
    (t) => {
      const next = t.tileStatic('i32', digits, width);
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < digits; digit++) next.set(digit, item, places.get(digit * runs + own));
      const end = Math.min(own * run + run, length);
      for (let i = own * run; i < end; i++) {
        const digit = (word(keys, i) >>> shift) & (digits - 1);
        const place = next.get(digit, item);
        next.set(digit, item, place + 1);
        for (const { from, to, move } of columns) move(from, i, to, place);
      }
    },
  ]);
}
