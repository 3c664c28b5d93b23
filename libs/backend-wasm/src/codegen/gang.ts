// A gang is the work-items that one pass through the generated code runs: rows of vectors of lanes. Each value has a
// part for each vector, kept in the cheapest form that describes it, and parts that are equal are computed once.
import { isInteger, type Operation, type OpName, type ScalarType, type Value } from '@tessamp/ir';
import type { Code, Node } from '../wasm/code.js';
import { fixed, isFixed, type Linear, linear, plus, scaled, shortened, sum, times } from './linear.js';
import { scalarOp, wasmType } from './scalar-ops.js';
import { extractLane, splat, type Vector, vectorOp } from './vector-ops.js';

export interface GangShape {
  /** 1 for scalar code, which has one vector and one row. */
  readonly lanes: 1 | 4;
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

function areTwins(operands: readonly Parts[], a: number, b: number): boolean {
  for (let n = 0; n < operands.length; n++) if (operands[n]![a] !== operands[n]![b]) return false;
  return true;
}

export class Gang {
  readonly code: Code;
  readonly shape: GangShape;
  readonly #values = new Map<Value, Parts>();
  /** The tile's own code, whose values every work-item sees. */
  readonly #outer: Gang | undefined;

  constructor(code: Code, shape: GangShape, outer?: Gang) {
    this.code = code;
    this.shape = shape;
    this.#outer = outer;
  }

  all(part: Part): Parts {
    return new Array<Part>(this.shape.rows * this.shape.vectors).fill(part);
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
          this.code.constant(wasmType(value.type), isInteger(value.type) ? value.value | 0 : value.value),
        ),
      );
    return this.#values.get(value) ?? this.all(this.#outer!.partsOf(value)[0]!);
  }

  /** Calls `make` once for each different combination of the operands' parts. */
  each<T>(operands: readonly Parts[], make: (parts: Part[], k: number) => T): T[] {
    const results: T[] = [];
    for (let k = 0; k < this.shape.rows * this.shape.vectors; k++) {
      let twin = 0;
      while (twin < k && !areTwins(operands, twin, k)) twin++;
      results.push(
        twin < k
          ? results[twin]!
          : make(
              operands.map((parts) => parts[k]!),
              k,
            ),
      );
    }
    return results;
  }

  /** The value in one lane. */
  scalar(type: ScalarType, part: Part, lane: number = 0): Node {
    if (part.kind === 'ramp') return sum(this.code, plus(part.base, scaled(part.step, lane)));
    return part.kind === 'scalar' ? part.node : extractLane(this.code, type, part.vector, lane);
  }

  vector(type: ScalarType, part: Part): Vector {
    const { code } = this;
    if (part.vector) return part.vector;
    if (part.kind !== 'ramp' || isUniform(part)) return splat(code, type, this.scalar(type, part));
    // The constant goes with the lanes' offsets, so that a gang's vectors share one splat.
    const { base, step } = part;
    const start = base.terms.length > 0 && splat(code, type, sum(code, plus(base, -base.constant)))[0]!;
    const [first, by] = [base.constant, step.constant];
    let lanes = code.words(first, first + by, first + 2 * by, first + 3 * by);
    if (step.terms.length > 0) {
      const rest = splat(code, type, sum(code, plus(step, -by)))[0]!;
      lanes = code.op('i32x4.add', lanes, code.op('i32x4.mul', rest, code.words(0, 1, 2, 3)));
    }
    return [start ? code.op('i32x4.add', start, lanes) : lanes];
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
    return { kind: 'vector', vector: vectorOp(code, op, types[0]!, result, operands), regular };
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
