// The wording of what the checker finds.
import {
  type Call,
  describePosition,
  locate,
  type MemoryInstruction,
  type Operation,
  type Position,
  shownOf,
} from '@tessamp/ir';
import { AmpError, KernelError, type KernelErrorCode } from '@tessamp/lang';
import { formatIndex, type Geometry } from './geometry.js';

/** One work-item's access to one element. */
export interface Event {
  readonly instruction: MemoryInstruction;
  readonly item: number;
  readonly indices: ArrayLike<number>;
}

const VERBS = { load: 'reads', store: 'writes', atomic: 'atomically accesses' } as const;
const SIGNS: Readonly<Record<string, string>> = { add: '+', sub: '-', mul: '*', div: '/' };

const OWN_ELEMENT =
  'Give each work-item an element of its own, use an atomic function, or split the work into two launches.';

export class Messages {
  private readonly geometry: Geometry;
  private readonly seed: number;

  constructor(geometry: Geometry, seed: number) {
    this.geometry = geometry;
    this.seed = seed;
  }

  race(earlier: Event, later: Event): KernelError {
    const { access } = later.instruction;
    const space = access.buffer.space;
    const narrowWait = space === 'tile' ? 'waitWithTileStaticMemoryFence' : 'waitWithGlobalMemoryFence';
    const remedy = {
      untiled: `Work-items run in no order. ${OWN_ELEMENT}`,
      'other-tile': `They are in different tiles, which no barrier or fence can order. ${OWN_ELEMENT}`,
      'same-tile':
        `No barrier that fences ${space} memory lies between them. Put \`barrier.wait()\` or ` +
        `\`barrier.${narrowWait}()\` there, give each work-item an element of its own, or use an atomic function.`,
    }[this.geometry.relation(earlier.item, later.item)];
    const isMixed =
      [earlier, later]
        .map(({ instruction }) => instruction.kind)
        .sort()
        .join() === 'atomic,load';
    const atomicRead = isMixed ? ['If any of its values will do, read it with `new Atomic(view.ref(…)).load()`.'] : [];
    const lines = [`A data race on \`${access.name}\`, in ${space} memory.`, this.event(earlier), this.event(later)];
    return this.error('race', access.position, [...lines, remedy, ...atomicRead]);
  }

  uninitializedRead(event: Event): KernelError {
    const { access } = event.instruction;
    return this.error('uninitialized-read', access.position, [
      `An uninitialized read of \`${access.name}\`, before any write.`,
      this.event(event),
      'The element was discarded, and has not been written since. Call `discardData()` only on what the next kernel ' +
        'writes before it reads.',
    ]);
  }

  outOfBinary32(item: number, instruction: Operation | Call, operands: readonly number[], result: number): string {
    const shown = operands.map((operand) => +operand.toPrecision(7));
    const sum =
      instruction.kind === 'op' ? shown.join(` ${SIGNS[instruction.op]} `) : `a function of ${shown.join(' and ')}`;
    return [
      `Binary32 ${Math.abs(result) === Infinity ? 'overflow' : 'underflow'}: in work-item ${this.geometry.describe(item)} ` +
        `${sum} gives ${+result.toPrecision(7)}. Binary32 holds magnitudes from 1.2e-38 to 3.4e38.`,
      describePosition(instruction.audit!),
      "If that matters, launch with `{ reals: 'f64' }`, or cast an operand with `f64`.",
      this.footer(),
    ].join('\n');
  }

  /** Adds what only this accelerator knows to an error that all of them raise. */
  attribute(error: KernelError, item: number): KernelError {
    const culprit = `Work-item ${this.geometry.describe(item)} made the access.`;
    return new KernelError(`${error.message}\n${culprit} ${this.footer()}`, 'out-of-range', error.location);
  }

  divergentBarrier(position: Position): AmpError {
    return new AmpError(
      `Only some work-items of a tile reached a barrier.\n${describePosition(position)}\n` +
        `The conditions around a barrier must be the same for the whole tile. ${this.footer()}`,
      'backend-failure',
    );
  }

  private event({ instruction: { kind, access }, item, indices }: Event): string {
    const element = formatIndex(shownOf(access, indices));
    const action = `${VERBS[kind]} element ${element} of \`${access.name}\``;
    return `Work-item ${this.geometry.describe(item)} ${action}\n${describePosition(access.position)}`;
  }

  private error(code: KernelErrorCode, position: Position, lines: readonly string[]): KernelError {
    return new KernelError([...lines, this.footer()].join('\n'), code, locate(position));
  }

  private footer(): string {
    return `Found by the reference accelerator with seed ${this.seed}.`;
  }
}
