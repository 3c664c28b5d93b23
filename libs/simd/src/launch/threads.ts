// The one option that the CPU accelerators take.
import { AmpError } from '@tessamp/lang';
import { MAX_THREADS } from '../layout.js';

/** Checks an accelerator's options, and gives the count of threads that they ask for. */
export function threadsOption(accelerator: string, { threads, ...others }: { threads?: number }): number | undefined {
  const [unknown] = Object.keys(others);
  if (unknown !== undefined)
    throw new AmpError(`The ${accelerator} accelerator has no option \`${unknown}\`. Its only option is \`threads\`.`);
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS)) {
    throw new AmpError(`Expected \`threads\` to be a whole number from 1 to ${MAX_THREADS}, got ${String(threads)}.`);
  }
  return threads;
}
