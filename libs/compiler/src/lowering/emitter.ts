// Emits IR on demand: effects ask for their operands, which ask for theirs. A node is lowered once for each form that
// it is asked for, at its own place in the graph, and what nothing asks for is never lowered.
import type * as ir from '@tessamp/ir';
import { Builder, constant, temp } from '@tessamp/ir';
import type { ComparisonOp, ComputedNode, ConstantNode, Node, RoundingOp, Statement } from '../frontend/graph.js';
import type { Numbers, Use } from '../numbers/numbers.js';
import type { Bindings, HostValue } from './bindings.js';

export type FloatType = 'f32' | 'f64';

/** How a number becomes 32 bits: as a bit operator or a `Uint8ClampedArray` converts it, or after a `Math` function. */
export type IntegerMode = 'wrap' | 'clamp' | RoundingOp;

/** By the name of a form, and then by node. There are few forms and many nodes. */
type Forms<T> = Map<string, Map<Node, T>>;

interface Task {
  readonly at: Statement;
  readonly node: ComputedNode | undefined;
  run(): void;
}

export abstract class Emitter {
  readonly b: Builder = new Builder();
  readonly numbers: Numbers;
  /** The whole numbers that were computed in more than 32 bits. */
  readonly wide: Map<ComputedNode, 'f64' | 'pair'> = new Map();
  protected readonly bindings: Bindings;
  /** A queue in the place of recursion, since chains of operands can be longer than the stack is deep. */
  protected readonly tasks: Task[] = [];
  /** An edge's `set`s, which come after all of its reads. */
  protected readonly sets: Map<Statement, ir.Instruction[]> = new Map();
  /** For each collective, the variables of every form that one of its phis was asked for. */
  protected readonly components: Map<Node, Record<'left' | 'right' | 'result', ir.Variable>[]> = new Map();
  /** The statement whose task is running. */
  protected current: Statement | undefined;
  readonly #promised: Forms<ir.Temp> = new Map();
  /** How to compute each promised value that has not been yet. */
  readonly #pending = new Map<ir.Temp, () => ir.Value | void>();
  readonly #fulfilled = new Map<ir.Value, ir.Value>();
  readonly #variables: Forms<ir.Variable> = new Map();
  /** The row that the `pick` being lowered reads, if its arm is a column. */
  #row: { readonly index: ir.Value; readonly position: ir.Position } | undefined;

  constructor(numbers: Numbers, bindings: Bindings) {
    this.numbers = numbers;
    this.bindings = bindings;
  }

  /** Whether binary64 is so slow that longer integer code is better. */
  get avoidsDoubles(): boolean {
    return this.numbers.facts.emulatesDoubles;
  }

  /** A boolean, a fraction at its own width, or a value whose type is declared, such as a load. */
  abstract own(node: Node): ir.Value;
  /** A number as a float. */
  abstract float(use: Use, type: FloatType): ir.Value;
  /** A number in binary64, with no quotient and no arm of a join rounded to binary32 first. */
  abstract exact(use: Use): ir.Value;
  /** The low 32 bits of a number that is made an integer, as an `i32` or a `u32`. */
  abstract integer(use: Use, mode: IntegerMode): ir.Value;
  abstract compare(op: ComparisonOp, a: Use, b: Use): ir.Value;
  abstract callMath(node: ComputedNode, name: string, args: readonly ir.Value[]): ir.Value;

  /** A constant, converted as a typed array would convert it. */
  constant(type: ir.ScalarType, node: ConstantNode): ir.Value {
    return this.hosted(type, { name: '', evaluate: Number }, node);
  }

  /** A function of constants, which the host evaluates. */
  hosted(type: ir.ScalarType, value: HostValue, ...args: ConstantNode[]): ir.Value {
    if (args.some(({ column }) => column)) return this.#loadColumn(type, value, args);
    if (args.some(({ slot }) => slot !== undefined)) return this.bindings.parameter(type, value, args);
    return constant(type, +value.evaluate(...args.map((arg) => arg.value)));
  }

  /** One form of a node. `compute` runs later, where the node stands. */
  form(node: ComputedNode, key: string, type: ir.ScalarType, compute: () => ir.Value | void): ir.Value {
    const promise = memo(this.#promised, node, key, () => {
      const made = temp(type);
      this.#pending.set(made, compute);
      this.tasks.push({ at: node as Statement, node, run: () => this.#fulfil(made) });
      return made;
    });
    // A form that another form of the same node needs must come before that one.
    if (this.current === node) this.#fulfil(promise);
    return promise;
  }

  /** One form of a phi or a `pick`, which is made of that form of each arm. */
  joined(node: ComputedNode, key: string, type: ir.ScalarType, formOf: (arm: Use) => ir.Value): ir.Value {
    const arm = (use: Use): ir.Value => this.b.convert(formOf(use), type);
    if (node.op !== 'phi') return this.form(node, key, type, () => this.#pick(node, type, arm));
    const variable = memo(this.#variables, node.shared?.left ?? node, key, () => {
      const made = { type };
      const edges = this.numbers.graph.edgesOf(node);
      this.numbers.usesOf(node).forEach((use, k) => {
        const run = (): void => append(this.sets, edges[k]!, [{ kind: 'set', variable: made, value: arm(use) }]);
        this.tasks.push({ at: edges[k]!, node, run });
      });
      return made;
    });
    if (!node.shared) return this.b.get(variable);
    const { collective, role } = node.shared;
    const components = this.components.get(collective) ?? [];
    let component = components.find(({ left }) => left === variable);
    if (!component) components.push((component = { left: variable, right: { type }, result: { type } }));
    this.components.set(collective, components);
    return this.b.get(component[role]);
  }

  /** The value that was computed for a promised one. */
  protected resolve(value: ir.Value): ir.Value {
    while (this.#fulfilled.has(value)) value = this.#fulfilled.get(value)!;
    return value;
  }

  #fulfil(promise: ir.Temp): void {
    const compute = this.#pending.get(promise);
    this.#pending.delete(promise);
    const value = compute?.();
    if (value) this.#fulfilled.set(promise, this.b.convert(value, promise.type));
  }

  /** The host applies the function to the whole column, so a row has every form that a constant has. */
  #loadColumn(type: ir.ScalarType, value: HostValue, args: readonly ConstantNode[]): ir.Value {
    const { name, column } = args.find((arg) => arg.column)!;
    const { view, element, before } = this.bindings.column(type, value, args);
    const loaded = this.b.load({
      buffer: this.bindings.views[view]!.buffer,
      view,
      element,
      offset: this.hosted('i32', SUM, ...before),
      indices: [this.#row!.index],
      lengths: [this.constant('i32', column!.length)],
      strides: [constant('i32', 1)],
      checked: true,
      name: name!,
      position: this.#row!.position,
    });
    return this.b.convert(loaded, type);
  }

  #pick(node: ComputedNode, type: ir.ScalarType, arm: (use: Use) => ir.Value): ir.Value {
    const { b } = this;
    const [selector, ...options] = this.numbers.usesOf(node) as [Use, ...Use[]];
    const index = b.convert(this.integer(selector, 'wrap'), 'i32');
    this.#row = { index, position: node.position };
    const values = options.map(arm);
    if (values.length <= MAX_SELECTS || type === 'bool' || !values.every((value) => value.kind === 'constant')) {
      return values.reduce((rest, value, k) => b.op('select', b.op('eq', index, k), value, rest));
    }
    const data = values.map(({ value }) => value);
    return b.load({
      buffer: { space: 'constant', name: 'table', element: type, data },
      element: type,
      offset: constant('i32', 0),
      indices: [b.convert(b.op('min', b.convert(index, 'u32'), data.length - 1), 'i32')],
      lengths: [constant('i32', data.length)],
      strides: [constant('i32', 1)],
      checked: false,
      name: 'table',
      position: node.position,
    });
  }
}

const SUM: HostValue = { name: 'sum', evaluate: (...terms) => terms.reduce((a, b) => a + b, 0) };

/** Past this many, a table of literals is cheaper than a chain of selects. */
const MAX_SELECTS = 4;

function memo<T>(forms: Forms<T>, node: Node, key: string, make: () => T): T {
  const known = forms.get(key) ?? forms.set(key, new Map()).get(key)!;
  if (!known.has(node)) known.set(node, make());
  return known.get(node)!;
}

export function append<K>(lists: Map<K, ir.Instruction[]>, key: K, code: ir.Instruction[]): void {
  lists.set(key, lists.get(key)?.concat(code) ?? code);
}
