// The loops that take gangs over a box of work-items or tiles: a chunk of a launch, or the part of a tile that a phase has.
import type { Code, Node } from '../graph/code.js';
import { type Linear, linear, plus, sum } from '../graph/linear.js';
import { regionBytes, REGIONS } from '../layout.js';
import type { GangShape } from './gang.js';
import { scalarOp } from './scalar-ops.js';

/** GCC's time grows with the square of a nest's depth: 128 loops took 12 seconds. */
const MAX_NESTING = 6;

interface Span {
  readonly from: Linear;
  readonly to: Linear;
}

/** A region's chunks are numbered row by row. */
export function chunkSpans(code: Code, rank: number, region: Node, chunk: Node): Span[] {
  const spans: Span[] = [];
  for (let d = rank - 1; d >= 0; d--) {
    const read = (field: number): Node => code.invariant('i32.load', regionBytes(d) + field, region);
    const [start, end, length] = [read(REGIONS.from), read(REGIONS.to), read(REGIONS.chunk)];
    const last = code.op('i32.div_u', code.op('i32.sub', code.op('i32.sub', end, start), 1), length);
    const count = code.op('i32.add', last, 1);
    const from = code.op(
      'i32.add',
      start,
      code.op('i32.mul', d > 0 ? code.op('i32.rem_u', chunk, count) : chunk, length),
    );
    spans[d] = {
      from: linear(from),
      to: linear(scalarOp(code, 'min', 'u32', 'u32', [code.op('i32.add', from, length), end])),
    };
    chunk = code.op('i32.div_u', chunk, count);
  }
  return spans;
}

/** `fits` promises that a box is a whole number of gangs, and not empty. */
export type Form = 'any' | 'fits' | 'written out';

export type Visit = (shape: GangShape, first: readonly Linear[]) => void;

/** Loops over a box with the lanes' dimension innermost. */
export function overBox(
  code: Code,
  spans: readonly Span[],
  shapes: readonly GangShape[],
  form: Form,
  visit: Visit,
): void {
  const { along, across, rows } = shapes[0]!;
  const dimensions = [...spans.keys()].filter((d) => d !== along).concat(along);
  const joined = dimensions.slice(0, -MAX_NESTING).filter((d) => d !== across);
  const order = dimensions.filter((d) => !joined.includes(d));
  const first: Linear[] = [];

  /** Steps through as much of a span as whole steps cover, and gives where that ends. */
  function run(d: number, { from, to }: Span, step: number, inner: () => void): Linear {
    const steps = from.terms.length + to.terms.length === 0 ? Math.floor((to.constant - from.constant) / step) : NaN;
    if (steps <= 0) return from;
    if (steps === 1 || (steps > 1 && form === 'written out')) {
      for (let k = 0; k < steps; k++) {
        first[d] = plus(from, k * step);
        inner();
      }
      return plus(from, steps * step);
    }
    const [counter, last] = [code.local(sum(code, from)), sum(code, plus(to, 1 - step))];
    const loop = (): void =>
      code.loop((start) => {
        const current = code.get(counter);
        first[d] = linear(current);
        inner();
        const next = code.op('i32.add', current, step);
        code.set(counter, next);
        code.branch(start, code.op('i32.lt_s', next, last));
      });
    if (form === 'fits' || steps > 0) loop();
    else code.if(code.op('i32.lt_s', sum(code, from), sum(code, plus(to, 1 - step))), loop);
    return steps > 0 ? plus(from, steps * step) : linear(code.get(counter));
  }

  function nest(level: number): void {
    const d = order[level]!;
    if (d !== along) return void run(d, spans[d]!, d === across ? rows : 1, () => nest(level + 1));
    let { from } = spans[d]!;
    for (const shape of shapes)
      from = run(d, { from, to: spans[d]!.to }, shape.lanes * shape.vectors, () => visit(shape, [...first]));
  }
  if (joined.length === 0) return nest(0);

  // Only a chunk has this many dimensions, and it is never empty. One loop counts through them, as an odometer does.
  const counters = joined.map((d) => code.local(sum(code, spans[d]!.from)));
  code.loop((start) => {
    const currents = counters.map((counter) => code.get(counter));
    joined.forEach((d, k) => (first[d] = linear(currents[k]!)));
    nest(0);
    const carry = joined.reduceRight((carry, d, k) => {
      const next = code.op('i32.add', currents[k]!, carry);
      const wraps = code.op('i32.eq', next, sum(code, spans[d]!.to));
      code.set(counters[k]!, code.op('select', sum(code, spans[d]!.from), next, wraps));
      return wraps;
    }, code.int(1));
    code.branch(start, code.op('i32.eqz', carry));
  });
}
