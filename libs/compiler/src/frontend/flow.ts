// Builds the flow graph's branches, blocks and loops, and joins the state of the paths through them.
import type { CollectiveOp, Label, Position } from '@tessamp/ir';
import { label } from '@tessamp/ir/internal';
import { MAX_NESTING, MAX_OPERATIONS } from '../limits.js';
import { compileError } from '../errors.js';
import {
  constantNode,
  type Edge,
  isStatic,
  type List,
  type Node,
  type Operator,
  type PhiNode,
  type Region,
} from './graph.js';
import {
  admits,
  alternativesOf,
  type Arrival,
  partsOf,
  sameSignature,
  sameTerm,
  type Shape,
  shapeOf,
  withParts,
} from './shapes.js';
import { State } from './state.js';
import { type Cell, type Choice, type LocalObject, type Scalar, type Term, UNDEFINED } from './terms.js';

/** A path that has reached a join. */
interface Path {
  readonly edge: Edge;
  readonly list: List;
  readonly changes: ReadonlyMap<Cell, Term>;
  readonly result: Term;
}

/** The end of a block or a loop. */
export interface Target {
  readonly label: Label;
  readonly mark: number;
  readonly paths: Path[];
}

/** Each attempt at a loop finds more variables that need a phi. Only a value that nests deeper each time exhausts this. */
const MAX_LOOP_ATTEMPTS = 64;

const readCurrent = (cell: Cell): Term => cell.term;

export abstract class Flow {
  readonly state: State = new State();
  /** The list being written. */
  list: List = [];
  /** False after a jump, until the next join. */
  reachable = true;
  /** The source that new nodes and errors belong to. */
  at: Position;
  /** The same symbol at two points if every work-item that passes the first reaches the second: they are control equivalent. */
  reach: symbol = Symbol();
  #nodes = 0;
  #depth = 0;
  readonly #targets: Target[] = [];
  /** The phis in the fields of each merged object, which a loop's body may overwrite before its back edge needs them. */
  readonly #initial = new Map<Term, Map<Cell, Term>>();

  constructor(at: Position) {
    this.at = at;
  }

  /** The condition, or a literal if the compiler goes by its value in this launch. */
  abstract decided(condition: Node): Node;

  fail(problem: string, remedy: string): never {
    throw compileError(this.at, problem, remedy);
  }

  emit(operator: Operator, ...args: Node[]): Node {
    // With the spread first, V8 would give each node a hidden class of its own.
    const node = { kind: 'node' as const, id: this.#nextId(), position: this.at, args, ...operator };
    this.list.push(node);
    return node;
  }

  /** Compiles both arms, or the only possible one, and joins their results. */
  branch(given: Node, then: () => Term | void, otherwise: () => Term | void = () => {}): Term {
    const condition = this.decided(given);
    if (isStatic(condition)) return (condition.value ? then() : otherwise()) ?? UNDEFINED;
    const position = this.at;
    const mark = this.state.mark();
    const paths: Path[] = [];
    const [thenList, elseList] = [then, otherwise].map((arm) =>
      this.#nested(mark, () => {
        const result = arm() ?? UNDEFINED;
        if (this.reachable) paths.push(this.#leave(mark, result));
      }),
    ) as [List, List];
    this.at = position;
    this.list.push({ kind: 'if', condition, then: thenList, else: elseList, position });
    return this.#join(paths);
  }

  /** Whether a condition is known to be false here. Whatever evaluating it does is thrown away. */
  isRefuted(condition: () => Node): boolean {
    let test: Node | undefined;
    this.#nested(this.state.mark(), () => void (test = this.decided(condition())));
    return isStatic(test!) && !test.value;
  }

  /** Compiles code that may jump to its own end, with a result. */
  block(body: (end: Target) => Term | void): Term {
    const end: Target = { label: label(), mark: this.state.mark(), paths: [] };
    const position = this.at;
    this.#targets.push(end);
    const list = this.#nested(end.mark, () => {
      const result = body(end) ?? UNDEFINED;
      if (this.reachable) this.jump(end, result);
    });
    this.#targets.pop();
    if (end.paths.at(-1)?.list === list) list.pop();
    if (end.paths.some((path) => path.list !== list)) this.list.push({ kind: 'block', label: end.label, body: list });
    else for (const statement of list) this.list.push(statement);
    this.at = position;
    return this.#join(end.paths);
  }

  jump(target: Target, result: Term = UNDEFINED): void {
    target.paths.push(this.#leave(target.mark, result));
    this.list.push({ kind: 'break', label: target.label });
    this.reachable = false;
  }

  jumpUnless(condition: Node, target: Target): void {
    this.branch(
      condition,
      () => {},
      () => this.jump(target),
    );
  }

  /**
   * Compiles a body that repeats until it jumps to its exit. Whatever an attempt shows to change between iterations
   * gets a phi in the next attempt. `assigned` is a first guess, which usually makes one attempt enough.
   */
  loop(assigned: readonly Cell[], body: (exit: Target) => void): void {
    const { state } = this;
    const [position, born, mark] = [this.at, state.tick(), state.mark()];
    const examples = new Map<Cell, Arrival[]>(assigned.map((cell) => [cell, []]));
    const outerPaths = this.#targets.map((target) => target.paths.length);
    for (let attempt = 0; attempt < MAX_LOOP_ATTEMPTS; attempt++) {
      const exit: Target = { label: label(), mark, paths: [] };
      const outer = this.list.length;
      const entry = this.#leave(mark, UNDEFINED);
      const heads = new Map<Cell, { shape: Shape; term: Term }>();
      for (const [cell, earlier] of examples) {
        const arrival = { term: cell.term, read: readCurrent };
        const shape = shapeOf([arrival], { examples: earlier, born, varies: assigned.includes(cell) });
        heads.set(cell, { shape, term: this.#instantiate(shape, true) });
        this.#connect(shape, heads.get(cell)!.term, arrival, entry);
      }
      const links = state.links.length;
      const headsBorn = state.tick();
      let settled = true;
      this.#targets.push(exit);
      const list = this.#nested(mark, () => {
        for (const [cell, { term }] of heads) state.write(cell, term);
        body(exit);
        this.at = position;
        if (this.reachable) settled = this.#closeLoop(this.#leave(mark, UNDEFINED), heads, examples, born);
      });
      this.#targets.pop();
      // Writes early in the body did not know of aliases that were made later in it.
      if (settled && state.links.slice(links).every((birth) => birth > headsBorn)) {
        this.list.push({ kind: 'loop', label: exit.label, body: list });
        this.#join(exit.paths);
        // Code after an endless loop is harmless, and its callers still expect a result.
        this.reachable = true;
        return;
      }
      this.list.length = outer;
      this.#targets.forEach((target, k) => (target.paths.length = outerPaths[k]!));
    }
    this.fail(
      'The values that this loop carries keep changing shape.',
      'Keep each variable to one kind of value, and link captured objects by their positions in a list.',
    );
  }

  /** Gives what a collective makes of `values`, or nothing if `combine` gives another kind of scalar than it took. */
  collective(
    { name, source, depth, tried }: { name: CollectiveOp; source?: Node; depth: number; tried?: boolean },
    values: readonly Scalar[],
    combine: (left: readonly Scalar[], right: readonly Scalar[]) => readonly Scalar[],
  ): Scalar[] | undefined {
    const [outer, mark] = [this.list.length, this.state.mark()];
    const node = this.emit({ op: 'collective', name, memory: 'tile', tried }, ...(source ? [source] : []));
    const edges = [this.#leave(mark, UNDEFINED).edge];
    const arms = values.map((value) => [value.node]);
    const firsts: PhiNode[] = [];
    const [left, right, results] = (['left', 'right', 'result'] as const).map((role) =>
      values.map((value, k): Scalar => {
        const phi = { ...this.#phi(value.kind === 'boolean', true), args: arms[k]!, edges };
        return {
          ...value,
          node: Object.assign(phi, { shared: { collective: node, role, left: (firsts[k] ??= phi) } }),
        };
      }),
    ) as [Scalar[], Scalar[], Scalar[]];
    let combined: readonly Scalar[] = [];
    const body = this.#nested(mark, () => {
      combined = combine(left, right);
      combined.forEach((value, k) => arms[k]!.push(value.node));
      edges.push(this.#leave(mark, UNDEFINED).edge);
    });
    if (combined.some(({ kind }, k) => kind !== values[k]!.kind)) return void (this.list.length = outer);
    const collective = { node, depth } as NonNullable<Region['collective']>;
    this.list.push({ kind: 'loop', label: label(), body, collective });
    return results;
  }

  /** Connects the back edge and records what it brings. Says whether the loop's header had a phi for all that changed. */
  #closeLoop(
    back: Path,
    heads: ReadonlyMap<Cell, { shape: Shape; term: Term }>,
    examples: Map<Cell, Arrival[]>,
    born: number,
  ): boolean {
    let settled = true;
    const read = (cell: Cell): Term => back.changes.get(cell) ?? cell.term;
    for (const [cell, term] of back.changes) {
      if (cell.born >= born) continue;
      const head = heads.get(cell);
      if (head && admits(head.shape, { term, read })) this.#connect(head.shape, head.term, { term, read }, back);
      else settled = false;
      examples.set(cell, [...(examples.get(cell) ?? []), { term, read }]);
    }
    return settled;
  }

  #nextId(): number {
    if (this.#nodes >= MAX_OPERATIONS) {
      this.fail(
        `The kernel has over ${MAX_OPERATIONS} operations once its helpers are inlined, which is the limit.`,
        'Call large helpers from a loop, or split the kernel.',
      );
    }
    return this.#nodes++;
  }

  /** Writes a list of its own, and then puts the state back as it was at `mark`. */
  #nested(mark: number, write: () => void): List {
    if (++this.#depth > MAX_NESTING) {
      this.fail(
        `Branches, loops and calls nest more than ${MAX_NESTING} deep, which is the limit.`,
        'Flatten the code.',
      );
    }
    const outer = this.list;
    const inner: List = (this.list = []);
    write();
    this.state.undo(mark);
    this.list = outer;
    this.reachable = true;
    this.#depth--;
    return inner;
  }

  #leave(mark: number, result: Term): Path {
    const edge: Edge = { kind: 'edge', nodes: [] };
    this.list.push(edge);
    return { edge, list: this.list, changes: this.state.changesSince(mark), result };
  }

  #join(paths: readonly Path[]): Term {
    this.reachable = paths.length > 0;
    if (!this.reachable) return UNDEFINED;
    const readers = paths.map((path) => (cell: Cell) => path.changes.get(cell) ?? cell.term);
    const merge = (terms: Term[]): Term => {
      if (terms.every((term) => sameTerm(term, terms[0]!))) return terms[0]!;
      const arrivals = terms.map((term, k) => ({ term, read: readers[k]! }));
      const shape = shapeOf(arrivals);
      const merged = this.#instantiate(shape, false);
      arrivals.forEach((arrival, k) => this.#connect(shape, merged, arrival, paths[k]!));
      return merged;
    };
    const cells = [...new Set(paths.flatMap((path) => [...path.changes.keys()]))].filter((cell) => !cell.dead);
    const terms = cells.map((cell) => merge(readers.map((read) => read(cell))));
    const result = merge(paths.map((path) => path.result));
    cells.forEach((cell, k) => this.state.write(cell, terms[k]!));
    return result;
  }

  #phi(isBoolean: boolean, isLoop: boolean): PhiNode {
    const placed = { kind: 'node', id: this.#nextId(), position: this.at } as const;
    return { ...placed, op: 'phi', args: [], edges: [], isBoolean, isLoop };
  }

  /** A term of this shape, with a phi wherever the paths differ. */
  #instantiate(shape: Shape, isLoop: boolean): Term {
    const options = shape.map((form): Term => {
      const { term } = form;
      if (form.kind === 'same') return term;
      if (form.kind === 'scalar') return { ...form.term, node: this.#phi(term.kind === 'boolean', isLoop) };
      const parts = form.parts.map((part) => this.#instantiate(part, isLoop));
      return withParts(term, parts, (fields) => {
        const object = this.state.object((term as LocalObject).isArray, fields, true, (term as LocalObject).type);
        this.#initial.set(object, new Map([...object.fields.values()].map((cell) => [cell, cell.term])));
        for (const source of form.sources) this.state.link(object, source as LocalObject);
        return object;
      });
    });
    return options.length === 1 ? options[0]! : { kind: 'choice', selector: this.#phi(false, isLoop), options };
  }

  /** Gives the phis of `merged` their values along one path. */
  #connect(shape: Shape, merged: Term, { term: whole, read }: Arrival, path: Path): void {
    if (merged.kind === 'invalid') return;
    const feed = (phi: Node, value: Node): void => {
      (phi as PhiNode).args.push(value);
      (phi as PhiNode).edges.push(path.edge);
    };
    const chosen = alternativesOf(whole).map((term) => {
      const k = shape.findIndex((form) => sameSignature(form.term, term));
      const form = shape[k]!;
      const target = shape.length > 1 ? (merged as Choice).options[k]! : merged;
      if (form.kind === 'scalar') feed((target as Scalar).node, (term as Scalar).node);
      if (form.kind === 'compound') {
        const targets = partsOf({ term: target, read: (cell) => this.#initial.get(target)!.get(cell) ?? UNDEFINED })!;
        partsOf({ term, read })!.forEach((part, n) => this.#connect(form.parts[n]!, targets[n]!.term, part, path));
        if (target.kind === 'object' && term.kind === 'object') this.state.link(target, term);
      }
      return k;
    });
    if (shape.length === 1) return;
    const { selector } = merged as Choice;
    if (whole.kind !== 'choice') return feed(selector, constantNode(chosen[0]!));
    const outer = this.list;
    this.list = path.edge.nodes;
    feed(selector, this.emit({ op: 'pick' }, whole.selector, ...chosen.map(constantNode)));
    this.list = outer;
  }
}
