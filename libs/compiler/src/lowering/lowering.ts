// From the typed flow graph to IR, on demand: effects ask for their operands, which ask for theirs. A node is lowered
// once for each type it is asked for, at its own place in the graph, and what nothing asks for is never lowered.
import type * as ir from '@tessamp/ir';
import { Builder, constant, isFloat, isInteger, operandsOf, resultsOf, temp, valueType } from '@tessamp/ir';
import type { Position } from '@tessamp/ir';
import type { AnyFunction } from '@tessamp/lang/internal';
import { compileError } from '../errors.js';
import type { Context } from '../frontend/context.js';
import { forEachStatement } from '../frontend/graph.js';
import type { List, Node, OperatorNode, PhiNode, Place, Statement } from '../frontend/graph.js';
import type { CaptureRecorder } from '../frontend/recorder.js';
import type { MathLibrary } from '../math.js';
import { hasEffect, inferNumbers, type Numbers } from '../numbers/infer.js';
import { type ComputedNode, isNaturalConstant } from '../numbers/typing.js';
import { Bindings } from './bindings.js';
import { divide, divideToNearest, type Integer } from './integers.js';
import { clampToByte, lowerOperation } from './operations.js';
import { repairScopes } from './scopes.js';

/** What a number can be converted to. A `u8c` is a clamped `i32`. */
type Conversion = ir.ScalarType | 'u8c';

export interface Lowered {
  readonly body: ir.Body;
  readonly results: readonly ir.Value[];
  readonly bindings: Bindings;
  readonly doubles: ir.Kernel['doubles'];
  /** Where each `if` of the body stands in the source. */
  readonly branches: ReadonlyMap<ir.Instruction, Position>;
}

export class Lowering {
  readonly b: Builder = new Builder();
  readonly numbers: Numbers;
  readonly recorder: CaptureRecorder;
  readonly isLibrary: boolean;
  readonly #cx: Context;
  readonly #math: MathLibrary | undefined;
  readonly #bindings: Bindings;
  /** The instructions at each statement. An edge's `set`s come after all of its reads. */
  readonly #code = new Map<Statement, ir.Instruction[]>();
  readonly #sets = new Map<Statement, ir.Instruction[]>();
  /** A queue in the place of recursion, since chains of operands can be longer than the stack is deep. */
  readonly #tasks: { readonly at: Statement; readonly node: ComputedNode | undefined; readonly run: () => void }[] = [];
  readonly #promised = new Map<Node, Partial<Record<Conversion, ir.Temp>>>();
  readonly #fulfilled = new Map<ir.Value, ir.Value>();
  readonly #variables = new Map<Node, Partial<Record<Conversion, ir.Variable>>>();
  readonly #calls = new Map<Node, readonly ir.Temp[]>();
  readonly #results: readonly Node[];

  constructor(cx: Context, results: readonly Node[], math: MathLibrary | undefined) {
    this.#cx = cx;
    this.#math = math;
    this.#results = results;
    this.recorder = cx.recorder;
    this.isLibrary = cx.environment.isLibrary;
    this.numbers = inferNumbers(cx.list, results, cx.recorder);
    this.#bindings = new Bindings(cx.recorder);
  }

  /** `inputs` are a library function's parameters. */
  run(inputs: readonly ir.Temp[]): Lowered {
    const conditions = new Map<Statement, ir.Value>();
    forEachStatement(this.#cx.list, (at) => {
      if (at.kind === 'if')
        this.#tasks.push({ at, node: undefined, run: () => conditions.set(at, this.as(at.condition, 'bool')) });
      else if (at.kind === 'node' && hasEffect(at)) this.#form(at, this.numbers.typeOf(at));
    });
    const results = this.#results.map((node) => this.natural(node));
    const epilogue = this.b.body;
    let double: ComputedNode | undefined;
    for (const { at, node, run } of this.#tasks) {
      const code = this.b.collect(run);
      append(this.#code, at, code);
      if (node && node.id < (double?.id ?? Infinity) && code.some(needsDoubles)) double = node;
    }

    const branches = new Map<ir.Instruction, Position>();
    const flatten = (list: List): ir.Instruction[] =>
      list.flatMap((at): ir.Instruction[] => {
        const code = [...(this.#code.get(at) ?? []), ...(this.#sets.get(at) ?? [])];
        if (at.kind === 'node') return code;
        if (at.kind === 'edge') return [...flatten(at.nodes), ...code];
        if (at.kind === 'break') return [at];
        if (at.kind !== 'if') return [{ ...at, body: flatten(at.body) }];
        const branch: ir.If = {
          kind: 'if',
          condition: conditions.get(at)!,
          then: flatten(at.then),
          else: flatten(at.else),
        };
        branches.set(branch, at.position);
        return [...code, branch];
      });
    const resolve = (value: ir.Value): ir.Value => {
      while (this.#fulfilled.has(value)) value = this.#fulfilled.get(value)!;
      return value;
    };
    const whole = [...this.#bindings.prologue, ...flatten(this.#cx.list), ...epilogue];
    const repaired = repairScopes(whole, inputs, results, resolve, (original, copy) => {
      if (branches.has(original)) branches.set(copy, branches.get(original)!);
    });
    const doubles = double && { reason: this.#whyDouble(double), position: double.position };
    return { ...repaired, bindings: this.#bindings, branches, doubles };
  }

  natural(node: Node): ir.Value {
    return this.as(node, this.numbers.typeOf(node));
  }

  /** A node's value as a cast or a store would convert it. */
  as(node: Node, to: Conversion): ir.Value {
    const { b, numbers } = this;
    if (node.op === 'constant') {
      const type = to === 'u8c' ? 'f32' : to;
      const value =
        node.slot === undefined
          ? constant(type, node.value)
          : this.#bindings.parameter(node.slot, type, node.name ?? '');
      return to === 'u8c' ? clampToByte(this, value) : value;
    }
    const own = numbers.typeOf(node);
    if (node.op === 'phi' && node.armByArm) return this.#form(node, to);
    if (to !== 'u8c' && isFloat(to) && numbers.holdsProduct(node)) return this.#form(node, to);
    if (numbers.types.isQuotient(node) && (to === 'u8c' || isInteger(to))) {
      const [operands, audit] = [this.integers(node), this.audit(node)];
      return to === 'u8c'
        ? clampToByte(this, divideToNearest(b, ...operands, audit))
        : b.convert(divide(b, 'trunc', ...operands, audit), to);
    }
    return to === 'u8c' ? clampToByte(this, this.#form(node, own)) : b.convert(this.#form(node, own), to);
  }

  /** The two integer operands of a node. */
  integers({ args }: Node): [Integer, Integer] {
    const isNatural = (node: Node): boolean =>
      node.op === 'builtin' || isNaturalConstant(node) || (node.op === 'load' && /^u(8|16)/.test(node.place.element));
    return args.map((arg) => ({ value: this.natural(arg), isNatural: isNatural(arg) })) as [Integer, Integer];
  }

  audit({ position, args }: ComputedNode): ir.Operation['audit'] {
    return this.isLibrary ? undefined : { position, signedness: args.map((arg) => this.numbers.typeOf(arg)) };
  }

  callMath({ position }: OperatorNode, name: string, args: readonly ir.Value[]): ir.Value {
    const fn: AnyFunction | undefined = this.#math?.[args[0]!.type as 'f32' | 'f64'][name];
    if (!fn)
      throw compileError(
        position,
        `This needs \`${name}\` from a math library.`,
        'Give the compiler one, as the runtime does.',
      );
    return this.b.call(this.#cx.environment.library(fn).callee, args)[0]!;
  }

  /** The node, computed in a given type. */
  #form(node: ComputedNode, type: Conversion): ir.Value {
    if (node.op === 'phi') return this.b.get(this.#variable(node, type));
    const forms = this.#promised.get(node) ?? {};
    this.#promised.set(node, forms);
    if (!forms[type]) {
      const promise = (forms[type] = temp(type as ir.ScalarType));
      const run = (): void => {
        const value = this.#lower(node, promise.type);
        if (value) this.#fulfilled.set(promise, value);
      };
      this.#tasks.push({ at: node, node, run });
    }
    return forms[type];
  }

  #variable(phi: PhiNode, type: Conversion): ir.Variable {
    const forms = this.#variables.get(phi) ?? {};
    this.#variables.set(phi, forms);
    if (!forms[type]) {
      const variable = (forms[type] = { type: type === 'u8c' ? 'i32' : type });
      phi.edges.forEach((at, k) => {
        const run = (): void => append(this.#sets, at, [{ kind: 'set', variable, value: this.as(phi.args[k]!, type) }]);
        this.#tasks.push({ at, node: phi, run });
      });
    }
    return forms[type];
  }

  #lower(node: OperatorNode, type: ir.ScalarType): ir.Value | void {
    const { b } = this;
    const { position } = node;
    switch (node.op) {
      case 'load':
        return b.load(this.#access(node, node.place));
      case 'store':
        return b.emit({
          kind: 'store',
          access: this.#access(node, node.place),
          value: this.as(node.args.at(-1)!, type),
        });
      case 'atomic': {
        const args = node.args.slice(1 + 3 * node.place.rank).map((arg) => this.as(arg, type));
        const result = temp(valueType(node.place.element));
        b.emit({ kind: 'atomic', op: node.name, result, access: this.#access(node, node.place), args });
        return result;
      }
      case 'barrier':
      case 'fence':
        return b.emit({ kind: node.op, memory: node.memory, position });
      case 'report':
        return b.emit({
          kind: 'report',
          severity: node.severity,
          format: node.format,
          args: node.args.map((arg) => this.natural(arg)),
          position,
        });
      case 'result':
        return this.#call(node.args[0] as OperatorNode & { op: 'call' })[node.index];
      default:
        return lowerOperation(this, node, type);
    }
  }

  #call(node: OperatorNode & { op: 'call' }): readonly ir.Temp[] {
    if (!this.#calls.has(node)) {
      const { callee } = node;
      const results = callee.results.map(({ type }) => temp(type));
      this.#calls.set(node, results);
      const run = (): void =>
        this.b.emit({ kind: 'call', results, callee, args: node.args.map((arg) => this.natural(arg)) });
      this.#tasks.push({ at: node, node, run });
    }
    return this.#calls.get(node)!;
  }

  #access({ args, position }: OperatorNode, { root, element, rank, name }: Place): ir.Access {
    const [offset, ...rest] = args.slice(0, 1 + 3 * rank).map((arg) => this.as(arg, 'i32'));
    const part = (k: number): ir.Value[] => rest.slice(k * rank, (k + 1) * rank);
    const access = {
      element,
      offset: offset!,
      indices: part(0),
      lengths: part(1),
      strides: part(2),
      checked: !this.isLibrary,
      name,
      position,
    };
    if (root.buffer.space !== 'global') return { ...access, buffer: root.buffer };
    const view = this.#bindings.view(root, root.buffer);
    return { ...access, buffer: this.#bindings.views[view]!.buffer, view };
  }

  #whyDouble(node: ComputedNode): string {
    if (node.op === 'call') return `it calls ${node.callee.id.replace('precise.', 'preciseMath.')}`;
    if ('place' in node) return `\`${node.place.name}\` holds f64 elements`;
    return this.numbers.isWidened(node)
      ? 'a real that meets no float is made an integer or meets an f64, so it is computed as f64 unless `f32(…)` gives it a width'
      : 'it computes with f64';
  }
}

function append<K>(lists: Map<K, ir.Instruction[]>, key: K, code: ir.Instruction[]): void {
  lists.set(key, lists.get(key)?.concat(code) ?? code);
}

function needsDoubles(instruction: ir.Instruction): boolean {
  if (instruction.kind === 'call' && instruction.callee.id.startsWith('precise.')) return true;
  return [...operandsOf(instruction), ...resultsOf(instruction)].some(({ type }) => type === 'f64');
}
