// Appends well-typed instructions to a list. It neither folds nor shares them: `simplify` does that.
import { NARROW, type OpName, OPS, resultType, valueType } from './ops.js';
import type {
  Access,
  Constant,
  Instruction,
  IrFunction,
  Label,
  Operation,
  ReadBuiltin,
  ScalarType,
  Temp,
  Value,
  Variable,
} from './types.js';

export function constant(type: ScalarType, value: number): Constant {
  return { kind: 'constant', type, value: NARROW[type](value) };
}

export function temp(type: ScalarType): Temp {
  return { kind: 'temp', type };
}

export function label(): Label {
  return { kind: 'label' };
}

export function isConstant(value: Value, number: number): boolean {
  return value.kind === 'constant' && Object.is(value.value, number);
}

export class Builder {
  /** The list being written. */
  body: Instruction[] = [];

  emit(instruction: Instruction): void {
    this.body.push(instruction);
  }

  /** Gives what `write` emits as a list of its own. */
  collect(write: () => void): Instruction[] {
    const outer = this.body;
    const inner: Instruction[] = (this.body = []);
    write();
    this.body = outer;
    return inner;
  }

  /** A plain number among the operands becomes a constant of the type of the last operand that has one. */
  op(op: Exclude<OpName, 'convert'>, ...operands: (Value | number)[]): Value {
    const { type } = operands.findLast((operand) => typeof operand !== 'number') as Value;
    const args = operands.map((operand) => (typeof operand === 'number' ? constant(type, operand) : operand));
    const types = args.map((arg) => arg.type);
    return this.operation(op, resultType(op, types), args);
  }

  operation(op: OpName, type: ScalarType, args: readonly Value[], audit?: Operation['audit']): Value {
    const types = args.map((arg) => arg.type);
    if (!OPS[op].accepts(types, type)) throw new TypeError(`The IR has no ${op}(${types.join(', ')}): ${type}.`);
    const result = temp(type);
    this.emit(audit ? { kind: 'op', result, op, args, audit } : { kind: 'op', result, op, args });
    return result;
  }

  /** Converts as JavaScript would: a `bool` is 0 or 1, and a number is true unless it is zero or NaN. */
  convert(value: Value, type: ScalarType): Value {
    if (value.type === type) return value;
    if (value.kind === 'constant') return constant(type, type === 'bool' ? +!!value.value : value.value);
    if (value.type === 'bool') return this.op('select', value, constant(type, 1), 0);
    if (type !== 'bool') return this.operation('convert', type, [value]);
    return value.type[0] === 'f' ? this.op('lt', 0, this.op('abs', value)) : this.op('ne', value, 0);
  }

  builtin(name: ReadBuiltin['name'], dimension: number): Temp {
    const result = temp('i32');
    this.emit({ kind: 'builtin', result, name, dimension });
    return result;
  }

  get(variable: Variable): Temp {
    const result = temp(variable.type);
    this.emit({ kind: 'get', result, variable });
    return result;
  }

  set(variable: Variable, value: Value): void {
    this.emit({ kind: 'set', variable, value });
  }

  load(access: Access): Temp {
    const result = temp(valueType(access.element));
    this.emit({ kind: 'load', result, access });
    return result;
  }

  call(callee: IrFunction, args: readonly Value[]): Temp[] {
    const results = callee.results.map((result) => temp(result.type));
    this.emit({ kind: 'call', results, callee, args });
    return results;
  }

  if(condition: Value, then: () => void, otherwise?: () => void): void {
    this.emit({ kind: 'if', condition, then: this.collect(then), else: otherwise ? this.collect(otherwise) : [] });
  }

  region(kind: 'loop' | 'block', write: (exit: Label) => void): void {
    const exit = label();
    this.emit({ kind, label: exit, body: this.collect(() => write(exit)) });
  }

  break(exit: Label): void {
    this.emit({ kind: 'break', label: exit });
  }

  /** The element that an access names, counted from the start of its buffer. */
  address({ offset, indices, strides }: Access): Value {
    return indices.reduce((sum, index, d) => this.op('add', sum, this.op('mul', index, strides[d]!)), offset);
  }

  /** Whether every index of an access is in range. */
  inRange({ indices, lengths }: Access): Value {
    return indices
      .map((index, d) => this.op('lt', this.convert(index, 'u32'), this.convert(lengths[d]!, 'u32')))
      .reduce((all, one) => this.op('and', all, one));
  }
}
