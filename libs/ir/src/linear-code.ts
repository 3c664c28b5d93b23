// Flattens structured control flow into numbered steps and jumps, for a register machine that interprets them. Its
// users choose the steps for every other kind of instruction, and their encoding.
import { LiveIntervals } from './analysis/live-intervals.js';
import { PersistentMap } from './analysis/persistent-map.js';
import { Builder, constant } from './builder.js';
import type { Access, Body, Break, Constant, GetVariable, If, Instruction, Label, Region } from './types.js';
import type { SetVariable, Temp, Value, Variable } from './types.js';

/** The number of a register, or a constant. */
export type Operand = number | Constant;

/** A `jump` goes to the step that its second operand gives, unless its first is true. */
export interface Step<Action> {
  readonly action: Action | 'move' | 'jump';
  readonly targets: readonly number[];
  readonly operands: readonly Operand[];
}

/** Each pass over them makes them anew. */
export interface Steps<Action> extends Iterable<Step<Action>> {
  readonly length: number;
}

const CHUNK_STEPS = 1024;

/** A place in the code, which is known once it is reached. */
interface Mark {
  at: number;
}

type Name = Temp | Variable;
type Symbolic = Name | Operand | Mark;
export type LeafInstruction = Exclude<Instruction, GetVariable | SetVariable | If | Region | Break>;

/** For each variable that every path has set, the earliest step that its value may come from. Undefined after a `break`. */
type Assigned = PersistentMap<Variable, number> | undefined;

function join(a: Assigned, b: Assigned): Assigned {
  return a && b ? a.merge(b, (x, y) => (x === undefined || y === undefined ? undefined : Math.min(x, y))) : (a ?? b);
}

/** The first operand of a jump that is always taken. */
export const ALWAYS: Constant = /*#__PURE__*/ constant('bool', 0);

export class LinearCode<Action> {
  readonly #entry: number;
  readonly #flattenLeaf: (instruction: LeafInstruction) => void;
  /**
   * A long kernel has a million steps, so they are not objects. Each is its action, its numbers of targets and of
   * operands, and then those. One array of them all would leave a large copy behind each time that it grew.
   */
  readonly #chunks: (Step<Action>['action'] | Symbolic)[][] = [];
  #length = 0;
  readonly #lives = new LiveIntervals();
  readonly #exits = new Map<Label, Mark & { assigned?: Assigned }>();
  #assigned: Assigned = new PersistentMap();

  /** `entry` is the number of the first step, and `inputs` hold their values before it. */
  constructor(entry: number, inputs: readonly Name[], flattenLeaf: (instruction: LeafInstruction) => void) {
    this.#entry = entry;
    this.#flattenLeaf = flattenLeaf;
    for (const name of inputs) this.#lives.mention(name, entry - 1);
  }

  /** The number of the next step. */
  get here(): number {
    return this.#entry + this.#length;
  }

  emit(action: Step<Action>['action'], targets: readonly Symbolic[], ...operands: Symbolic[]): void {
    this.keep(operands);
    for (const target of targets.filter(isName)) {
      this.#lives.mention(target, this.here, this.here);
      if (!('kind' in target)) this.#assigned = this.#assigned?.with(target, this.here);
    }
    if (this.#length++ % CHUNK_STEPS === 0) this.#chunks.push([]);
    this.#chunks.at(-1)!.push(action, targets.length, operands.length, ...targets, ...operands);
  }

  /** Makes these keep their registers up to the next step. */
  keep(operands: readonly Symbolic[]): void {
    for (const name of operands.filter(isName)) {
      const since = 'kind' in name ? undefined : (this.#assigned?.get(name) ?? this.#entry - 1);
      this.#lives.mention(name, this.here, since);
    }
  }

  append(body: Body): void {
    for (const instruction of body) this.#flatten(instruction);
  }

  /** Emits the steps that find the element of an access. */
  addressOf({ indices, strides, offset }: Access): Value {
    const b = new Builder();
    const terms = indices.map((index, d) => (d === indices.length - 1 ? index : b.op('mul', index, strides[d]!)));
    if (offset.kind !== 'constant' || offset.value !== 0) terms.push(offset);
    const address = terms.reduce((sum, term) => b.op('add', sum, term));
    this.append(b.body);
    return address;
  }

  /** Ends the code, and numbers its registers from `firstFree`. `end` is the first number that is left. */
  allocate(firstFree: number): { steps: Steps<Action>; resolve: (operand: Symbolic) => Operand; end: number } {
    const { spans, end } = this.#lives.allocate(firstFree);
    const resolve = (operand: Symbolic): Operand => {
      if (isName(operand)) return spans.get(operand)!.register;
      return typeof operand === 'object' && 'at' in operand ? constant('i32', operand.at) : operand;
    };
    const chunks = this.#chunks;
    function* each(): Iterator<Step<Action>> {
      for (const chunk of chunks) {
        let next = 0;
        const take = (count: number): Operand[] => (chunk.slice(next, (next += count)) as Symbolic[]).map(resolve);
        while (next < chunk.length) {
          const [action, targets, operands] = chunk.slice(next, (next += 3)) as [Action, number, number];
          yield { action, targets: take(targets) as number[], operands: take(operands) };
        }
      }
    }
    return { steps: { length: this.#length, [Symbol.iterator]: each }, resolve, end };
  }

  #flatten(instruction: Instruction): void {
    switch (instruction.kind) {
      case 'get':
        return this.emit('move', [instruction.result], instruction.variable);
      case 'set':
        return this.emit('move', [instruction.variable], instruction.value);
      case 'break': {
        const exit = this.#exits.get(instruction.label)!;
        exit.assigned = join(exit.assigned, this.#assigned);
        this.#assigned = undefined;
        return this.emit('jump', [], ALWAYS, exit);
      }
      case 'if': {
        const [otherwise, end, before] = [{ at: 0 }, { at: 0 }, this.#assigned];
        this.emit('jump', [], instruction.condition, otherwise);
        this.append(instruction.then);
        if (instruction.else.length > 0) this.emit('jump', [], ALWAYS, end);
        otherwise.at = this.here;
        const afterThen = this.#assigned;
        this.#assigned = before;
        this.append(instruction.else);
        this.#assigned = join(afterThen, this.#assigned);
        end.at = this.here;
        return;
      }
      case 'loop':
      case 'block': {
        const [start, end] = [{ at: this.here }, { at: 0 }];
        this.#exits.set(instruction.label, end);
        if (instruction.kind === 'loop') this.#lives.beginLoop();
        this.append(instruction.body);
        if (instruction.kind === 'loop') {
          this.emit('jump', [], ALWAYS, start);
          this.#lives.endLoop(start.at, this.here);
          this.#assigned = undefined;
        }
        this.#assigned = join(this.#assigned, this.#exits.get(instruction.label)!.assigned);
        end.at = this.here;
        return;
      }
      default:
        return this.#flattenLeaf(instruction);
    }
  }
}

function isName(operand: Symbolic): operand is Name {
  return typeof operand === 'object' && 'type' in operand && !('value' in operand);
}
