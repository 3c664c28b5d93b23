// Emits a body for one gang. Branches that the whole gang takes together are real branches; the others run both
// arms under masks, skipping an arm that no lane takes.
import { contains, effectOf, isFloat, resultsOf } from '@tessamp/ir';
import type { Body, If, Instruction, Label, ReadBuiltin, Region } from '@tessamp/ir';
import { analyseDivergence, type Divergence, unexpected, variablesSetIn } from '@tessamp/ir/internal';
import { ARGUMENTS, CONTROL, SIGNAL, THREADS } from '../layout.js';
import type { Code, Local, Node, Scope } from '../graph/code.js';
import { itemAt } from './addresses.js';
import { findAppends } from './appends.js';
import { emitAtomic } from './atomics.js';
import { emitCall } from './calls.js';
import type { GangContext, Mask } from './context.js';
import { checkBounds, emitReport } from './failures.js';
import { FieldStores } from './fields.js';
import { type Gang, type Parts, uniform } from './gang.js';
import { scalarOp } from './scalar-ops.js';
import { emitLoad, emitStore } from './transfers.js';
import { anyLane, anyRunningLane } from './votes.js';
import { Variables } from './variables.js';

export interface BodyHooks {
  builtin(instruction: ReadBuiltin): Parts;
  /** Emits a block itself and says so, if it is a phase of a tile. */
  phase?(block: Region): boolean;
}

/** An open `if` arm or region. */
interface Frame {
  readonly label?: Label;
  readonly repeats?: boolean;
  /** Where control goes when no lane is left in the list. */
  readonly end: Scope;
  /** Whether lanes may be idle because of it. */
  readonly masks: boolean;
  /** For a region that lanes leave one by one, those still in it. */
  readonly remaining?: readonly Local[];
  /** Whether some lanes have broken out of the construct that was emitted last in the list. */
  lostLanes?: boolean;
}

/** An arm of at most this many pure instructions is cheaper to run than to test for. */
const UNGUARDED_ARM = 10;
/** Every branch copies what is known of variables, so that must not grow with the kernel. */
const MAX_KNOWN = 256;

export function emitBody(context: GangContext, body: Body, hooks: BodyHooks): void {
  new BodyEmitter(context, body, hooks).list(body, undefined);
}

class BodyEmitter {
  readonly #context: GangContext;
  readonly #gang: Gang;
  readonly #code: Code;
  readonly #hooks: BodyHooks;
  readonly #lanes: Divergence | undefined;
  readonly #variables: Variables;
  readonly #fields: FieldStores;
  readonly #appends: ReadonlySet<Instruction>;
  readonly #frames: Frame[] = [];

  constructor(context: GangContext, body: Body, hooks: BodyHooks) {
    const { shape, code } = (this.#gang = context.gang);
    this.#context = context;
    this.#code = code;
    this.#hooks = hooks;
    this.#fields = new FieldStores(this.#gang.unit);
    this.#appends = findAppends(body);
    this.#lanes = shape.lanes > 1 ? analyseDivergence(body, { along: shape.along }) : undefined;
    this.#variables = new Variables(
      this.#gang,
      this.#lanes,
      shape.rows > 1 ? analyseDivergence(body, { along: shape.across }) : undefined,
    );
  }

  list(body: Body, mask: Mask): void {
    const code = this.#code;
    const frame = this.#frames.at(-1);
    for (const instruction of body) {
      // A store that was held back may wait past code without effects, and loads from other buffers. Another store
      // settles it by itself.
      if (instruction.kind === 'load') this.#fields.flush(instruction.access.buffer);
      else if (effectOf(instruction) !== 'none' && instruction.kind !== 'store') this.#fields.flush();
      this.#instruction(instruction, mask);
      if (!frame?.lostLanes) continue;
      frame.lostLanes = false;
      if (instruction === body.at(-1) && !frame.label) return;
      const region = this.#frames.findLast(({ label }) => label)!;
      const remaining = region.remaining!.map((local) => code.get(local));
      mask = region === frame || !mask ? remaining : mask.map((lanes, v) => code.op('vec.and', lanes, remaining[v]!));
      code.branch(frame.end, code.op('i32.eqz', anyLane(code, mask)));
    }
    this.#fields.flush();
  }

  #instruction(instruction: Instruction, mask: Mask): void {
    const [context, gang] = [this.#context, this.#gang];
    if ('access' in instruction && instruction.access.checked) checkBounds(context, instruction.access, mask);
    switch (instruction.kind) {
      case 'op':
        return gang.define(instruction.result, gang.operation(instruction));
      case 'parameter': {
        const { result, index } = instruction;
        const load = `${isFloat(result.type) ? 'f64' : 'i32'}.load`;
        const exact = this.#code.invariant(load, ARGUMENTS + 8 * index, context.launch!.control);
        const value = result.type === 'f32' ? scalarOp(this.#code, 'convert', 'f64', 'f32', [exact]) : exact;
        return gang.define(result, gang.all(uniform(result.type, value)));
      }
      case 'builtin':
        return gang.define(instruction.result, this.#hooks.builtin(instruction));
      case 'get':
        return gang.define(instruction.result, this.#variables.get(instruction.variable));
      case 'set': {
        const spared = this.#lanes?.isMasked(instruction) ? mask : undefined;
        return this.#variables.set(instruction.variable, gang.partsOf(instruction.value), spared);
      }
      case 'load':
        return gang.define(instruction.result, emitLoad(context, instruction, mask));
      case 'store':
        return emitStore(context, instruction, mask, this.#fields, this.#appends.has(instruction));
      case 'atomic': {
        const previous = emitAtomic(context, instruction, mask);
        return resultsOf(instruction).forEach((result, k) => gang.define(result, previous[k]!));
      }
      case 'barrier':
      case 'fence':
        // One thread runs a whole tile, and other tiles can tell the order only through atomics, which keep it.
        return;
      case 'call':
        return emitCall(context, instruction, mask);
      case 'report':
        return emitReport(context, instruction, mask);
      case 'if':
        return this.#if(instruction, mask);
      case 'block':
      case 'loop':
        return this.#hooks.phase?.(instruction) ? undefined : this.#region(instruction, mask);
      case 'break':
        return this.#break(instruction.label, mask);
      default:
        return unexpected(instruction.kind satisfies 'collective' | 'intrinsic');
    }
  }

  /** Whether a condition holds for a running work-item in any row of the gang. */
  #anyRunning(condition: Parts, mask: Mask): Node {
    const [code, gang] = [this.#code, this.#gang];
    if (gang.shape.lanes === 1)
      return condition.map((part) => gang.scalar('bool', part)).reduce((a, b) => code.op('i32.or', a, b));
    const truth = condition.map((part) => gang.vector('bool', part)[0]!);
    return anyRunningLane(code, truth, mask);
  }

  /** Emits a list of `owner`, in which what is known of the variables that it sets does not hold, nor after it. */
  #nested(owner: If | Region, frame: Frame, write: () => void): void {
    const known = this.#variables.known;
    for (const variable of variablesSetIn(owner)) known.delete(variable);
    if (known.size > MAX_KNOWN) known.clear();
    this.#variables.known = new Map(known);
    this.#frames.push(frame);
    write();
    this.#frames.pop();
    this.#variables.known = known;
  }

  #if(branch: If, mask: Mask): void {
    const [code, gang] = [this.#code, this.#gang];
    const [condition, outer] = [gang.partsOf(branch.condition), code.scope];
    const arm = (body: Body, lanes: Mask, masks: boolean) => (end: Scope) => {
      if (branch.rare && body === branch.then && end !== outer) end.unlikely = true;
      this.#nested(branch, { end, masks }, () => this.list(body, lanes));
    };
    const together = (test: Node): void =>
      code.if(test, arm(branch.then, mask, false), branch.else.length > 0 ? arm(branch.else, mask, false) : undefined);
    const exit = branch.then.at(-1);
    if (exit?.kind === 'break' && this.#lanes?.leavesTogether(branch)) {
      code.if(this.#anyRunning(condition, mask), (end) => {
        arm(branch.then.slice(0, -1), undefined, false)(end);
        code.branch(this.#frames.findLast(({ label }) => label === exit.label)!.end);
      });
      return branch.else.length > 0 ? code.block(arm(branch.else, mask, false)) : undefined;
    }
    if (branch.spreads) return together(this.#anyRunning(condition, mask));
    if ((this.#lanes?.stepOf(branch.condition) ?? 0) === 0) return together(gang.scalar('bool', condition[0]!));
    const truth = condition.slice(0, gang.shape.vectors).map((part) => gang.vector('bool', part)[0]!);
    const taken = truth.map((lanes, v) => (mask ? code.op('vec.and', mask[v]!, lanes) : lanes));
    const others = truth.map((lanes, v) => (mask ? code.op('vec.andnot', mask[v]!, lanes) : code.op('vec.not', lanes)));
    for (const [body, lanes, rest] of [
      [branch.then, taken, others],
      [branch.else, others, taken],
    ] as const) {
      const last = body.at(-1);
      if (!last) continue;
      const frame = this.#frames.at(-1);
      const leavesOwnRegion =
        last.kind === 'break' && last.label === frame?.label && branch.then.length + branch.else.length === body.length;
      if (body.length > UNGUARDED_ARM || contains(body, ({ kind }) => !['op', 'get', 'set', 'break'].includes(kind))) {
        code.if(anyLane(code, lanes), arm(body, lanes, true));
      } else if (leavesOwnRegion) {
        // A loop's own test: the lanes that stay are known without looking at those that leave.
        arm(body.slice(0, -1), lanes, true)(code.scope);
        frame!.remaining!.forEach((local, v) => code.set(local, rest[v]!));
        frame!.lostLanes = true;
      } else arm(body, lanes, true)(code.scope);
    }
  }

  #region(region: Region, mask: Mask): void {
    const code = this.#code;
    const masks = this.#lanes?.splits(region.label) ?? false;
    const entering = mask ?? new Array<Node>(this.#gang.shape.vectors).fill(this.#gang.unit.words(-1));
    const remaining = masks ? entering.map((lanes) => code.local(lanes)) : undefined;
    // A short innermost loop does not look for the signal itself, so something around it must.
    const repeats = region.kind === 'loop';
    const isBrief =
      this.#context.module.shortLoops.has(region.label) && !contains(region.body, ({ kind }) => kind === 'loop');
    if (repeats && isBrief && !this.#frames.some((frame) => frame.repeats)) this.#heedSignal();
    code.block((end) =>
      this.#nested(region, { label: region.label, end, masks, remaining, repeats }, () => {
        if (!repeats) return this.list(region.body, mask);
        code.loop((start) => {
          if (!isBrief) this.#heedSignal();
          this.list(region.body, remaining?.map((local) => code.get(local)) ?? mask);
          code.branch(start);
        });
      }),
    );
  }

  #break(label: Label, mask: Mask): void {
    const code = this.#code;
    const crossed = this.#frames.slice(this.#frames.findLastIndex((frame) => frame.label === label));
    if (!crossed.slice(1).some(({ masks }) => masks)) return code.branch(crossed[0]!.end);
    for (const frame of crossed) {
      frame.remaining?.forEach((local, v) =>
        code.set(local, mask ? code.op('vec.andnot', code.get(local), mask[v]!) : this.#gang.unit.words(0)),
      );
      frame.lostLanes = true;
    }
  }

  /** Lets another thread stop a loop that may never end, or ask whether this one is still alive. */
  #heedSignal(): void {
    const [code, { launch }] = [this.#code, this.#context];
    if (!launch) return;
    const signal = code.effect('i32.atomic.load', [CONTROL.signal], launch.control);
    code.rarely(signal, () => {
      const line = itemAt(this.#context, launch.control, launch.thread, THREADS.bytes);
      code.effect('i32.store', [THREADS.start + THREADS.answered], line, 1);
      code.if(code.op('i32.eq', signal, SIGNAL.stop), () => code.effect('return', []));
    });
  }
}
