// One forward walk that folds constants, shares equal values, forwards variables and resolves known branches.
import { neverEnds, variablesSetIn, writtenBuffers } from '../analysis/effects.js';
import { constant, temp } from '../builder.js';
import { addressOperands, type Leaf } from '../kinds.js';
import type { OpName } from '../ops.js';
import { type Code, Rewriter, type Rule } from '../rewrite.js';
import type { ScalarType } from '../scalars.js';
import type { Access, Break, If, Instruction, Operation, Temp, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { namer } from '../walk.js';
import { type Folder, simplifyOperation } from './algebra.js';

/** A map whose changes inside a list are undone at that list's end. */
class ScopedMap<K, V> {
  readonly #entries = new Map<K, V | undefined>();
  readonly #undo: [K, V | undefined][] = [];
  #depth = 0;

  get(key: K): V | undefined {
    return this.#entries.get(key);
  }

  set(key: K, value: V | undefined): void {
    if (this.#depth > 0) this.#undo.push([key, this.#entries.get(key)]);
    this.#entries.set(key, value);
  }

  scoped<T>(run: () => T): T {
    const mark = this.#undo.length;
    this.#depth++;
    const result = run();
    this.#depth--;
    while (this.#undo.length > mark) this.#entries.set(...this.#undo.pop()!);
    return result;
  }
}

/** A value is computed again once `reach` others have been since. Parameters and built-ins are always shared. */
export function numberValues(code: Code, reach: number = Infinity): Code {
  /** By variable, its present value, and by an expression's key, the value that computed it. */
  const known = new ScopedMap<Variable | string, Value>();
  const definitions = new Map<Value, Operation>();
  const births = new Map<Value, number>();
  const written = writtenBuffers(code.body);
  const name = namer('%');
  const keyOf = (values: readonly Value[]): string =>
    values.map((v) => (v.kind === 'temp' ? name(v) : Object.is(v.value, -0) ? '-0' : v.value + v.type)).join();
  const b: Rewriter = new Rewriter(visit, 'top-down');
  const folder: Folder = { make, definition: (value) => definitions.get(value) };

  function share(key: string, instruction: Instruction & { result: Temp }): Value {
    const earlier = known.get(key);
    if (earlier && births.size - (births.get(earlier) ?? births.size) <= reach) return b.current(earlier);
    if (reach < Infinity && (instruction.kind === 'op' || instruction.kind === 'load'))
      births.set(instruction.result, births.size);
    b.emit(instruction);
    known.set(key, instruction.result);
    return instruction.result;
  }

  function make(op: OpName, type: ScalarType, ...args: Value[]): Value {
    return fold({ kind: 'op', result: temp(type), op, args });
  }

  function fold(operation: Operation): Value {
    const { op, result, args } = operation;
    const simpler = simplifyOperation(op, result.type, args, folder);
    if (simpler) return simpler;
    definitions.set(result, operation);
    return share(`${op} ${result.type} ${keyOf(args)}`, operation);
  }

  function forget(instruction: Instruction): void {
    for (const variable of variablesSetIn(instruction)) known.set(variable, undefined);
  }

  function visitIf(branch: If): void {
    const { condition } = branch;
    const arms = [branch.then, branch.else];
    if (condition.kind === 'constant') return b.append(arms[1 - condition.value]!);
    const definition = definitions.get(condition);
    if (definition?.op === 'not' && !branch.rare && !branch.spreads) {
      return visitIf({ kind: 'if', condition: b.current(definition.args[0]!), then: branch.else, else: branch.then });
    }
    const [then, otherwise] = arms.map((arm, k) => {
      b.replace(condition, constant('bool', 1 - k));
      return known.scoped(() => b.list(arm));
    }) as [Instruction[], Instruction[]];
    b.replace(condition, condition);
    b.emit({ ...branch, then, else: otherwise });
    for (const arm of [then, otherwise]) if (!neverEnds(arm)) forget({ kind: 'if', condition, then: arm, else: [] });
  }

  function visit(instruction: Instruction): ReturnType<Rule> {
    if (neverEnds(b.body)) return [];
    if ('access' in instruction && instruction.access.checked && plainlyInRange(instruction.access)) {
      instruction = { ...instruction, access: { ...instruction.access, checked: false } };
    }
    switch (instruction.kind) {
      case 'op':
        return instruction.audit
          ? make(instruction.op, instruction.result.type, ...instruction.args)
          : fold(instruction);
      case 'parameter':
        return share(`parameter ${instruction.index}`, instruction);
      case 'builtin':
        return share(instruction.name + instruction.dimension, instruction);
      case 'get': {
        const value = known.get(instruction.variable);
        known.set(instruction.variable, value ?? instruction.result);
        return value && b.current(value);
      }
      case 'set':
        if (known.get(instruction.variable) === instruction.value) return [];
        known.set(instruction.variable, instruction.value);
        return instruction;
      case 'load': {
        const { access, result } = instruction;
        const [index] = access.indices;
        const fixed = !access.checked && access.indices.length === 1 && access.offset.kind === 'constant';
        if (written.has(access.buffer)) return instruction;
        if (fixed && access.buffer.space === 'constant' && index?.kind === 'constant') {
          return constant(result.type, access.buffer.data[access.offset.value + index.value] ?? 0);
        }
        return share(`${name(access.buffer)} ${access.element} ${keyOf(addressOperands(access))}`, instruction);
      }
      case 'if':
        visitIf(instruction);
        return [];
      case 'loop':
      case 'block': {
        if (instruction.kind === 'loop') forget(instruction);
        const region = known.scoped(() => b.descend(instruction));
        forget(instruction);
        return region;
      }
      default:
        return instruction satisfies Leaf | Break;
    }
  }

  return verified('numberValues', code, b.function(code));
}

function plainlyInRange({ indices, lengths }: Access): boolean {
  return indices.every((index, d) => {
    const length = lengths[d]!;
    return index.kind === 'constant' && length.kind === 'constant' && index.value >= 0 && index.value < length.value;
  });
}
