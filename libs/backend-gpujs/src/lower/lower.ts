// Turns routed IR into float code: every integer becomes one float or two halves, as its range demands, an `f64` becomes
// four, and what the range analysis has decided is left out.
import { constant, isFloat, isInteger, operandsOf, temp, valueType, walk } from '@tessamp/ir';
import type {
  Body,
  Buffer,
  Call,
  Instruction,
  IntegerOp,
  IntegerType,
  Intrinsic,
  IrFunction,
  Label,
  Load,
  Operation,
  ScalarType,
  Temp,
  Value,
  Variable,
} from '@tessamp/ir';
import {
  analyseIntegerRanges,
  oncePerFunction,
  rangeOf,
  Rewriter,
  simplifyFunction,
  TYPE_RANGES,
  unexpected,
  verified,
} from '@tessamp/ir/internal';
import type { InputRange, IntegerRanges, Range } from '@tessamp/ir/internal';
import type { ElementType } from '@tessamp/lang';
import type { Dialect } from '../dialect.js';
import { cellCount } from './cells.js';
import { builtInFor, callBuiltIn, floatOperation, keepNan } from './floats.js';
import { type GlslFunction, printGlsl, suitsGlsl } from './glsl.js';
import { choose, HALF, type Halves } from './halves.js';
import {
  asHalves,
  asWhole,
  compareIntegers,
  contentOf,
  floatFromInteger,
  integerFromFloat,
  integerOperation,
  partsOf,
} from './integers.js';
import type { Word } from './integers.js';
import { halvesOfDouble, isIntrinsic, primitive, readScalar, threadPosition } from './primitives.js';
import { EXACT_LIMIT, fitsOneFloat, type Whole, whole, Wholes } from './wholes.js';

/** A buffer read as one element type. It is an array argument, with as many cells an element as `cellCount` says. */
export interface Source {
  readonly buffer: Buffer;
  readonly element: ElementType;
  readonly range: Range;
}

/** How a marker's argument reaches the host: as a known constant, or in cells. */
export interface Encoding {
  readonly type: ScalarType;
  readonly cells: number;
  readonly constant?: number;
}

export interface Inputs {
  readonly parameters: readonly Range[];
  /** Of the thread's coordinates. */
  readonly threads: readonly Range[];
  /** Asked only of integers that are really read, since the answer may take an upload. */
  readonly elements: (buffer: Buffer, element: ElementType) => Range;
}

export interface FloatCode {
  readonly body: Body;
  readonly sources: readonly Source[];
  /** By site. Those that cannot be reached are absent. */
  readonly encodings: ReadonlyMap<number, readonly Encoding[]>;
  /** The range of each marker's first argument, by site. */
  readonly firstArguments: ReadonlyMap<number, Range | undefined>;
  readonly trips: ReadonlyMap<Label, number>;
  /** Whether it is an interpreter of the kernel's bytecode. */
  readonly isInterpreter?: boolean;
}

/** In `body`, a load has one unchecked index, a builtin is a thread's coordinate, and markers stand for stores and reports. */
export function lower(body: Body, inputs: Inputs, dialect: Dialect): FloatCode {
  const sources: Source[] = [];
  const sourceOf = ({ access: { buffer, element } }: Load): Source => {
    const found = sources.find((source) => source.buffer === buffer && source.element === element);
    if (found) return found;
    const range = isFloat(valueType(element)) ? TYPE_RANGES[element] : inputs.elements(buffer, element);
    return sources[sources.push({ buffer, element, range }) - 1]!;
  };
  const input: InputRange = (instruction) => {
    if (instruction.kind === 'load') return sourceOf(instruction).range;
    return instruction.kind === 'parameter'
      ? inputs.parameters[instruction.index]
      : inputs.threads[instruction.dimension];
  };
  const ranges = analyseIntegerRanges(body, input);
  const lowering = new Lowering(ranges, dialect, (load) => [sourceOf(load), sources.indexOf(sourceOf(load))]);
  const { encodings, firstArguments } = lowering;
  return {
    body: verified('lower', body, lowering.list(body)),
    sources,
    encodings,
    firstArguments,
    trips: ranges.trips,
  };
}

/** A load's source, and its number. */
type SourceOf = (load: Load) => [Source, number];

const loweredFunctions = /*#__PURE__*/ oncePerFunction(() => new Map<string, IrFunction>());

/** A function is lowered for any arguments, so launches of all sizes share it. It reads only constant tables. */
function lowerFunction(fn: IrFunction, dialect: Dialect, sourceOf: SourceOf): IrFunction {
  const tables: unknown[] = [];
  walk(fn.body, (line) => {
    if (line.kind === 'load' && line.access.buffer.space === 'constant')
      tables.push(sourceOf(line)[0].range, sourceOf(line)[1]);
  });
  const [known, key] = [loweredFunctions(fn), JSON.stringify([dialect, tables])];
  if (!known.has(key)) known.set(key, (suitsGlsl(fn, dialect) ? asGlsl : asFloatCode)(fn, dialect, sourceOf));
  return known.get(key)!;
}

function asFloatCode(fn: IrFunction, dialect: Dialect, sourceOf: SourceOf): IrFunction {
  const ranges = analyseIntegerRanges(fn.body, (load) => sourceOf(load as Load)[0].range);
  return simplifyFunction(new Lowering(ranges, dialect, sourceOf).function(fn));
}

function asGlsl(fn: IrFunction, dialect: Dialect, sourceOf: SourceOf): GlslFunction {
  const glsl = printGlsl(fn, dialect, (load) => {
    const [{ element, range }, id] = sourceOf(load);
    return { id, cells: cellCount(element, range) };
  });
  const results = fn.results.flatMap(freshParts).map(({ type }) => constant(type, 0));
  return { id: fn.id, parameters: fn.parameters.flatMap(freshParts), body: [], results, glsl };
}

/** The floats of a value that may be anything. */
function freshParts({ type }: Value): Temp[] {
  const length = cellCount(type, TYPE_RANGES[type]);
  return Array.from({ length }, () => temp(length > 1 ? 'f64' : type));
}

class Lowering {
  readonly encodings = new Map<number, Encoding[]>();
  readonly firstArguments = new Map<number, Range | undefined>();
  /** An instruction that the range analysis never reached cannot run. */
  readonly #builder = new Rewriter(
    (line) => (this.#ranges.operands.has(line) && this.#instruction(line), []),
    'top-down',
  );
  readonly #wholes: Wholes;
  readonly #ranges: IntegerRanges;
  readonly #dialect: Dialect;
  readonly #sourceOf: SourceOf;
  readonly #values = new Map<Value, readonly Value[]>();
  /** The operands of float comparisons. */
  readonly #compared = new Map<Value, readonly Value[]>();
  readonly #variables = new Map<Variable, readonly Variable[]>();

  constructor(ranges: IntegerRanges, dialect: Dialect, sourceOf: SourceOf) {
    this.#ranges = ranges;
    this.#dialect = dialect;
    this.#sourceOf = sourceOf;
    this.#wholes = new Wholes(this.#builder, dialect);
  }

  list(list: Body): Body {
    return this.#builder.list(list);
  }

  function(fn: IrFunction): IrFunction {
    const parameters = fn.parameters.flatMap((parameter) => {
      const parts = freshParts(parameter);
      this.#values.set(parameter, parts);
      return parts;
    });
    const b = this.#builder;
    b.append(fn.body);
    const results = fn.results.flatMap((result) => this.#anyValue(result));
    return { ...fn, parameters, body: b.body, results };
  }

  /** An `f32` or a boolean. */
  #plain(value: Value): Value {
    return this.#values.get(value)?.[0] ?? value;
  }

  /** The floats of anything but an integer. */
  #parts(value: Value): readonly Value[] {
    if (value.kind === 'temp' || value.type !== 'f64') return this.#values.get(value) ?? [value];
    return halvesOfDouble(value.value).map((half) => constant('f64', half));
  }

  /** A value in the form of `freshParts`. */
  #anyValue(value: Value): readonly Value[] {
    if (!isInteger(value.type)) return this.#parts(value);
    const [w, all] = [this.#wholes, TYPE_RANGES[value.type]];
    if (value.kind === 'constant') return partsOf(w, w.of(value.value), all);
    const range = this.#ranges.temps.get(value) ?? all;
    return partsOf(w, contentOf(w, { signed: value.type === 'i32', range, parts: this.#values.get(value)! }), all);
  }

  /** An instruction's integer operand, with its range there. */
  #word(instruction: Instruction, k: number): Word {
    const value = operandsOf(instruction)[k]!;
    const range = this.#ranges.operands.get(instruction)![k]!;
    const w = this.#wholes;
    const parts = value.kind === 'constant' ? partsOf(w, w.of(value.value), range) : this.#values.get(value)!;
    // Two halves hold 32 bits.
    return { signed: (value.type as IntegerType satisfies 'i32' | 'u32') === 'i32', range, parts };
  }

  #condition(instruction: Instruction, k: number): Value {
    const { min, max } = this.#ranges.operands.get(instruction)![k]!;
    return min === max ? constant('bool', min) : this.#plain(operandsOf(instruction)[k]!);
  }

  #define(result: Value, value: Value | Whole | Halves): void {
    const parts = 'kind' in value ? [value] : partsOf(this.#wholes, value, this.#ranges.temps.get(result)!);
    this.#values.set(result, parts);
  }

  #instruction(instruction: Instruction): void {
    const [b, w] = [this.#builder, this.#wholes];
    switch (instruction.kind) {
      case 'op':
        if (instruction.result.type === 'f64')
          return void this.#values.set(instruction.result, this.#double(instruction));
        return this.#define(instruction.result, this.#operation(instruction));
      case 'builtin':
        return this.#define(instruction.result, threadPosition(b, instruction.dimension));
      case 'parameter': {
        const { index, result } = instruction;
        const range = this.#ranges.temps.get(result)!;
        const count = cellCount(result.type, range);
        const parts =
          count === 1 ? (['whole'] as const) : count === 2 ? (['low', 'high'] as const) : ([0, 1, 2, 3] as const);
        const values = parts.map((part) => readScalar(b, index, part, result.type === 'f32' ? 'f32' : 'f64'));
        return void this.#values.set(result, result.type === 'bool' ? [b.op('ne', values[0]!, 0)] : values);
      }
      case 'get': {
        const { result, variable } = instruction;
        const parts = this.#partsOfVariable(variable).map((part) => b.get(part));
        if (!isInteger(variable.type)) return void this.#values.set(result, parts);
        const word = { signed: variable.type === 'i32', range: this.#ranges.temps.get(result)!, parts };
        return this.#define(result, contentOf(w, word));
      }
      case 'set': {
        const { variable } = instruction;
        const values = isInteger(variable.type)
          ? partsOf(w, contentOf(w, this.#word(instruction, 0)), this.#ranges.variables.get(variable)!)
          : this.#parts(instruction.value);
        return this.#partsOfVariable(variable).forEach((part, k) => b.set(part, values[k]!));
      }
      case 'load':
        return void this.#values.set(instruction.result, this.#load(instruction));
      case 'call':
        return this.#call(instruction);
      case 'intrinsic':
        return isIntrinsic(instruction, 'record', 'fail') ? this.#marker(instruction) : b.emit(instruction);
      case 'if': {
        const condition = this.#condition(instruction, 0);
        if (condition.kind === 'constant') return b.append(condition.value ? instruction.then : instruction.else);
        return b.emit({ kind: 'if', condition, then: this.list(instruction.then), else: this.list(instruction.else) });
      }
      case 'loop':
      case 'block':
      case 'barrier':
      case 'break':
        return b.emit(b.descend(instruction));
      default:
        return unexpected(instruction.kind satisfies 'collective' | 'store' | 'atomic' | 'fence' | 'report');
    }
  }

  #partsOfVariable(variable: Variable): readonly Variable[] {
    if (variable.type === 'f32' || variable.type === 'bool') return [variable];
    if (!this.#variables.has(variable)) {
      const length = cellCount(variable.type, this.#ranges.variables.get(variable) ?? rangeOf(0));
      this.#variables.set(
        variable,
        Array.from({ length }, () => ({ type: 'f64' })),
      );
    }
    return this.#variables.get(variable)!;
  }

  /** In legalized code an `f64` is only selected, or put together from its words. */
  #double(operation: Operation): Value[] {
    const [b, w] = [this.#builder, this.#wholes];
    if (operation.op === 'fromBits')
      return [1, 0].flatMap((k) => partsOf(w, asHalves(w, this.#word(operation, k)), TYPE_RANGES.u32));
    const [condition, others] = [this.#condition(operation, 0), this.#parts(operation.args[2]!)];
    return this.#parts(operation.args[1]!).map((part, k) => b.op('select', condition, part, others[k]!));
  }

  #operation(operation: Operation): Value | Whole | Halves {
    const [b, w] = [this.#builder, this.#wholes];
    const { op, args, result } = operation;
    const range = this.#ranges.temps.get(result)!;
    const word = (k: number): Word => this.#word(operation, k);
    if (result.type === 'bool' && range.min === range.max) return constant('bool', range.min);
    if (op === 'select' && isInteger(result.type)) {
      const condition = this.#condition(operation, 0);
      // An arm that needs two floats is not chosen where the result fits one.
      if (fitsOneFloat(range)) return w.select(condition, asWhole(w, word(1)), asWhole(w, word(2)));
      return choose(w, condition, asHalves(w, word(1)), asHalves(w, word(2)));
    }
    if (op === 'lowBits' || op === 'highBits') {
      const parts = this.#parts(args[0]!).slice(op === 'lowBits' ? 0 : 2);
      return asHalves(w, { signed: false, range: TYPE_RANGES.u32, parts: parts.slice(0, 2) });
    }
    if (!isInteger(args[0]!.type)) {
      const x = this.#plain(args[0]!);
      if (op === 'convert') return integerFromFloat(w, x);
      if (op !== 'bitcast') {
        const values = args.map((arg, k) => (arg.type === 'bool' ? this.#condition(operation, k) : this.#plain(arg)));
        if (op === 'lt' || op === 'le') this.#compared.set(result, values);
        const value = floatOperation(b, op, values, this.#dialect);
        const compared = op === 'select' && this.#dialect.isGl ? this.#compared.get(args[0]!) : undefined;
        return compared ? keepNan(b, value, compared, values.slice(1)) : value;
      }
      const half = (id: 'lowHalf' | 'highHalf'): Whole => whole(primitive(b, id, 'f64', [x]), rangeOf(0, HALF - 1));
      return { low: half('lowHalf'), high: half('highHalf') };
    }
    if (op === 'eq' || op === 'ne' || op === 'lt' || op === 'le') return compareIntegers(w, op, word(0), word(1));
    if (isInteger(result.type))
      return integerOperation(
        w,
        op as IntegerOp | 'convert',
        args.map((_, k) => word(k)),
        range,
      );
    if (op === 'convert') return floatFromInteger(w, word(0));
    const { low, high } = asHalves(w, word(0));
    return primitive(b, 'fromHalves', 'f32', [low.value, high.value]);
  }

  #load(load: Load): Value[] {
    const w = this.#wholes;
    const [{ element, range }, id] = this.#sourceOf(load);
    const address = this.#word(load, 1);
    const size = cellCount(element, range);
    const isNear = fitsOneFloat(address.range) && address.range.max < EXACT_LIMIT / size;
    const { low, high } = isNear ? { low: asWhole(w, address), high: undefined } : asHalves(w, address);
    return Array.from({ length: size }, (_, k) => {
      const position = [w.add(w.mul(low, size), k).value, ...(high ? [w.mul(high, size).value] : [])];
      return primitive(this.#builder, 'read', element === 'f32' ? 'f32' : 'f64', position, id);
    });
  }

  #call(call: Call): void {
    const builtIn = builtInFor(call.callee.id, this.#dialect);
    const args = call.args.flatMap((arg) => this.#anyValue(arg));
    if (builtIn) return this.#define(call.results[0]!, callBuiltIn(this.#builder, builtIn, args, this.#dialect));
    const parts = [...this.#builder.call(lowerFunction(call.callee, this.#dialect, this.#sourceOf), args)];
    for (const result of call.results) this.#values.set(result, parts.splice(0, freshParts(result).length));
  }

  #marker(marker: Intrinsic): void {
    const w = this.#wholes;
    const ranges = this.#ranges.operands.get(marker)!;
    const cells = marker.args.map((arg, k) => {
      if (arg.kind === 'constant') return [];
      if (arg.type === 'f64') return this.#parts(arg);
      if (!isInteger(arg.type)) return [this.#builder.convert(this.#plain(arg), 'f32')];
      return partsOf(w, contentOf(w, this.#word(marker, k)), ranges[k] ?? TYPE_RANGES[arg.type]);
    });
    const encodings = marker.args.map((arg, k) =>
      arg.kind === 'constant'
        ? { type: arg.type, cells: 0, constant: arg.value }
        : { type: arg.type, cells: cells[k]!.length },
    );
    this.encodings.set(marker.immediate, encodings);
    this.firstArguments.set(marker.immediate, ranges[0]);
    this.#builder.emit({ ...marker, args: cells.flat() });
  }
}
