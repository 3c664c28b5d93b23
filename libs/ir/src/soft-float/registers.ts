// The interpreter's registers. Each holds 64 bits, and every narrower type lies in its low word.
import { f32ToBits, f64HighBits, f64LowBits } from '@tessamp/lang';
import { type Builder, constant, elementAt } from '../builder.js';
import { asStored } from '../passes/arrays.js';
import { type ScalarType, valueType } from '../scalars.js';
import type { Access, Constant, ConstantBuffer, LocalBuffer, Value, Variable } from '../types.js';

export function elementOf(buffer: LocalBuffer | ConstantBuffer, index: Value): Access {
  const length = buffer.space === 'constant' ? buffer.data.length : buffer.length;
  return elementAt(buffer, buffer.element, index, { lengths: [constant('i32', length)] });
}

export function toRegister(b: Builder, value: Value): Value {
  if (value.type === 'f64') return value;
  return b.op('fromBits', 0, value.type === 'f32' ? b.op('bitcast', value) : b.convert(value, 'u32'));
}

export function fromRegister(b: Builder, bits: Value, type: ScalarType): Value {
  if (type === 'f64') return bits;
  return type === 'f32' ? b.op('bitcast', b.op('lowBits', bits)) : b.convert(b.op('lowBits', bits), type);
}

export function wordsOf({ type, value }: Constant): [low: number, high: number] {
  return type === 'f64'
    ? [f64LowBits(value), f64HighBits(value)]
    : [type === 'f32' ? f32ToBits(value) : value >>> 0, 0];
}

/** Registers by an `i32` number. */
export interface RegisterFile {
  read(number: Value): Value;
  write(number: Value, value: Value): void;
}

export function registersInArray(b: Builder, buffer: LocalBuffer): RegisterFile {
  return {
    read: (number) => b.load(elementOf(buffer, number)),
    write: (number, value) => b.emit({ kind: 'store', access: elementOf(buffer, number), value }),
  };
}

/** For a target without arrays. A register is found by binary search, so a long file costs code but little time. */
export function registersInVariables(b: Builder, { element, length }: LocalBuffer): RegisterFile {
  const type = valueType(element);
  const variables = Array.from({ length }, (): Variable => ({ type }));
  // This shows a liveness analysis that nothing is kept from one run to the next.
  for (const variable of variables) b.set(variable, constant(type, 0));
  const find = (number: Value, use: (variable: Variable) => void, start: number = 0, end: number = length): void => {
    if (number.kind === 'constant') return use(variables[number.value]!);
    if (end - start === 1) return use(variables[start]!);
    const middle = (start + end) >> 1;
    b.if(
      b.op('lt', number, middle),
      () => find(number, use, start, middle),
      () => find(number, use, middle, end),
    );
  };
  return {
    read(number) {
      const found: Variable = { type };
      find(number, (variable) => b.set(found, b.get(variable)));
      return b.get(found);
    },
    write(number, value) {
      const stored = asStored(b, element, value);
      find(number, (variable) => b.set(variable, stored));
    },
  };
}
