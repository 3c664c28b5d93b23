// The contents of variables and objects along the path being compiled, with an undo log for going back to a branch.
import type { Cell, Class, Invalid, LocalObject, Term } from './terms.js';
import { UNDEFINED } from './terms.js';

const ALIASED: Invalid = {
  kind: 'invalid',
  problem:
    'This field may have been changed through another variable. Whether the two are one object depends on a ' +
    'branch or a loop, so the aliasing cannot be resolved at compile time.',
  remedy: 'Assign a new object, as in `p = { ...p, x }`, or use separate number variables or typed arrays.',
};

export class State {
  #clock = 1;
  readonly #trail: [Cell, Term][] = [];
  /** For each merge of two groups of objects that may alias, when the newer group was created. Loops consult it. */
  readonly links: number[] = [];

  tick(): number {
    return this.#clock++;
  }

  cell(term: Term, born: number = this.tick()): Cell {
    return { born, term, dead: false };
  }

  write(cell: Cell, term: Term): void {
    this.#trail.push([cell, cell.term]);
    cell.term = term;
  }

  mark(): number {
    return this.#trail.length;
  }

  changesSince(mark: number): Map<Cell, Term> {
    const changes = new Map<Cell, Term>();
    for (let k = mark; k < this.#trail.length; k++) {
      const [cell] = this.#trail[k]!;
      if (!cell.dead) changes.set(cell, cell.term);
    }
    return changes;
  }

  undo(mark: number): void {
    while (this.#trail.length > mark) {
      const [cell, term] = this.#trail.pop()!;
      cell.term = term;
    }
  }

  object(isArray: boolean, entries: Iterable<[string, Term]>, isMerged: boolean = false, type?: Class): LocalObject {
    const born = this.tick();
    const fields = new Map([...entries].map(([key, term]) => [key, this.cell(term, born)]));
    const object: LocalObject = { kind: 'object', born, isArray, fields, type, isMerged, group: [] };
    object.group.push(object);
    return object;
  }

  tuple(elements: readonly Term[]): LocalObject {
    return this.object(
      true,
      elements.map((element, k) => [String(k), element]),
    );
  }

  /** A merged object is a copy of its sources. After a write to one of them, reading that field of another is an error. */
  writeField(object: LocalObject, key: string, term: Term): void {
    for (const other of object.group) {
      if (other !== object && !other.isMerged && !object.isMerged) continue;
      if (!other.fields.has(key)) other.fields.set(key, this.cell(UNDEFINED, other.born));
      this.write(other.fields.get(key)!, other === object ? term : ALIASED);
    }
  }

  link(a: LocalObject, b: LocalObject): void {
    if (a.group === b.group) return;
    const [older, younger] = a.group[0]!.born < b.group[0]!.born ? [a.group, b.group] : [b.group, a.group];
    this.links.push(younger[0]!.born);
    for (const object of younger) {
      object.group = older;
      older.push(object);
    }
  }
}
