import { AmpError, kernelFunction } from '@tessamp/lang';
import { add, COUNTING, type ElementFunction, elementFunctionOf } from './arithmetic.js';
import { runJob } from './job.js';
import { type Destination, destination, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';
import { scan } from './scan.js';

/**
 * Copies the elements of `src` that `keep` accepts to the start of `dest`, in order, and gives their count. The rest of
 * `dest` stays as it is, and it may be `src`. If they do not fit, `dest` gets those that do, and the call rejects.
 */
export async function compact(
  src: Source,
  dest: Destination,
  keep: ElementFunction<boolean | number>,
  options: AlgorithmOptions = {},
): Promise<number> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  const accepts = elementFunctionOf('keep', keep, '(x) => x > 0');
  checkOptions(options);
  if (from.length === 0) return 0;
  const [{ length }, room] = [from, to.length];
  const fetched = await runJob([from, to], options, (job) => {
    const values = job.input(from);
    const kept = room > 0 ? job.update(to) : job.temporary(1, to.type);
    const count = job.temporary(1, 'i32');
    const at = kernelFunction(() => [[values, accepts], (i: number) => (accepts(values.get(i), i) ? 1 : 0)]);
    const place = kernelFunction(() => [
      [values, kept, count, length, room],
      (i: number, before: number, after: number) => {
        if (after > before && before < room) kept.set(before, values.get(i));
        if (i === length - 1) count.set(0, after);
      },
    ]);
    scan(job, { length, at }, place, add, COUNTING, 0);
    return job.fetch(count);
  });
  const count = fetched();
  if (count <= room) return count;
  throw new AmpError(`\`keep\` accepted ${count} elements, and \`dest\` has room for ${room}. Pass a longer one.`);
}
