// From the flow graph to IR: the effects and the control flow, and for each number the module that lowers its kind.
import type * as ir from '@tessamp/ir';
import { contains, isFloat, operandsOf, type Position, resultsOf, temp, valueType } from '@tessamp/ir';
import { label, oncePerFunction } from '@tessamp/ir/internal';
import { compileError } from '../errors.js';
import {
  type ComparisonOp,
  type ComputedNode,
  constantNode,
  forEachStatement,
  isJoin,
  type List,
  type Node,
} from '../frontend/graph.js';
import type { OperatorNode, Place, Statement } from '../frontend/graph.js';
import { declaredType } from '../numbers/kinds.js';
import { hasEffect } from '../numbers/live.js';
import type { Numbers, Use } from '../numbers/numbers.js';
import type { Speculation } from '../numbers/speculation.js';
import type { Bindings } from './bindings.js';
import { compare } from './comparisons.js';
import { lowerIndex, toInteger } from './conversions.js';
import { append, Emitter, type FloatType, type IntegerMode } from './emitter.js';
import { floatOperation } from './floats.js';
import { Guards } from './guards.js';
import { anyHighWord } from './pairs.js';
import { repairScopes } from './scopes.js';
import { smallWhole } from './wholes.js';
import { exactFloat, hasSignedZero, wholeToFloat } from './wide-wholes.js';

/** The compiled function behind one of `Math`'s, at one width. */
export type MathFunctions = (type: FloatType, name: string) => ir.IrFunction | undefined;

/** Those that can leave binary32's range. */
const GROWING_FUNCTIONS = ['exp', 'expm1', 'pow', 'sinh', 'cosh', 'hypot'];

export interface Lowered {
  readonly body: ir.Body;
  readonly results: readonly ir.Value[];
  /** Where each `if` of the body stands in the source. */
  readonly branches: ReadonlyMap<ir.Instruction, Position>;
  /** The nodes that were lowered with binary64 values. */
  readonly doubles: ReadonlySet<ComputedNode>;
  readonly wide: Emitter['wide'];
  /** The whole numbers whose -0 may be stored or meet a fraction, where 0 would do as well. */
  readonly signedZeros: readonly Node[];
}

/** One of a guarded kernel's two paths. The fast one's result says whether the work-item must start again on the other. */
export interface Path {
  readonly speculation: Speculation;
  readonly isFast: boolean;
}

export class Lowering extends Emitter {
  readonly #math: MathFunctions;
  readonly #speculation: Speculation | undefined;
  readonly #guarded: Numbers | undefined;
  readonly #signedZeros: Node[] = [];
  readonly #guards = new Guards(this);
  readonly #code = new Map<Statement, ir.Instruction[]>();
  readonly #conditions = new Map<Statement, ir.Value>();
  readonly #sources = new Map<Node, ir.Value>();
  readonly #calls = new Map<Node, readonly ir.Temp[]>();
  readonly #branches = new Map<ir.Instruction, Position>();
  /** A kernel may be lowered twice into one body, so each lowering has labels of its own. */
  readonly #labels = new Map<ir.Label, ir.Label>();

  constructor(numbers: Numbers, bindings: Bindings, math: MathFunctions, path?: Path) {
    super(path?.isFast ? path.speculation.numbers : numbers, bindings);
    this.#math = math;
    this.#speculation = path?.isFast ? path.speculation : undefined;
    this.#guarded = path?.speculation.numbers;
  }

  /** `inputs` are a library function's parameters. The body leaves the reads of a kernel's parameters to the caller. */
  run(inputs: readonly ir.Temp[]): Lowered {
    const { b } = this;
    const { graph } = this.numbers;
    forEachStatement(graph.list, (at) => {
      if (at.kind === 'if')
        this.tasks.push({ at, node: undefined, run: () => this.#conditions.set(at, this.own(at.condition)) });
      else if (at.kind === 'node' && hasEffect(at)) this.own(at);
    });
    for (const [node, limit] of this.#speculation?.guards ?? []) this.#guard(node as ComputedNode, limit);
    const results = graph.results.map((node) => this.#natural({ node }));
    const epilogue = b.body;
    const doubles = new Set<ComputedNode>();
    // Tasks add more. Those that are done are let go, since their closures hold much of the memory.
    while (this.tasks.length > 0) {
      for (const { at, node, run } of this.tasks.splice(0)) {
        this.current = at;
        const code = b.collect(run);
        append(this.#code, at, code);
        if (node && code.some(needsDoubles)) doubles.add(node);
      }
    }
    const whole = b.collect(() => {
      if (this.#speculation) results.push(this.#guards.around(() => this.#flatten(graph.list)));
      else this.#flatten(graph.list);
    });
    const given = [...inputs, ...this.bindings.prologue.map(({ result }) => result)];
    const repaired = repairScopes(
      [...whole, ...epilogue],
      given,
      results,
      (value) => this.resolve(value),
      (original, copy) => {
        if (this.#branches.has(original)) this.#branches.set(copy, this.#branches.get(original)!);
      },
    );
    return { ...repaired, branches: this.#branches, doubles, wide: this.wide, signedZeros: this.#signedZeros };
  }

  override own(node: Node): ir.Value {
    if (node.op === 'constant') return this.constant('bool', node);
    const declared = declaredType(node);
    if (node.op === 'phi' && declared) return this.joined(node, 'own', declared, (arm) => this.own(arm.node));
    if (declared) return this.form(node, 'own', declared, () => this.#lowerDeclared(node as OperatorNode, declared));
    return this.#fraction(node, this.numbers.widthOf(node));
  }

  override float(use: Use, type: FloatType): ir.Value {
    const { node } = use;
    if (node.op === 'constant') return this.constant(type, node);
    return this.numbers.isWhole(node) ? wholeToFloat(this, use, type) : this.b.convert(this.own(node), type);
  }

  override exact(use: Use): ir.Value {
    const { node } = use;
    return node.op !== 'constant' && this.numbers.hasExactForm(node)
      ? this.#fraction(node, 'f64')
      : this.float(use, 'f64');
  }

  override integer(use: Use, mode: IntegerMode): ir.Value {
    return toInteger(this, use, mode);
  }

  override compare(op: ComparisonOp, a: Use, b: Use): ir.Value {
    return compare(this, op, a, b);
  }

  override callMath({ position }: ComputedNode, name: string, args: readonly ir.Value[]): ir.Value {
    const callee = this.#math(args[0]!.type as FloatType, name);
    if (!callee) {
      throw compileError(
        position,
        `This needs \`${name}\` from a math library.`,
        'Give the compiler one, as the runtime does.',
      );
    }
    const result = temp(args[0]!.type);
    const isAudited = result.type === 'f32' && GROWING_FUNCTIONS.includes(name);
    this.b.emit({ kind: 'call', results: [result], callee, args, ...(isAudited && { audit: position }) });
    return result;
  }

  #fraction(node: ComputedNode, type: FloatType): ir.Value {
    const operand = (use: Use): ir.Value =>
      this.#settled(node, use, type === 'f64' ? this.exact(use) : this.float(use, type));
    if (isJoin(node)) return this.joined(node, type, type, operand);
    return this.form(node, type, type, () => floatOperation(this, node, this.numbers.usesOf(node).map(operand)));
  }

  /**
   * An operand, with a zero whose sign is the same on both paths. Integers have no -0, so the exact path must lose it
   * too: a whole gang is redone when one lane fails a guard, and the sign would depend on the width of the vectors.
   */
  #settled(user: ComputedNode, use: Use, value: ir.Value): ir.Value {
    const { b, numbers } = this;
    const isLoose = isFloat(value.type) && numbers.isWhole(use.node) && hasSignedZero(this, use);
    if (!isLoose || !numbers.ignoresSign(user, use)) return value;
    this.#signedZeros.push(use.node);
    return this.#guarded?.dependsOnGuards(use.node) ? b.op('select', b.op('eq', value, 0), 0, value) : value;
  }

  /** A value in the narrowest type that holds it. */
  #natural(use: Use): ir.Value {
    const { numbers } = this;
    const { node } = use;
    if (node.op !== 'constant' && (declaredType(node) || !numbers.isWhole(node))) return this.own(node);
    if (!numbers.isWhole(node))
      return this.float(use, node.op === 'constant' && numbers.facts.isBeyondBinary32(node) ? 'f64' : 'f32');
    return numbers.isSmall(use) && !numbers.keepsSign(node) ? smallWhole(this, use).value : exactFloat(this, use);
  }

  #converted(use: Use, type: ir.ScalarType): ir.Value {
    if (type === 'bool') return this.own(use.node);
    if (use.node.op === 'constant') return this.constant(type, use.node);
    return isFloat(type) ? this.float(use, type) : this.b.convert(this.integer(use, 'wrap'), type);
  }

  #lowerDeclared(node: OperatorNode, type: ir.ScalarType): ir.Value | void {
    const { b, numbers } = this;
    const { position } = node;
    const uses = numbers.usesOf(node);
    const [first, second] = uses as [Use, Use];
    const operand = (use: Use, as: ir.ScalarType): ir.Value => this.#settled(node, use, this.#converted(use, as));
    switch (node.op) {
      case 'input':
        return node.temp;
      case 'builtin':
        return b.builtin(node.name, node.dimension);
      case 'cast':
        return operand(first, type);
      case 'highWord':
        return b.convert(anyHighWord(this, first), type);
      case 'clamp':
        return this.integer(first, 'clamp');
      case 'truthy': {
        const isWide =
          numbers.isWhole(first.node) && !numbers.isSmall(first) && this.avoidsDoubles && numbers.isPair(first);
        return isWide ? this.compare('ne', first, { node: constantNode(0) }) : b.convert(this.#natural(first), 'bool');
      }
      case 'index':
        return lowerIndex(this, node, node.of);
      case 'primitive':
        return b.operation(
          node.name,
          type,
          uses.map((use) => operand(use, node.operand)),
        );
      case 'load':
        return b.load(this.#access(node, node.place, uses));
      case 'store':
        return b.emit({
          kind: 'store',
          access: this.#access(node, node.place, uses),
          value: operand(uses.at(-1)!, type),
        });
      case 'atomic': {
        const args = uses.slice(1 + 3 * node.place.rank).map((use) => operand(use, type));
        const result = temp(valueType(node.place.element));
        const wide = node.wide && { wide: node.wide, high: this.#resultsOf(node)[0] };
        b.emit({ kind: 'atomic', op: node.name, result, access: this.#access(node, node.place, uses), args, ...wide });
        return result;
      }
      case 'barrier':
      case 'fence':
        return b.emit({ kind: node.op, memory: node.memory, position });
      case 'collective':
        return void (uses.length > 0 && this.#sources.set(node, this.#converted(first, 'i32')));
      case 'report': {
        const { severity, format } = node;
        const args = uses.map((use) => this.#settled(node, use, this.#natural(use)));
        return b.emit({ kind: 'report', severity, format, args, position });
      }
      case 'result':
        return this.#resultsOf(first.node as OperatorNode)[node.index];
      default:
        return this.compare(node.op as ComparisonOp, first, second);
    }
  }

  /** What `result` nodes pick from: a call's results, or the high word that a wide atomic gives. */
  #resultsOf(node: OperatorNode): readonly ir.Temp[] {
    if (node.op !== 'call') return this.#calls.get(node) ?? this.#calls.set(node, [temp('u32')]).get(node)!;
    if (!this.#calls.has(node)) {
      const { callee } = node;
      const results = callee.results.map(({ type }) => temp(type));
      this.#calls.set(node, results);
      const args = (): ir.Value[] =>
        this.numbers.usesOf(node).map((use, k) => this.#converted(use, callee.parameters[k]!.type));
      this.tasks.push({ at: node, node, run: () => this.b.emit({ kind: 'call', results, callee, args: args() }) });
    }
    return this.#calls.get(node)!;
  }

  #access(
    { position }: OperatorNode,
    { root, element, rank, name, inElement }: Place,
    uses: readonly Use[],
  ): ir.Access {
    const [offset, ...rest] = uses.slice(0, 1 + 3 * rank).map((use) => this.#converted(use, 'i32'));
    const part = (k: number): ir.Value[] => rest.slice(k * rank, (k + 1) * rank);
    const checked = !this.numbers.isLibrary;
    const access = {
      element,
      offset: offset!,
      indices: part(0),
      lengths: part(1),
      strides: part(2),
      ...(inElement && { inElement }),
      checked,
      name,
      position,
    };
    if (root.buffer.space !== 'global') return { ...access, buffer: root.buffer };
    const view = this.bindings.view(root, root.buffer);
    return { ...access, buffer: this.bindings.views[view]!.buffer, view };
  }

  #guard(node: ComputedNode, limit: number): void {
    const { numbers, tasks } = this;
    if (node.op !== 'phi') return void tasks.push({ at: node, node, run: () => this.#guards.flag(node, limit) });
    const edges = numbers.graph.edgesOf(node);
    numbers
      .usesOf(node)
      .forEach((use, k) => tasks.push({ at: edges[k]!, node, run: () => this.#guards.carried(use, limit) }));
  }

  #collective(node: OperatorNode & { op: 'collective' }, combine: ir.Body): void {
    const { b } = this;
    const components = this.components.get(node) ?? [];
    const [left, right] = [components.map((one) => one.left), components.map((one) => one.right)];
    const [args, results] = [left.map((variable) => b.get(variable)), left.map(({ type }) => temp(type))];
    const [{ name: op, position, tried }, source] = [node, this.#sources.get(node)];
    b.emit({ kind: 'collective', op, results, args, source, left, right, combine, position, ...(tried && { tried }) });
    components.forEach(({ result }, k) => b.set(result, results[k]!));
  }

  #flatten(list: List): void {
    const { b } = this;
    const nested = (inner: List): ir.Instruction[] => b.collect(() => this.#flatten(inner));
    for (const at of list) {
      const spreads = this.#speculation?.tests.get(at);
      if (spreads !== undefined) this.#guards.test(spreads);
      if (at.kind === 'edge') this.#flatten(at.nodes);
      for (const instruction of [...(this.#code.get(at) ?? []), ...(this.sets.get(at) ?? [])]) b.emit(instruction);
      if (at.kind === 'break') b.break(this.#labels.get(at.label)!);
      else if ('body' in at && at.collective) this.#collective(at.collective.node, nested(at.body));
      else if ('body' in at) {
        this.#labels.set(at.label, label());
        b.emit({ kind: at.kind, label: this.#labels.get(at.label)!, body: nested(at.body) });
      } else if (at.kind === 'if') {
        const condition = this.#conditions.get(at)!;
        const branch: ir.If = { kind: 'if', condition, then: nested(at.then), else: nested(at.else) };
        this.#branches.set(branch, at.position);
        b.emit(branch);
      }
    }
  }
}

function needsDoubles(instruction: ir.Instruction): boolean {
  if (instruction.kind === 'call' && functionNeedsDoubles(instruction.callee)) return true;
  return [...operandsOf(instruction), ...resultsOf(instruction)].some(({ type }) => type === 'f64');
}

const functionNeedsDoubles = /*#__PURE__*/ oncePerFunction(({ body }): boolean => contains(body, needsDoubles));
