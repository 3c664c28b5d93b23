// A gang is the work-items that one pass through the generated code runs: rows of vectors of lanes. Each value has a
// part for each vector, kept in the cheapest form that describes it, and parts that are equal are computed once.
import { isInteger, type Operation, type OpName, type ScalarType, type Value } from '@tessamp/ir';
import type { Code, Node } from '../graph/code.js';
import { fixed, isFixed, type Linear, linear, plus, scaled, shortened, sum, times } from '../graph/linear.js';
import { scalarOp, machineType } from './scalar-ops.js';
import { vectorOp } from './vector-ops.js';
import type { Vector, VectorUnit } from './vector-unit.js';

export interface GangShape {
  /** 1 for scalar code, which has one vector and one row. */
  readonly lanes: number;
  readonly vectors: number;
  /** The dimension that lanes and vectors run along. */
  readonly along: number;
  readonly rows: number;
  readonly across: number;
}

/** An integer that is `base + lane * step`. `vector` is there if it is cheaper than making one. */
export interface Ramp {
  readonly kind: 'ramp';
  readonly base: Linear;
  readonly step: Linear;
  readonly vector?: Vector;
}

export type Part =
  | Ramp
  | { readonly kind: 'scalar'; readonly node: Node; readonly vector?: Vector }
  /** `regular` marks an index that is likely to be consecutive, such as a clamped or wrapped one. */
  | { readonly kind: 'vector'; readonly vector: Vector; readonly regular?: boolean };

/** Row by row. */
export type Parts = readonly Part[];

const KEEPS_ORDER: ReadonlySet<OpName> = /*#__PURE__*/ new Set<OpName>([
  ...(['add', 'sub', 'mul', 'div', 'rem', 'min', 'max', 'abs', 'and', 'shr', 'select', 'convert'] as const),
]);

export function scalarShape(rank: number): GangShape {
  return { lanes: 1, vectors: 1, along: rank - 1, rows: 1, across: 0 };
}

export function ramp(base: Linear, step: number = 0): Ramp {
  return { kind: 'ramp', base, step: fixed(step) };
}

export function uniform(type: ScalarType, node: Node): Part {
  return isInteger(type) ? ramp(linear(node)) : { kind: 'scalar', node };
}

export function isUniform(part: Part): boolean {
  return part.kind === 'scalar' || (part.kind === 'ramp' && isFixed(part.step, 0));
}

function areTwins(operands: readonly (readonly unknown[])[], a: number, b: number): boolean {
  for (let n = 0; n < operands.length; n++) if (operands[n]![a] !== operands[n]![b]) return false;
  return true;
}

export class Gang {
  readonly code: Code;
  readonly shape: GangShape;
  /** Scalar code has one too, which it does not use. */
  readonly unit: VectorUnit;
  readonly #values = new Map<Value, Parts>();
  /** The tile's own code, whose values every work-item sees. */
  readonly #outer: Gang | undefined;

  constructor(unit: VectorUnit, shape: GangShape, outer?: Gang) {
    this.code = unit.code;
    this.unit = unit;
    this.shape = shape;
    this.#outer = outer;
  }

  all<T>(part: T): T[] {
    return new Array<T>(this.shape.rows * this.shape.vectors).fill(part);
  }

  /** The running lanes of each part. */
  masksOf(mask: readonly Node[] | undefined): (Node | undefined)[] {
    return this.all(0).map((_, k) => mask?.[k % mask.length]);
  }

  /** An integer that starts at `base` and grows by these steps from lane to lane and from row to row. */
  grid(base: Linear, laneStep: number, rowStep: number): Parts {
    const { lanes, vectors } = this.shape;
    const made = new Map<number, Part>();
    return this.all(ramp(base)).map((_, k) => {
      const offset = Math.floor(k / vectors) * rowStep + (k % vectors) * lanes * laneStep;
      if (!made.has(offset)) made.set(offset, ramp(plus(base, offset), lanes > 1 ? laneStep : 0));
      return made.get(offset)!;
    });
  }

  define(value: Value, parts: Parts): void {
    this.#values.set(value, parts);
  }

  partsOf(value: Value): Parts {
    if (value.kind === 'constant')
      return this.all(
        uniform(
          value.type,
          this.code.constant(machineType(value.type), isInteger(value.type) ? value.value | 0 : value.value),
        ),
      );
    return this.#values.get(value) ?? this.all(this.#outer!.partsOf(value)[0]!);
  }

  /** Calls `make` once for each different combination of the operands' parts. */
  each<P extends unknown[], T>(
    operands: readonly [...{ [N in keyof P]: readonly P[N][] }],
    make: (parts: P) => T,
  ): T[] {
    const results = new Array<T>(this.shape.rows * this.shape.vectors);
    for (let k = 0; k < results.length; k++) {
      let twin = 0;
      while (twin < k && !areTwins(operands, twin, k)) twin++;
      results[k] = twin < k ? results[twin]! : make(operands.map((parts) => parts[k]) as P);
    }
    return results;
  }

  /** The value in one lane. */
  scalar(type: ScalarType, part: Part, lane: number = 0): Node {
    if (part.kind === 'ramp') return sum(this.code, plus(part.base, scaled(part.step, lane)));
    return part.kind === 'scalar' ? part.node : this.unit.extract(type, part.vector, lane);
  }

  vector(type: ScalarType, part: Part): Vector {
    const { code, unit } = this;
    if (part.vector) return part.vector;
    if (part.kind !== 'ramp' || isUniform(part)) return unit.splat(type, this.scalar(type, part));
    // The constant goes with the lanes' offsets, so that a gang's vectors share one splat.
    const { base, step } = part;
    const start = base.terms.length > 0 && unit.splat(type, sum(code, plus(base, -base.constant)))[0]!;
    const [first, by] = [base.constant, step.constant];
    let lanes = unit.words((lane) => first + lane * by);
    if (step.terms.length > 0) {
      const rest = unit.splat(type, sum(code, plus(step, -by)))[0]!;
      lanes = unit.int(
        'add',
        lanes,
        unit.int(
          'mul',
          rest,
          unit.words((lane) => lane),
        ),
      );
    }
    return [start ? unit.int('add', start, lanes) : lanes];
  }

  operation({ op, args, result }: Operation): Parts {
    const types = args.map(({ type }) => type);
    return this.each(
      args.map((arg) => this.partsOf(arg)),
      (parts) => this.apply(op, types, result.type, parts),
    );
  }

  apply(op: OpName, types: readonly ScalarType[], result: ScalarType, parts: readonly Part[]): Part {
    const { code } = this;
    const affine = isInteger(result) && parts.every((part) => part.kind === 'ramp') && this.#affine(op, parts);
    if (affine) return affine;
    if (parts.every(isUniform)) {
      const scalars = parts.map((part, k) => this.scalar(types[k]!, part));
      return uniform(result, scalarOp(code, op, types[0]!, result, scalars));
    }
    const operands = parts.map((part, k) => ({
      vector: this.vector(types[k]!, part),
      scalar: isUniform(part) ? this.scalar(types[k]!, part) : undefined,
    }));
    const isRegular = (part: Part, k: number): boolean =>
      types[k] === 'bool' ||
      isUniform(part) ||
      (part.kind === 'ramp' ? isFixed(part.step, 1) : part.kind === 'vector' && !!part.regular);
    const regular =
      isInteger(result) &&
      KEEPS_ORDER.has(op) &&
      parts.every(isRegular) &&
      parts.some((part, k) => types[k] !== 'bool' && !isUniform(part));
    return { kind: 'vector', vector: vectorOp(this.unit, op, types[0]!, result, operands), regular };
  }

  /** It must find a ramp wherever `analyseDivergence` finds a step. */
  #affine(op: OpName, [a, b]: readonly Ramp[]): Ramp | undefined {
    const made = (base: Linear, step: Linear): Ramp => ({ kind: 'ramp', base: shortened(this.code, base), step });
    const product = (x: Ramp, by: Linear): Ramp => made(times(this.code, x.base, by), times(this.code, x.step, by));
    if (op === 'convert') return a;
    if (op === 'neg') return product(a!, fixed(-1));
    if (!a || !b) return undefined;
    if (op === 'add') return made(plus(a.base, b.base), plus(a.step, b.step));
    if (op === 'sub') return made(plus(a.base, scaled(b.base, -1)), plus(a.step, scaled(b.step, -1)));
    if (op === 'mul') return isUniform(b) ? product(a, b.base) : isUniform(a) ? product(b, a.base) : undefined;
    if (op === 'shl' && isUniform(b) && b.base.terms.length === 0) return product(a, fixed(1 << b.base.constant));
    return undefined;
  }
}
