// The wording of what the checker finds.
import {
  type Call,
  describePosition,
  locate,
  type MemoryInstruction,
  type Operation,
  type Position,
  shownOf,
  type TiledParameter,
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

/**
 * How the user must spell the tile's barrier in the innermost function that makes both accesses, or else in the
 * kernel, and what they must do first if that function has no name for it.
 */
function barrierAt(
  parameters: readonly TiledParameter[],
  events: readonly Event[],
): { barrier: string; first: string } {
  const places = events.map(({ instruction }) => instruction.access.position);
  const holds = ({ position: { source, start, end } }: TiledParameter): boolean =>
    places.every((place) => place.source.text === source.text && place.start >= start && place.end <= end);
  const innermost = parameters.filter(holds).sort((a, b) => b.position.start - a.position.start)[0];
  const name = (innermost ?? parameters[0])?.name;
  if (!name) return { barrier: 't.barrier', first: 'Give the kernel a parameter `t`. ' };
  if (!/^[{[]/.test(name)) return { barrier: `${name}.barrier`, first: '' };
  const [bound, alias = 'barrier'] = /[{,]\s*barrier\s*(?::\s*([^\s,={}]+))?\s*[,=}]/.exec(name) ?? [];
  return { barrier: alias, first: bound ? '' : `Add \`barrier\` to the parameter \`${name}\`. ` };
}

export class Messages {
  private readonly geometry: Geometry;
  private readonly seed: number;
  private readonly tiledParameters: readonly TiledParameter[];

  constructor(geometry: Geometry, seed: number, tiledParameters: readonly TiledParameter[] = []) {
    this.geometry = geometry;
    this.seed = seed;
    this.tiledParameters = tiledParameters;
  }

  race(earlier: Event, later: Event): KernelError {
    const { access } = later.instruction;
    const space = access.buffer.space;
    const narrowWait = space === 'tile' ? 'waitWithTileStaticMemoryFence' : 'waitWithGlobalMemoryFence';
    const { barrier, first } = barrierAt(this.tiledParameters, [earlier, later]);
    const remedy = {
      untiled: `Work-items run in no order. ${OWN_ELEMENT}`,
      'other-tile': `They are in different tiles, which no barrier or fence can order. ${OWN_ELEMENT}`,
      'same-tile':
        `No barrier that fences ${space} memory lies between them. ${first}Put \`${barrier}.wait()\` or ` +
        `\`${barrier}.${narrowWait}()\` there, give each work-item an element of its own, or use an atomic function.`,
    }[this.geometry.relation(earlier.item, later.item)];
    const isMixed =
      [earlier, later]
        .map(({ instruction }) => instruction.kind)
        .sort()
        .join() === 'atomic,load';
    const read = (earlier.instruction.kind === 'load' ? earlier : later).instruction.access.name;
    const atomicRead = isMixed
      ? [`If any of its values will do, capture \`Atomic\` and read it with \`new Atomic(${read}.ref(…)).load()\`.`]
      : [];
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
