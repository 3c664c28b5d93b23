// Appends well-typed instructions to a list. It neither folds nor shares them: `simplify` does that.
import type { ElementType } from '@tessamp/lang';
import { type OpName, OPS } from './ops.js';
import { isFloat, NARROW, type ScalarType, valueType } from './scalars.js';
import { NOWHERE } from './source.js';
import type { Access, Buffer, Constant, Instruction, Intrinsic, IrFunction, Label, Operation } from './types.js';
import type { ReadBuiltin, Temp, Value, Variable } from './types.js';

/** A constant, with `value` rounded or wrapped to its type. */
export function constant(type: ScalarType, value: number): Constant {
  return { kind: 'constant', type, value: NARROW[type](value) };
}

/** A new temp, for one instruction to define. */
export function temp(type: ScalarType): Temp {
  return { kind: 'temp', type };
}

export function label(): Label {
  return { kind: 'label' };
}

export function isConstant(value: Value, number: number): boolean {
  return value.kind === 'constant' && Object.is(value.value, number);
}

/** An unchecked access to the element at `index`. `rest` gives the fields that differ from those of a whole buffer. */
export function elementAt(buffer: Buffer, element: ElementType, index: Value, rest: Partial<Access> = {}): Access {
  const [offset, one] = [constant('i32', 0), constant('i32', 1)];
  const layout = { offset, indices: [index], lengths: [one], strides: [one] };
  return { buffer, element, ...layout, checked: false, name: '', position: NOWHERE, ...rest };
}

/** Writes instructions, and gives their results. */
export class Builder {
  /** The list being written. */
  body: Instruction[] = [];

  /** Appends an instruction as it is. */
  emit(instruction: Instruction): void {
    this.body.push(instruction);
  }

  /** Gives what `write` emits as a list of its own. */
  collect(write: () => void): Instruction[] {
    const outer = this.body;
    const inner: Instruction[] = (this.body = []);
    write();
    this.body = outer;
    // V8 gives a list that was pushed to room for 16 more, and most hold one or two. A copy has none to spare.
    return inner.slice();
  }

  /** A plain number among the operands becomes a constant of the type of the last operand that has one. */
  op(op: Exclude<OpName, 'convert'>, ...operands: (Value | number)[]): Value {
    const { type } = operands.findLast((operand) => typeof operand !== 'number') as Value;
    const args = operands.map((operand) => (typeof operand === 'number' ? constant(type, operand) : operand));
    const types = args.map((arg) => arg.type);
    return this.operation(op, OPS[op].result(types), args);
  }

  /** An operation with an explicit result type. It throws if the table has none for these types. */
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
    return isFloat(value.type) ? this.op('lt', 0, this.op('abs', value)) : this.op('ne', value, 0);
  }

  /** Reads a coordinate of the work-item, or a length of the domain. */
  builtin(name: ReadBuiltin['name'], dimension: number): Temp {
    return this.#give({ kind: 'builtin', result: temp('i32'), name, dimension });
  }

  /** Reads one of the kernel's parameters. */
  parameter(index: number, type: ScalarType): Temp {
    return this.#give({ kind: 'parameter', result: temp(type), index });
  }

  /** A built-in of the target that gives a result. */
  intrinsic(
    name: string,
    type: ScalarType,
    args: readonly Value[],
    rest: Partial<Pick<Intrinsic, 'immediate' | 'effect'>> = {},
  ): Temp {
    return this.#give({ kind: 'intrinsic', result: temp(type), name, immediate: 0, effect: 'reads', args, ...rest });
  }

  /** Reads a variable. */
  get(variable: Variable): Temp {
    return this.#give({ kind: 'get', result: temp(variable.type), variable });
  }

  /** Assigns to a variable. */
  set(variable: Variable, value: Value): void {
    this.emit({ kind: 'set', variable, value });
  }

  /** Reads an element. */
  load(access: Access): Temp {
    return this.#give({ kind: 'load', result: temp(valueType(access.element)), access });
  }

  /** Calls a function. */
  call(callee: IrFunction, args: readonly Value[]): Temp[] {
    const results = callee.results.map((result) => temp(result.type));
    this.emit({ kind: 'call', results, callee, args });
    return results;
  }

  /** A branch, whose arms are what the two functions emit. */
  if(condition: Value, then: () => void, otherwise?: () => void): void {
    this.emit({ kind: 'if', condition, then: this.collect(then), else: otherwise ? this.collect(otherwise) : [] });
  }

  /** A loop or a block, whose body is what `write` emits. */
  region(kind: 'loop' | 'block', write: (exit: Label) => void): void {
    const exit = label();
    this.emit({ kind, label: exit, body: this.collect(() => write(exit)) });
  }

  /** Leaves a region. */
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

  #give(instruction: Instruction & { result: Temp }): Temp {
    this.emit(instruction);
    return instruction.result;
  }
}
