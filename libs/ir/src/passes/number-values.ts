// One forward walk that folds constants, shares equal values, forwards variables and resolves known branches.
import { neverEnds, variablesSetIn, writtenBuffers } from '../analysis/effects.js';
import { constant, temp } from '../builder.js';
import type { OpName } from '../ops.js';
import { namer } from '../print.js';
import type { Access, Body, If, Instruction, IrFunction, Operation, ScalarType, Temp, Value } from '../types.js';
import { addressOperands, mapOperands } from '../walk.js';
import { type Rewriter, simplifyOperation } from './algebra.js';

/** A body, and the values in scope at its end that something after it reads. */
export type Code = Pick<IrFunction, 'body' | 'results'>;

/** A map whose changes inside a list are undone at that list's end. */
class ScopedMap<K, V> {
  readonly #entries = new Map<K, V | undefined>();
  readonly #undo: [K, V | undefined][] = [];

  get(key: K): V | undefined {
    return this.#entries.get(key);
  }

  set(key: K, value: V | undefined): void {
    this.#undo.push([key, this.#entries.get(key)]);
    this.#entries.set(key, value);
  }

  scoped(run: () => void): void {
    const mark = this.#undo.length;
    run();
    while (this.#undo.length > mark) this.#entries.set(...this.#undo.pop()!);
  }
}

export function numberValues({ body, results }: Code): Code {
  /** By temp, its replacement; by variable, its present value; by expression key, the value that computed it. */
  const known = new ScopedMap<object | string, Value>();
  const definitions = new Map<Value, Operation>();
  const written = writtenBuffers(body);
  const name = namer('%');
  const keyOf = (values: readonly Value[]): string =>
    values.map((v) => (v.kind === 'temp' ? name(v) : Object.is(v.value, -0) ? '-0' : v.value + v.type)).join();
  const current = (value: Value): Value => {
    const replacement = known.get(value);
    return replacement ? current(replacement) : value;
  };
  let out: Instruction[] = [];

  function share(key: string, instruction: Instruction & { result: Temp }): Value {
    const earlier = known.get(key);
    if (earlier) return current(earlier);
    out.push(instruction);
    known.set(key, instruction.result);
    return instruction.result;
  }

  function make(op: OpName, type: ScalarType, ...args: Value[]): Value {
    const simpler = simplifyOperation(op, type, args, rewriter);
    if (simpler) return simpler;
    const operation: Operation = { kind: 'op', result: temp(type), op, args };
    definitions.set(operation.result, operation);
    return share(`${op} ${type} ${keyOf(args)}`, operation);
  }
  const rewriter: Rewriter = { make, definition: (value) => definitions.get(value) };

  function replace(result: Temp, value: Value): void {
    if (value !== result) known.set(result, value);
  }

  function nested(list: Body, condition?: Value, truth: number = 0): Instruction[] {
    const outer = out;
    const inner: Instruction[] = (out = []);
    known.scoped(() => {
      if (condition) known.set(condition, constant('bool', truth));
      visit(list);
    });
    out = outer;
    return inner;
  }

  function forget(instruction: Instruction): void {
    for (const variable of variablesSetIn(instruction)) known.set(variable, undefined);
  }

  function visitIf(original: If): void {
    const condition = current(original.condition);
    if (condition.kind === 'constant') return visit(condition.value ? original.then : original.else);
    const definition = definitions.get(condition);
    if (definition?.op === 'not') {
      return visitIf({ kind: 'if', condition: definition.args[0]!, then: original.else, else: original.then });
    }
    const [then, otherwise] = [nested(original.then, condition, 1), nested(original.else, condition, 0)];
    out.push({ kind: 'if', condition, then, else: otherwise });
    for (const arm of [then, otherwise]) if (!neverEnds(arm)) forget({ kind: 'if', condition, then: arm, else: [] });
  }

  function visit(list: Body): void {
    for (const original of list) {
      if (neverEnds(out)) return;
      let instruction = original.kind === 'if' ? original : mapOperands(original, current);
      if ('access' in instruction && instruction.access.checked && plainlyInRange(instruction.access)) {
        instruction = { ...instruction, access: { ...instruction.access, checked: false } };
      }
      switch (instruction.kind) {
        case 'op':
          replace(instruction.result, make(instruction.op, instruction.result.type, ...instruction.args));
          break;
        case 'parameter':
          replace(instruction.result, share(`parameter ${instruction.index}`, instruction));
          break;
        case 'builtin':
          replace(instruction.result, share(instruction.name + instruction.dimension, instruction));
          break;
        case 'get': {
          const value = known.get(instruction.variable);
          if (value) replace(instruction.result, current(value));
          else out.push(instruction);
          known.set(instruction.variable, value ?? instruction.result);
          break;
        }
        case 'set':
          if (known.get(instruction.variable) !== instruction.value) out.push(instruction);
          known.set(instruction.variable, instruction.value);
          break;
        case 'load': {
          const { access, result } = instruction;
          const [index] = access.indices;
          const fixed = !access.checked && access.indices.length === 1 && access.offset.kind === 'constant';
          if (written.has(access.buffer)) out.push(instruction);
          else if (fixed && access.buffer.space === 'constant' && index?.kind === 'constant') {
            replace(result, constant(result.type, access.buffer.data[access.offset.value + index.value] ?? 0));
          } else {
            const key = `${name(access.buffer)} ${access.element} ${keyOf(addressOperands(access))}`;
            replace(result, share(key, instruction));
          }
          break;
        }
        case 'if':
          visitIf(instruction);
          break;
        case 'loop':
        case 'block':
          if (instruction.kind === 'loop') forget(original);
          out.push({ ...instruction, body: nested(instruction.body) });
          forget(original);
          break;
        default:
          out.push(instruction);
      }
    }
  }

  visit(body);
  return { body: out, results: results.map(current) };
}

function plainlyInRange({ indices, lengths }: Access): boolean {
  return indices.every((index, d) => {
    const length = lengths[d]!;
    return index.kind === 'constant' && length.kind === 'constant' && index.value >= 0 && index.value < length.value;
  });
}
