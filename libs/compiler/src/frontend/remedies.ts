// What a remedy needs in order to speak in the user's own names. It is gathered cheaply, and read only on a failure.
import type { Position, TiledParameter } from '@tessamp/ir';
import { nearestName } from '@tessamp/lang/internal';
import type { Term } from './terms.js';

/** A longer expression would bury the remedy. */
const MAX_SPELLING = 40;

export class Spellings {
  /** The functions that were given the tiled index, the kernel first. */
  readonly tiledParameters: TiledParameter[] = [];
  readonly #places = new WeakMap<Term, Position>();
  /** The members that were read and are not there. That is no fault until the `undefined` is used. */
  readonly #absent: { readonly owner: string; readonly key: string; readonly keys: () => Iterable<string> }[] = [];

  /** Notes that the expression at `position` gave `term`, and gives it. */
  note(position: Position | undefined, term: Term): Term {
    if (position && term.kind !== 'number') this.#places.set(term, position);
    return term;
  }

  /** The last expression that gave `term`. */
  of(term: Term): string {
    const at = this.#places.get(term);
    return at && at.end - at.start <= MAX_SPELLING ? at.source.text.slice(at.start, at.end) : '…';
  }

  noteTiledParameter(name: string, position: Position): void {
    const isKnown = this.tiledParameters.some(
      ({ position: { source, start } }) => source === position.source && start === position.start,
    );
    if (!isKnown) this.tiledParameters.push({ name, position });
  }

  noteAbsent(owner: string, key: string, keys: () => Iterable<string>): void {
    this.#absent.push({ owner, key, keys });
  }

  /** The remedy for a stray `undefined`, if a member that was read looks misspelt. */
  misspeltMember(): string | undefined {
    for (const { owner, key, keys } of this.#absent.toReversed()) {
      const all = [...keys()];
      const meant = !all.includes(key) && nearestName(key, all);
      if (meant) return `\`${owner}\` has no \`${key}\`. Did you mean \`${owner}.${meant}\`?`;
    }
    return undefined;
  }
}

/** An object's keys, with those of its classes. */
export function* keysIn(object: object): Iterable<string> {
  for (let at: object | null = object; at && at !== Object.prototype; at = Object.getPrototypeOf(at) as object | null)
    yield* Object.getOwnPropertyNames(at);
}
