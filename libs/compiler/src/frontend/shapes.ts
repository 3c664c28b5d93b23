// What terms from several paths have in common. A shape says which parts agree, and which need a phi.
import { type Node, sameNode } from './graph.js';
import {
  boolean,
  type Cell,
  type Invalid,
  isScalar,
  type LocalObject,
  number,
  type Scalar,
  type Term,
  type View,
} from './terms.js';

/** A term, and the contents of cells on the path that brings it. */
export interface Arrival {
  readonly term: Term;
  readonly read: (cell: Cell) => Term;
}

export type Form =
  | { readonly kind: 'same'; readonly term: Term }
  | { readonly kind: 'scalar'; readonly term: Scalar }
  /** `sources` are built like `term`, and their parts differ. */
  | {
      readonly kind: 'compound';
      readonly term: Term;
      readonly parts: readonly Shape[];
      readonly sources: readonly Term[];
    };

/** One form for each signature that arrives. */
export type Shape = readonly Form[];

const CARRIED: Invalid = {
  kind: 'invalid',
  problem:
    'This may be a function, a class or a local array from an earlier iteration of a loop, which no longer exists.',
  remedy: 'Declare it before the loop.',
};

export function alternativesOf(term: Term): readonly Term[] {
  return term.kind === 'choice' ? term.options : [term];
}

function keysOf(object: LocalObject): string[] {
  return [...object.fields.keys()].sort();
}

/** Terms with one signature can be merged part by part. */
export function sameSignature(a: Term, b: Term): boolean {
  if (a === b) return true;
  switch (a.kind) {
    case 'string':
      return b.kind === a.kind && a.text === b.text;
    case 'object':
      return (
        b.kind === a.kind &&
        a.isArray === b.isArray &&
        a.type === b.type &&
        JSON.stringify(keysOf(a)) === JSON.stringify(keysOf(b))
      );
    case 'coordinates':
      return b.kind === a.kind && a.type === b.type && a.components.length === b.components.length;
    case 'vector':
      return b.kind === a.kind && a.type.name === b.type.name;
    case 'reference':
      return b.kind === a.kind && a.isAtomic === b.isAtomic && sameSignature(a.view, b.view);
    case 'view':
      return (
        b.kind === a.kind &&
        (['root', 'element', 'readonly', 'isTypedArray'] as const).every((key) => a[key] === b[key]) &&
        a.composite?.name === b.composite?.name &&
        sameNode(a.strides.at(-1)!, b.strides.at(-1)!) &&
        a.fixed.length === b.fixed.length &&
        a.lengths.length === b.lengths.length
      );
    case 'closure':
    case 'builtin':
    case 'class':
      return false;
    case 'captured':
      return b.kind === a.kind && a.slot === b.slot && !!a.index && !!b.index;
    default:
      return a.kind === b.kind;
  }
}

export function partsOf({ term, read }: Arrival): Arrival[] | undefined {
  const nodes = (...lists: (readonly Node[])[]): Arrival[] =>
    lists.flat().map((node) => ({ term: number(node), read }));
  switch (term.kind) {
    case 'object':
      return keysOf(term).map((key) => ({ term: read(term.fields.get(key)!), read }));
    case 'bigint':
      return [
        ...nodes([term.low, term.high, term.validBits]),
        ...[term.fits, term.negative].map((flag) => ({ term: boolean(flag), read })),
      ];
    case 'coordinates':
      return nodes(term.components, term.tile);
    case 'vector':
      return nodes(term.components);
    case 'captured':
      return term.index && nodes([term.index]);
    case 'view':
      return nodes([term.offset], term.fixed, term.lengths, term.strides.slice(0, -1));
    case 'reference':
      return [{ term: term.view, read }, ...nodes(term.indices)];
    default:
      return undefined;
  }
}

/** The inverse of `partsOf`. */
export function withParts(like: Term, parts: Term[], makeObject: (fields: [string, Term][]) => Term): Term {
  const take = (count: number): Node[] => parts.splice(0, count).map((part) => (part as Scalar).node);
  switch (like.kind) {
    case 'object':
      return makeObject([...like.fields.keys()].map((key) => [key, parts[keysOf(like).indexOf(key)]!]));
    case 'bigint': {
      const [low, high, validBits, fits, negative] = take(5) as [Node, Node, Node, Node, Node];
      return { kind: 'bigint', low, high, validBits, fits, negative };
    }
    case 'coordinates':
      return { ...like, components: take(like.components.length), tile: take(like.tile.length) };
    case 'vector':
      return { ...like, components: take(parts.length) };
    case 'captured':
      return { ...like, index: take(1)[0]! };
    case 'view': {
      const [offset, fixed, lengths] = [take(1)[0]!, take(like.fixed.length), take(like.lengths.length)];
      return { ...like, offset, fixed, lengths, strides: [...take(parts.length), like.strides.at(-1)!] };
    }
    case 'reference':
      return { ...like, view: parts.shift() as View, indices: take(parts.length) };
    default:
      return like;
  }
}

export function sameTerm(a: Term, b: Term): boolean {
  if (a === b) return true;
  if (isScalar(a)) return isScalar(b) && a.kind === b.kind && sameNode(a.node, b.node);
  return ['string', 'undefined', 'null', 'invalid'].includes(a.kind) && sameSignature(a, b);
}

/** When a term was created, for those with an identity: functions, classes and local arrays. Others give 0. */
function birthOf(term: Term): number {
  if (term.kind === 'closure' || term.kind === 'builtin' || term.kind === 'class') return term.born;
  if (term.kind === 'object') return term.type?.born ?? 0;
  return term.kind === 'view' ? term.root.born : term.kind === 'reference' ? term.view.root.born : 0;
}

export interface LoopArrivals {
  /** What earlier attempts at the loop's body brought back. Their nodes are gone, so only their shapes count. */
  readonly examples: readonly Arrival[];
  /** The clock when the loop began. */
  readonly born: number;
  /** Assume that every number changes. */
  readonly varies: boolean;
}

export function shapeOf(arrivals: readonly Arrival[], loop?: LoopArrivals): Shape {
  const groups: { present: Arrival[]; examples: Arrival[]; term: Term }[] = [];
  const add = ({ term: whole, read }: Arrival, list: 'present' | 'examples'): void => {
    for (const option of alternativesOf(whole)) {
      const term = list === 'examples' && birthOf(option) >= loop!.born ? CARRIED : option;
      let group = groups.find((other) => sameSignature(other.term, term));
      if (!group) groups.push((group = { present: [], examples: [], term }));
      group[list].push({ term, read });
    }
  };
  for (const arrival of arrivals) add(arrival, 'present');
  for (const example of loop?.examples ?? []) add(example, 'examples');
  const invalid = groups.find(({ term }) => term.kind === 'invalid');
  if (invalid) return [{ kind: 'same', term: invalid.term }];

  return groups.map(({ present, examples, term }): Form => {
    const agrees = present.length > 0 && [...present, ...examples].every((other) => sameTerm(other.term, term));
    if (agrees && !(loop?.varies && term.kind !== 'view')) return { kind: 'same', term };
    if (isScalar(term)) return { kind: 'scalar', term };
    const [presentParts, exampleParts] = [present.map(partsOf), examples.map(partsOf)];
    const first = presentParts[0] ?? exampleParts[0];
    if (!first) return { kind: 'same', term };
    const column = (rows: (Arrival[] | undefined)[], k: number): Arrival[] => rows.map((row) => row![k]!);
    // Beyond its two words, a bigint's parts seldom change, and a phi would hide that they are constants.
    const varies = (k: number): boolean => loop!.varies && (term.kind !== 'bigint' || k < 2);
    const parts = first.map((_, k) =>
      shapeOf(column(presentParts, k), loop && { ...loop, examples: column(exampleParts, k), varies: varies(k) }),
    );
    return { kind: 'compound', term, parts, sources: [...present, ...examples].map((source) => source.term) };
  });
}

/** Whether a loop header of this shape has a phi for every part in which the back edge's term differs. */
export function admits(shape: Shape, { term: whole, read }: Arrival): boolean {
  if (shape[0]!.term.kind === 'invalid') return true;
  return alternativesOf(whole).every((term) => {
    const form = shape.find((candidate) => sameSignature(candidate.term, term));
    if (form?.kind === 'compound') return partsOf({ term, read })!.every((part, k) => admits(form.parts[k]!, part));
    return form?.kind === 'scalar' || (form !== undefined && sameTerm(form.term, term));
  });
}
