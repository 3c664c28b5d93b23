// What plain JavaScript says that a kernel of several programs must leave in memory, and where an outcome differs.
import { describeError, type Difference } from '../compare.js';
import type { Outcome } from '../execute.js';
import type { Program } from '../generate/program.js';
import { type Discard, findDiscards } from './discards.js';
import { type PlainView, runPlain } from './plain.js';
import { assemble, type Part } from './program.js';
import { ROWS, type Setting } from './setting.js';

export class Oracle {
  readonly program: Program;
  readonly discards: readonly Discard[];
  readonly #views: readonly PlainView[][];
  readonly #discarded: ReadonlySet<string>;

  constructor(setting: Setting, parts: readonly Part[]) {
    this.program = assemble(setting, parts);
    this.#views = runPlain(this.program);
    const shared = new Set(parts.filter(({ isShared }) => isShared).map(({ slot }) => slot));
    const spread = (discard: Discard): Discard[] =>
      shared.has(discard.slot)
        ? Array.from({ length: setting.workItems }, (_, workItem) => ({ ...discard, workItem }))
        : [discard];
    const all = findDiscards(this.program).discards.flatMap(spread);
    const distinct = new Map(all.map((one) => [`${one.launch} ${one.slot} ${one.workItem}`, one]));
    this.discards = [...distinct.values()];
    this.#discarded = new Set(distinct.keys());
  }

  /** The first difference outside what is discarded. The two zeros are equal. */
  judge(outcome: Outcome): Difference | undefined {
    if (outcome instanceof Error) return describeError(outcome);
    if (outcome.length !== this.#views.flat().length)
      return { kind: 'arrays', detail: 'The number of arrays differs.' };
    for (const [launch, views] of this.#views.entries()) {
      for (const [array, { data, columns }] of views.entries()) {
        const { values } = outcome[launch * views.length + array]!;
        for (let k = 0; k < data.length; k++) {
          if (data[k] === values[k] || Object.is(data[k], values[k])) continue;
          const [row, column] = columns ? [Math.floor(k / columns), k % columns] : [-1, k];
          if (this.#discarded.has(`${launch} ${Math.floor(row / ROWS)} ${column}`)) continue;
          const place = columns ? `row ${row} has ${values[k]} at i = ${column}` : `an input has ${values[k]} at ${k}`;
          const inputs = views.flatMap((view) => (view.columns ? [] : view.data[column]!));
          const detail = `In launch ${launch}, ${place}, and ${data[k]} in JavaScript. The inputs there are [${inputs.join(', ')}].`;
          return { kind: 'value', detail };
        }
      }
    }
    return undefined;
  }
}
