// Plans a kernel that writes only at its own index: one gpu.js kernel for each buffer that it writes, and one more
// that says whether anything would fail, where the ranges do not rule that out.
import { Builder, constant, contains, rewrite, valueType, walk } from '@tessamp/ir';
import type { Access, Body, Buffer, Instruction, Kernel, Value, Variable } from '@tessamp/ir';
import {
  addressOperands,
  asStored,
  inputsOf,
  elementAt,
  isInRange,
  rangeOf,
  TYPE_RANGES,
  verified,
} from '@tessamp/ir/internal';
import type { Range } from '@tessamp/ir/internal';
import type { ElementType } from '@tessamp/lang';
import type { Dialect } from '../dialect.js';
import { cellCount } from '../lower/cells.js';
import type { FloatCode, Inputs } from '../lower/lower.js';
import { isIntrinsic, marker, pick, readScalar, threadPosition, threadResult } from '../lower/primitives.js';
import { type Pass, printPass } from '../lower/print.js';
import { whole, Wholes } from '../lower/wholes.js';
import { fitter } from './fit.js';
import { burnFuel, countIterations, guardLoops } from './loops.js';
import type { Prepared } from './prepare.js';
import { Variants } from './variants.js';

/** A number that is the same for a whole launch. */
type Uniform = (parameters: readonly number[]) => number;

/** Where the work-items' results go. */
export interface Output {
  readonly buffer: Buffer;
  readonly element: ElementType;
  readonly offset: Uniform;
  readonly lengths: readonly Uniform[];
  readonly strides: readonly Uniform[];
}

/**
 * The parameters are the kernel's, the domain's lengths and the fuel. The threads' coordinates are the last
 * dimension and all the others, or where `isFlat` just the work-item's number.
 */
export interface DirectPlan {
  readonly isFlat: boolean;
  readonly outputs: readonly Output[];
  readonly variants: Variants<DirectVariant>;
}

/** Why the kernel cannot run this way, or else the first store to each buffer. */
function findOutputs(kernel: Kernel, { body, sites }: Prepared): string | Map<Buffer, Access> {
  const definitions = inputsOf(body);
  const layout = ({ offset, lengths, strides }: Access): Value[] => [offset, ...lengths, ...strides];
  const isUniform = (value: Value): boolean =>
    value.kind === 'constant' || definitions.get(value)?.kind === 'parameter';
  const isOwn = (index: Value, d: number): boolean => {
    const definition = definitions.get(index);
    return definition?.kind === 'builtin' && definition.name === 'global' && definition.dimension === d;
  };
  const identity = (value: Value): string => JSON.stringify(definitions.get(value) ?? value);
  const outputs = new Map<Buffer, Access>();
  let obstacle: string | undefined;
  walk(body, (instruction) => {
    if (instruction.kind === 'barrier') obstacle ??= 'it has a barrier';
    if (instruction.kind === 'atomic') obstacle ??= `it has an atomic on \`${instruction.access.name}\``;
    if (!('access' in instruction)) return;
    const { access } = instruction;
    if (access.buffer.space === 'tile' || access.buffer.space === 'private')
      obstacle ??= `\`${access.name}\` is in memory`;
    if (instruction.kind !== 'store') return;
    const first = outputs.get(access.buffer) ?? access;
    outputs.set(access.buffer, first);
    if (access.indices.length !== kernel.rank || !access.indices.every(isOwn) || !layout(access).every(isUniform)) {
      obstacle ??= `it writes \`${access.name}\` at other than its own index`;
    } else if (addressOperands(first).map(identity).join() !== addressOperands(access).map(identity).join()) {
      obstacle ??= `it writes \`${first.name}\` and \`${access.name}\`, which share memory`;
    }
  });
  const reinterprets = (instruction: Instruction): boolean =>
    'access' in instruction &&
    (outputs.get(instruction.access.buffer) ?? instruction.access).element !== instruction.access.element;
  if (contains(body, reinterprets)) obstacle ??= 'it writes memory that it uses as two element types';
  if (sites.some((site) => site.kind === 'print' && site.report.severity === 'print')) obstacle ??= 'it prints';
  return obstacle ?? outputs;
}

/** Gives the reason instead, if the kernel cannot run this way. */
export function planDirect(kernel: Kernel, prepared: Prepared, dialect: Dialect): DirectPlan | string {
  const found = findOutputs(kernel, prepared);
  if (typeof found === 'string') return found;
  const definitions = inputsOf(prepared.body);
  const uniform = (value: Value): Uniform => {
    const definition = definitions.get(value);
    return (parameters) =>
      definition?.kind === 'parameter' ? parameters[definition.index]! : (value as { value: number }).value;
  };
  // A GL kernel's textures must all have one rank, or gpu.js compiles it again for each mixture.
  const isFlat = dialect.isGl || kernel.rank === 1;
  const firstOutput = prepared.sites.length;
  const body = route(kernel, prepared.body, [...found.values()], firstOutput, isFlat);
  const outputs = [...found.values()].map(({ buffer, element, offset, lengths, strides }) => ({
    buffer,
    element,
    offset: uniform(offset),
    lengths: lengths.map(uniform),
    strides: strides.map(uniform),
  }));
  const fuelIndex = kernel.parameters.length + kernel.rank;
  const fit = fitter(body, dialect, { outputs: new Map(outputs.map(({ element }, k) => [firstOutput + k, element])) });
  const make = (inputs: Inputs): DirectVariant =>
    new DirectVariant(fit(inputs), outputs, firstOutput, fuelIndex, dialect);
  return { isFlat, outputs, variants: new Variants(kernel.parameters, make) };
}

/** Keeps each output in a variable, and hands it over in a marker at the end. */
function route(kernel: Kernel, body: Body, stores: readonly Access[], firstOutput: number, isFlat: boolean): Body {
  const top = new Builder();
  const domain = Array.from({ length: kernel.rank }, (_, d) => top.parameter(kernel.parameters.length + d, 'i32'));
  const global = isFlat
    ? coordinates(top, top.builtin('global', 0), domain)
    : [...coordinates(top, top.builtin('global', 1), domain.slice(0, -1)), top.builtin('global', 0)];
  const definitions = inputsOf(body);
  const atTop = (value: Value): Value => {
    const definition = definitions.get(value);
    return definition?.kind === 'parameter' ? top.parameter(definition.index, 'i32') : value;
  };
  const outputs = stores.map((store) => {
    const own = {
      ...store,
      offset: atTop(store.offset),
      indices: global,
      lengths: store.lengths.map(atTop),
      strides: store.strides.map(atTop),
    };
    const [cell, isStored]: Variable[] = [{ type: valueType(store.element) }, { type: 'bool' }];
    return { own, address: top.address(own), cell: cell!, isStored: isStored! };
  });
  const routed = rewrite(body, (instruction, b) => {
    if (instruction.kind === 'builtin') {
      const { name, dimension: d } = instruction;
      if (name === 'global' || name === 'domain') return (name === 'global' ? global : domain)[d];
      return b.op(name === 'local' ? 'rem' : 'div', global[d]!, kernel.tile![d]!);
    }
    // Any report that is left makes the launch fail, and the other way of running it says how.
    if (isIntrinsic(instruction, 'record', 'fail')) return marker('fail', instruction.immediate, []);
    if (instruction.kind !== 'load' && instruction.kind !== 'store') return undefined;
    const { access } = instruction;
    const output = outputs.find(({ own }) => own.buffer === access.buffer);
    if (instruction.kind === 'store') {
      b.set(output!.cell, asStored(b, access.element, instruction.value));
      return { kind: 'set', variable: output!.isStored, value: constant('bool', 1) };
    }
    const address = b.address(access);
    const old = b.load(elementAt(access.buffer, access.element, address));
    if (!output) return old;
    return b.op(
      'select',
      b.op('and', b.get(output.isStored), b.op('eq', address, output.address)),
      b.get(output.cell),
      old,
    );
  });
  top.body = [...top.body, ...routed];
  outputs.forEach(({ own, cell, isStored }, k) => {
    const keepsOld = top.op('and', top.op('not', top.get(isStored)), isInRange(top, own));
    top.if(keepsOld, () => top.set(cell, top.load(elementAt(own.buffer, own.element, top.address(own)))));
    top.emit(marker('record', firstOutput + k, [top.get(cell)]));
  });
  return verified('route', body, top.body);
}

/** The row-major coordinates of a position within these lengths. */
export function coordinates(b: Builder, position: Value, lengths: readonly Value[]): Value[] {
  if (lengths.length === 1) return [position];
  const last = lengths.at(-1)!;
  return [...coordinates(b, b.op('div', position, last), lengths.slice(0, -1)), b.op('rem', position, last)];
}

/** Puts `value` in the place of the thread's first coordinate. */
export function withFirstCoordinate(body: Body, value: Value): Body {
  return rewrite(body, (line) => (line.kind === 'builtin' && line.dimension === 0 ? value : undefined));
}

/** The passes for one set of ranges, each printed when it is first needed. */
export class DirectVariant {
  readonly code: FloatCode;
  readonly mayFail: boolean;
  readonly iterations: number;
  /** Of each output's values. */
  readonly ranges: readonly Range[];
  readonly #outputs: readonly Output[];
  readonly #firstOutput: number;
  readonly #fuelIndex: number;
  readonly #dialect: Dialect;
  readonly #passes = new Map<number | boolean, Pass>();

  constructor(code: FloatCode, outputs: readonly Output[], firstOutput: number, fuelIndex: number, dialect: Dialect) {
    this.code = code;
    this.mayFail = contains(code.body, isFailure);
    this.iterations = countIterations(code.body, code.trips);
    this.ranges = outputs.map(({ element }, k) => code.firstArguments.get(firstOutput + k) ?? TYPE_RANGES[element]);
    this.#outputs = outputs;
    this.#firstOutput = firstOutput;
    this.#fuelIndex = fuelIndex;
    this.#dialect = dialect;
  }

  /** Gives 1 for a work-item that fails or runs out of fuel, and otherwise 0. */
  check(hasFuel: boolean): Pass {
    return this.#pass(hasFuel, () => {
      const stop = (): Instruction => threadResult(constant('f32', 1));
      const body = rewrite(this.code.body, (one) => (isFailure(one) ? stop() : isIntrinsic(one, 'record') ? [] : one));
      const spent: Variable = { type: 'f64' };
      return hasFuel
        ? guardLoops(body, (b, loop) => burnFuel(b, loop, spent, readScalar(b, this.#fuelIndex, 'whole', 'f64')), stop)
        : body;
    });
  }

  /** It runs only once no work-item is known to fail, so it has no checks. Each cell of a value takes a thread. */
  output(k: number): Pass {
    return this.#pass(k, () => {
      const b = new Builder();
      const w = new Wholes(b, this.#dialect);
      const width = cellCount(this.#outputs[k]!.element, this.ranges[k]!);
      const [item, part] = w.split(whole(threadPosition(b), rangeOf(0, Infinity)), width);
      const body = rewrite(withoutFailures(this.code.body), (instruction, inner) => {
        if (!isIntrinsic(instruction, 'record', 'fail')) return undefined;
        if (instruction.immediate !== this.#firstOutput + k) return [];
        return threadResult(width > 1 ? pick(inner, part.value, instruction.args) : instruction.args[0]!);
      });
      return width > 1 ? [...b.body, ...withFirstCoordinate(body, item.value)] : body;
    });
  }

  #pass(key: number | boolean, make: () => Body): Pass {
    if (!this.#passes.has(key)) this.#passes.set(key, printPass(make(), this.code.sources, this.#dialect));
    return this.#passes.get(key)!;
  }
}

function isFailure(instruction: Instruction): boolean {
  return isIntrinsic(instruction, 'fail');
}

function withoutFailures(body: Body): Body {
  return rewrite(body, (instruction) => {
    if (instruction.kind !== 'if') return instruction;
    if (instruction.then.some(isFailure)) return instruction.else;
    return instruction.else.some(isFailure) ? instruction.then : instruction;
  });
}
