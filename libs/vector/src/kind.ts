// What a vector type does, on the host and in kernels: construction, methods, swizzles, and its place in memory.
import {
  describeVector,
  elementSize,
  type Field,
  type NumberType,
  type Stage,
  type Staged,
  type StagedOp,
  type VectorKind,
} from '@tessamp/lang/internal';
import { compute, convert, isInteger, NUMBER_TYPES } from './components.js';
import { prototypeFor } from './host.js';
import type { Component } from './types.js';

const ARITHMETIC: Readonly<Record<string, StagedOp>> = { add: 'add', sub: 'sub', mul: 'mul', div: 'div', neg: 'neg' };
const INTEGER_ONLY: Readonly<Record<string, StagedOp>> = {
  mod: 'rem',
  and: '&',
  or: '|',
  xor: '^',
  not: '~',
  shl: '<<',
  shr: '>>',
};

const kinds = /*#__PURE__*/ new Map<string, Kind>();

export function kindOf(component: Component, length: number): Kind {
  let kind = kinds.get(component + length);
  if (!kind) kinds.set(component + length, (kind = new Kind(component, length)));
  return kind;
}

export class Kind implements VectorKind {
  readonly name: string;
  readonly component: Component;
  readonly length: number;
  readonly number: NumberType;
  readonly #swizzles = new Map<string, readonly number[]>();
  #prototype: object | undefined;

  constructor(component: Component, length: number) {
    this.name = component + length;
    this.component = component;
    this.length = length;
    this.number = NUMBER_TYPES[component];
  }

  create(components: number[]): object {
    return Object.freeze(Object.setPrototypeOf(components, (this.#prototype ??= prototypeFor(this)))) as object;
  }

  /** Zeros, one number repeated, or numbers and vectors joined. */
  construct<V>(stage: Stage<V>, args: readonly (V | undefined)[]): V {
    const given: (V | number)[] = [];
    for (const arg of args) {
      const items = stage.itemsOf(arg) ?? [arg];
      for (const item of items) {
        if (!stage.isNumber(item)) {
          stage.fail(`\`${this.name}\` expected numbers or vectors, got ${stage.describe(item)}.`, 'Check the call.');
        }
        given.push(item!);
      }
    }
    if (args.length === 0 || (args.length === 1 && stage.isNumber(args[0])))
      return stage.vector(this, this.#repeated(stage, given[0] ?? 0));
    if (given.length !== this.length) {
      stage.fail(
        `\`${this.name}\` expected ${this.length} components, got ${given.length}.`,
        'Give one number for all, or one for each. To shorten a vector, take a swizzle such as `v.xy`.',
      );
    }
    return stage.vector(
      this,
      given.map((item) => convert(stage, this.component, item)),
    );
  }

  /** The components of a value that must be of this kind. `what` names it. */
  componentsOf<V>(stage: Stage<V>, value: V | undefined, what: string, orNumber: boolean = false): readonly V[] {
    if (orNumber && stage.isNumber(value)) return this.#repeated(stage, value!);
    if (stage.vectorKindOf(value)?.name === this.name) return stage.itemsOf(value)!;
    return stage.fail(
      `Expected ${describeVector(this)}${orNumber ? ' or a number' : ''} as ${what}, got ${stage.describe(value)}.`,
      `Make one with \`${this.name}(…)\`.`,
    );
  }

  method(key: string): Staged | undefined {
    if (key === 'equals') return (stage, args, self) => this.#equals(stage, self, args[0]);
    if (key === 'with') return (stage, args, self) => this.#with(stage, self, args[0], args[1]);
    const table = Object.hasOwn(ARITHMETIC, key) ? ARITHMETIC : INTEGER_ONLY;
    if (!Object.hasOwn(table, key)) return undefined;
    const [op, what] = [table[key]!, `the operand of \`${key}\``];
    const count = op === 'neg' || op === '~' ? 0 : 1;
    return (stage, args, self) => {
      if (table === INTEGER_ONLY && !isInteger(this.component)) {
        stage.fail(`Only integer vectors have \`${key}\`, and this is ${describeVector(this)}.`, 'Convert it first.');
      }
      if (args.length !== count)
        stage.fail(`\`${key}\` takes ${count} argument(s), got ${args.length}.`, 'Check the call.');
      const others = count > 0 ? this.componentsOf(stage, args[0], what, true) : [];
      const own = [...this.componentsOf(stage, self, '`this`')];
      return stage.vector(
        this,
        own.map((item, k) => compute(stage, this.component, op, item, others[k])),
      );
    };
  }

  swizzle<V>(stage: Stage<V>, self: V, key: string): V | undefined {
    if (!/^[xyzwrgba]+$/.test(key)) return undefined;
    const own = stage.itemsOf(self)!;
    const picked = this.#positions(stage, key).map((k) => own[k]!);
    return picked.length === 1 ? picked[0] : stage.vector(kindOf(this.component, picked.length), picked);
  }

  /** Where one component lies in an element. `type` is the element type of one. */
  field(name: string, type: Field['type']): Field | undefined {
    const position = name.length === 1 ? 'xyzwrgba'.indexOf(name) % 4 : -1;
    if (position < 0 || position >= this.length) return undefined;
    return { name, type, offset: position * elementSize(this.number) };
  }

  #repeated<V>(stage: Stage<V>, value: V | number): V[] {
    return Array<V>(this.length).fill(convert(stage, this.component, value));
  }

  #positions<V>(stage: Stage<V>, swizzle: string): readonly number[] {
    const known = this.#swizzles.get(swizzle);
    if (known) return known;
    const spellings = ['xyzw', 'rgba'].map((letters) => letters.slice(0, this.length));
    for (const letters of spellings) {
      const positions = Array.from(swizzle, (letter) => letters.indexOf(letter));
      if (swizzle && !positions.includes(-1) && new Set(positions).size === positions.length)
        return this.#swizzles.set(swizzle, positions).get(swizzle)!;
    }
    return stage.fail(
      `\`${swizzle}\` is no swizzle of ${describeVector(this)}.`,
      `Use letters of '${spellings[0]}' or of '${spellings[1]}', each at most once. A constructor can repeat components.`,
    );
  }

  #equals<V>(stage: Stage<V>, self: V | undefined, other: V | undefined): V {
    const others = this.componentsOf(stage, other, 'the operand of `equals`', true);
    return Array.from(this.componentsOf(stage, self, '`this`'), (item, k) => stage.apply('eq', item, others[k])).reduce(
      (all, one) => stage.apply('and', all, one),
    );
  }

  #with<V>(stage: Stage<V>, self: V | undefined, key: V | undefined, value: V | undefined): V {
    const swizzle =
      stage.textOf(key) ??
      stage.fail(`\`with\` expected a swizzle, got ${stage.describe(key)}.`, "Write one, as in `v.with('x', 1)`.");
    const positions = this.#positions(stage, swizzle);
    if (positions.length === 1 && !stage.isNumber(value))
      stage.fail(`Expected a number for \`${swizzle}\`, got ${stage.describe(value)}.`, 'Pass one component.');
    const values = kindOf(this.component, positions.length).componentsOf(stage, value, `\`${swizzle}\``, true);
    const result = [...this.componentsOf(stage, self, '`this`')];
    positions.forEach((position, k) => (result[position] = values[k]!));
    return stage.vector(this, result);
  }
}
