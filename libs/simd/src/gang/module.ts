// Generates variants of a kernel. Each is `run(control, frame, thread, region, chunk)`, which loops over a chunk's
// work-items or tiles, and the library functions that they call. With 32-bit pointers there is no `control`.
import type { Body, Buffer, IrFunction, Label, LocalBuffer, ReadBuiltin, Region } from '@tessamp/ir';
import type { PhaseBound } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import { alignUp, ARGUMENTS, CONTROL, scratchOffset, SIGNAL } from '../layout.js';
import { Code, type Node } from '../graph/code.js';
import { type Room, split } from '../graph/split.js';
import { emitBody } from './body.js';
import { chunkSpans, type Form, overBox, type Visit } from './boxes.js';
import type { Environment, FunctionContext, GangContext, ModuleContext } from './context.js';
import { Gang, type GangShape, type Parts, ramp, scalarShape, uniform } from './gang.js';
import { fixed, type Linear, linear, plus, scaled, sum } from '../graph/linear.js';
import { scalarOp, machineType } from './scalar-ops.js';

export interface Phase {
  readonly bounds: readonly PhaseBound[];
  /** Widest first, all with the same dimensions and rows. Each runs for as long as it fits, and together they cover a row. */
  readonly shapes: readonly GangShape[];
}

export interface Schedule {
  readonly body: Body;
  readonly shortLoops: ReadonlySet<Label>;
  readonly contended: ReadonlySet<Buffer>;
  /** As for a phase. A tiled kernel has one, which is scalar and counts tiles. */
  readonly shapes: readonly GangShape[];
  readonly phases: ReadonlyMap<Label, Phase>;
  /** The phases have constant bounds, and are repeated for each gang instead of looping. */
  readonly isWrittenOut: boolean;
}

export interface GeneratedFunction {
  readonly name: string;
  readonly code: Code;
  /** The value of its parameter for the thread's frame. */
  readonly frame: Node;
}

/** Gives a function as the target has it. It uses at most that many bytes of the frame. */
export type Finish<T> = (generated: GeneratedFunction, frameBytes: number) => T;

export interface Generated<T> {
  /** One for each schedule. */
  readonly entries: readonly T[];
  /** A call's immediate is a position in this list. */
  readonly library: readonly T[];
  readonly frameBytes: number;
}

/** Each piece of a large kernel is finished as soon as it is cut, so that their graphs are never all in memory. */
export function generate<T>(environment: Environment, schedules: readonly Schedule[], finish: Finish<T>): Generated<T> {
  const scratch = scratchOffset(environment.kernel.buffers.length);
  const arrays = new Map<LocalBuffer, Map<number, number>>();
  const callees: IrFunction[] = [];
  let [arraysEnd, failureEnd] = [scratch, scratch];
  const reserve = (bytes: number): number => (arraysEnd += alignUp(bytes)) - alignUp(bytes);
  const module: ModuleContext = {
    ...environment,
    shortLoops: new Set(),
    contended: new Set(),
    isWrittenOut: false,
    arrayOffset(array, copies) {
      const offsets = arrays.get(array) ?? new Map<number, number>();
      if (!offsets.has(copies))
        arrays.set(array, offsets.set(copies, reserve(array.length * copies * elementSize(array.element))));
      return offsets.get(copies)!;
    },
    reserve,
    reserveFailure(bytes) {
      failureEnd = Math.max(failureEnd, scratch + bytes);
    },
    functionIndex: (callee) => (callees.indexOf(callee) + 1 || callees.push(callee)) - 1,
  };
  const entries = schedules.map((schedule) =>
    generateEntry(
      {
        ...module,
        shortLoops: schedule.shortLoops,
        contended: schedule.contended,
        isWrittenOut: schedule.isWrittenOut,
      },
      schedule,
    ),
  );
  const functions: GeneratedFunction[] = [];
  for (const callee of callees) functions.push(generateFunction(module, callee));
  let frameEnd = Math.max(arraysEnd, failureEnd);
  const finished = (generated: GeneratedFunction): T => finish(generated, alignUp(frameEnd));
  const library = functions.map(finished);
  const room: Room = {
    reserve: (bytes) => (frameEnd = Math.ceil(frameEnd / bytes) * bytes + bytes) - bytes,
    define: (piece) => library.push(finished({ name: 'piece', ...piece })) - 1,
  };
  // Scratch memory belongs to one function.
  const fitted = entries.map((entry, k) => (schedules[k]!.isWrittenOut ? entry : { ...entry, ...split(entry, room) }));
  return { entries: fitted.map(finished), library, frameBytes: alignUp(frameEnd) };
}

function generateFunction(module: ModuleContext, { id, parameters, body, results }: IrFunction): GeneratedFunction {
  const code = new Code(
    [module.target.pointer, ...parameters.map(({ type }) => machineType(type))],
    results.map(({ type }) => machineType(type)),
  );
  const [frame, ...args] = code.parameters.map((parameter) => code.get(parameter));
  const gang = gangOf(module, code, scalarShape(1));
  parameters.forEach((parameter, k) => gang.define(parameter, [uniform(parameter.type, args[k]!)]));
  emitBody(withOwnArrays({ module, frame: frame! }, gang), body, { builtin: () => [] });
  code.effect('return', [], ...results.map((result) => gang.scalar(result.type, gang.partsOf(result)[0]!)));
  return { name: id, code, frame: frame! };
}

function gangOf({ target }: ModuleContext, code: Code, shape: GangShape, outer?: Gang): Gang {
  return new Gang(target.unit(code, Math.max(shape.lanes, 4)), shape, outer);
}

function withOwnArrays(context: FunctionContext, gang: Gang): GangContext {
  const { lanes, vectors, rows } = gang.shape;
  return {
    ...context,
    gang,
    privateCopies: lanes * vectors * rows,
    privateCopy: gang.grid(fixed(0), 1, lanes * vectors),
  };
}

function generateEntry(module: ModuleContext, { body, shapes, phases }: Schedule): GeneratedFunction {
  const { rank, tile, parameters } = module.kernel;
  const { pointer } = module.target;
  const code = new Code([...(pointer === 'i64' ? [pointer] : []), pointer, 'i32', pointer, 'i32'], []);
  const values = code.parameters.map((parameter) => code.get(parameter));
  const control = pointer === 'i64' ? values.shift()! : code.int(0);
  const [frame, thread, region, chunk] = values as [Node, Node, Node, Node];
  const domain = (gang: Gang, d: number): Parts =>
    gang.all(uniform('i32', code.invariant('i32.load', ARGUMENTS + 8 * parameters.length + 4 * d, control)));

  code.block((failed) => {
    const context: FunctionContext = { module, frame, launch: { control, thread, failed } };
    overBox(
      code,
      chunkSpans(code, rank, region, chunk),
      shapes,
      shapes.length === 1 ? 'fits' : 'any',
      (shape, origin) => {
        const outer = gangOf(module, code, shape);
        const builtin =
          (gang: Gang, local: readonly Linear[] | undefined) =>
          ({ name, dimension: d }: ReadBuiltin): Parts => {
            if (name === 'domain') return domain(gang, d);
            if (name === 'tile') return gang.all(ramp(origin[d]!));
            const first = !local
              ? origin[d]!
              : name === 'local'
                ? local[d]!
                : plus(scaled(origin[d]!, tile![d]!), local[d]!);
            return gang.grid(first, +(d === gang.shape.along), +(d === gang.shape.across));
          };
        const phase = (block: Region): boolean => {
          const found = phases.get(block.label);
          if (!found) return false;
          overPhase(outer, found, tile!, module.isWrittenOut ? 'written out' : 'any', (inner, local) => {
            const gang = gangOf(module, code, inner, outer);
            const own =
              phases.size > 1 || !body.includes(block)
                ? withTileArrays(context, gang, local)
                : withOwnArrays(context, gang);
            emitBody(own, block.body, { builtin: builtin(gang, local) });
          });
          return true;
        };
        emitBody(withOwnArrays(context, outer), body, { builtin: builtin(outer, undefined), phase });
      },
    );
    code.effect('return', []);
  });
  code.effect('i32.atomic.rmw.cmpxchg', [CONTROL.failedThread], control, 0, code.op('i32.add', thread, 1));
  code.effect('i32.atomic.store', [CONTROL.signal], control, SIGNAL.stop);
  code.end();
  return { name: 'run', code, frame };
}

/** Private arrays outlive a phase, so every work-item of the tile has its own. */
function withTileArrays(context: FunctionContext, gang: Gang, local: readonly Linear[]): GangContext {
  const tile = context.module.kernel.tile!;
  const stride = (d: number): number => tile.slice(d + 1).reduce((size, side) => size * side, 1);
  const first = local.map((index, d) => scaled(index, stride(d))).reduce(plus);
  const privateCopy = gang.grid(first, stride(gang.shape.along), stride(gang.shape.across));
  return { ...context, gang, privateCopies: stride(-1), privateCopy };
}

function overPhase(outer: Gang, { bounds, shapes }: Phase, tile: readonly number[], form: Form, visit: Visit): void {
  const { code } = outer;
  const spans = tile.map((length): { from: Linear; to: Linear } => ({ from: fixed(0), to: fixed(length) }));
  const pick = (op: 'min' | 'max', a: Linear, b: Linear): Linear =>
    a.terms.length + b.terms.length === 0
      ? fixed(Math[op](a.constant, b.constant))
      : linear(scalarOp(code, op, 'i32', 'i32', [sum(code, a), sum(code, b)]));
  for (const { dimension, side, value, excess } of bounds) {
    const span = spans[dimension]!;
    const limit = linear(outer.scalar('i32', outer.partsOf(value)[0]!));
    const near = plus(pick('min', limit, fixed(tile[dimension]! - excess)), excess);
    span[side] = side === 'from' ? pick('max', near, span.from) : bounds.length > 1 ? pick('min', near, span.to) : near;
  }
  overBox(code, spans, shapes, form, visit);
}
