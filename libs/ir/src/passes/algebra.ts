// Exact identities on one operation. Floats get only those that hold for NaN and -0 too.
import { constant, isConstant } from '../builder.js';
import { evaluator, type LogicOp, type OpName, OPS } from '../ops.js';
import { type IntegerType, isFloat, isInteger, type ScalarType } from '../scalars.js';
import type { Operation, Value } from '../types.js';

export interface Folder {
  definition(value: Value): Operation | undefined;
  /** Makes an operation, itself simplified. */
  make(op: OpName, type: ScalarType, ...args: Value[]): Value;
}

function sameValue(a: Value, b: Value): boolean {
  return a === b || (b.kind === 'constant' && a.type === b.type && isConstant(a, b.value));
}

/** A simpler value for `op(args)`, if there is one. Constants end up on the right of commutative operations. */
export function simplifyOperation(op: OpName, type: ScalarType, args: readonly Value[], r: Folder): Value | undefined {
  const [a, b, c] = args as [Value, Value, Value];
  if (args.every((arg) => arg.kind === 'constant')) {
    const [x, y, z] = args.map((arg) => arg.value) as [number, number, number];
    const value = evaluator(op, a.type, type)(x, y, z);
    // A constant cannot carry a NaN's payload.
    return Number.isNaN(value) && (op === 'bitcast' || op === 'fromBits') ? undefined : constant(type, value);
  }
  if (a.kind === 'constant' && OPS[op].commutes) return r.make(op, type, b, a);
  if (op === 'select') return simplifySelect(a, b, c, r);
  if (args.length === 1) return simplifyUnary(op, type, a, r);
  if (a.type === 'bool') return simplifyLogic(op as LogicOp, a, b, r);
  // The identities for integers count on 32 bits.
  return isFloat(a.type) ? simplifyFloat(op, a, b, r) : simplifyInteger(op, a.type satisfies 'i32' | 'u32', a, b, r);
}

function simplifySelect(condition: Value, a: Value, b: Value, r: Folder): Value | undefined {
  if (condition.kind === 'constant') return condition.value ? a : b;
  if (sameValue(a, b)) return a;
  const negated = r.definition(condition);
  if (negated?.op === 'not') return r.make('select', a.type, negated.args[0]!, b, a);
  if (a.type !== 'bool') return undefined;
  if (isConstant(b, 0) || b === condition) return r.make('and', 'bool', condition, a);
  if (isConstant(a, 1) || a === condition) return r.make('or', 'bool', condition, b);
  if (isConstant(a, 0)) return r.make('and', 'bool', r.make('not', 'bool', condition), b);
  if (isConstant(b, 1)) return r.make('or', 'bool', r.make('not', 'bool', condition), a);
  return undefined;
}

function simplifyUnary(op: OpName, type: ScalarType, a: Value, r: Folder): Value | undefined {
  const inner = r.definition(a);
  const source = inner?.args[0];
  if (!inner || !source) return undefined;
  if (inner.op === op && (op === 'not' || op === 'neg' || op === 'bitcast')) return source;
  if (op === 'not' && (inner.op === 'eq' || inner.op === 'ne')) {
    return r.make(inner.op === 'eq' ? 'ne' : 'eq', type, ...inner.args);
  }
  if (op === 'not' && (inner.op === 'lt' || inner.op === 'le') && isInteger(source.type)) {
    return r.make(inner.op === 'lt' ? 'le' : 'lt', type, inner.args[1]!, source);
  }
  if (op !== 'convert') return undefined;
  if (inner.op === 'trunc' && isInteger(type)) return r.make('convert', type, source);
  // Binary64 holds every other type exactly, and one integer type is as good as the other modulo 2^32.
  if (inner.op === 'convert' && (a.type === 'f64' || (isInteger(a.type) && isInteger(type)))) {
    return source.type === type ? source : r.make('convert', type, source);
  }
  return undefined;
}

function simplifyLogic(op: LogicOp, a: Value, b: Value, r: Folder): Value | undefined {
  if (a === b) return op === 'xor' ? constant('bool', 0) : a;
  if (b.kind !== 'constant') return undefined;
  if (op === 'xor') return b.value ? r.make('not', 'bool', a) : a;
  return ((op satisfies 'and' | 'or' | 'not') === 'and') === !!b.value ? a : b;
}

function simplifyFloat(op: OpName, a: Value, b: Value, r: Folder): Value | undefined {
  if (b.kind !== 'constant') return undefined;
  if ((op === 'mul' || op === 'div') && b.value === 1) return a;
  if ((op === 'sub' && isConstant(b, 0)) || (op === 'add' && isConstant(b, -0))) return a;
  const exponent = Math.round(Math.log2(Math.abs(b.value)));
  if (op === 'div' && Math.abs(exponent) < 100 && Math.abs(b.value) === 2 ** exponent) {
    return r.make('mul', a.type, a, constant(a.type, 1 / b.value));
  }
  return undefined;
}

function simplifyInteger(op: OpName, type: IntegerType, a: Value, b: Value, r: Folder): Value | undefined {
  if (a === b) {
    if (op === 'sub' || op === 'xor') return constant(type, 0);
    if (op === 'and' || op === 'or' || op === 'min' || op === 'max') return a;
    if (op === 'eq' || op === 'le' || op === 'ne' || op === 'lt')
      return constant('bool', +(op === 'eq' || op === 'le'));
  }
  if (b.kind !== 'constant') return undefined;
  const k = b.value;
  if (op === 'sub') return r.make('add', type, a, constant(type, -k));
  if (k === 0 && (op === 'add' || op === 'or' || op === 'xor' || op === 'shl' || op === 'shr')) return a;
  if (k === 0 && (op === 'mul' || op === 'and' || op === 'div' || op === 'rem')) return b;
  if ((k === 1 && (op === 'mul' || op === 'div')) || ((k | 0) === -1 && op === 'and')) return a;
  if (type === 'u32' && (k & (k - 1)) === 0) {
    if (op === 'div') return r.make('shr', type, a, constant(type, 31 - Math.clz32(k)));
    if (op === 'rem') return r.make('and', type, a, constant(type, k - 1));
  }
  const inner = r.definition(a);
  if (inner?.op === op && type === inner.result.type && OPS[op].commutes && inner.args[1]!.kind === 'constant') {
    return r.make(op, type, inner.args[0]!, r.make(op, type, inner.args[1]!, b));
  }
  // A boolean that went through a number, as `a && b` on mixed operands does.
  if (k === 0 && (op === 'ne' || op === 'eq') && inner?.op === 'select') {
    const [condition, then, otherwise] = inner.args as [Value, Value, Value];
    if (then.kind === 'constant' || otherwise.kind === 'constant') {
      return r.make('select', 'bool', condition, r.make(op, 'bool', then, b), r.make(op, 'bool', otherwise, b));
    }
  }
  return undefined;
}
