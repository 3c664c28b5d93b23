// What the number rules may ask about a launch. Every question is recorded as a probe, so that a later launch which
// gives the same answers can reuse the result. Answers are coarse, so that most launches do.
import { f64FromBits, f64HighBits } from '@tessamp/lang';
import type { ConstantNode } from '../frontend/graph.js';
import { type ColumnFacts, factsOf } from './columns.js';
import { between, exactly, FRACTION, MAX_BINARY32, MIN_NORMAL_BINARY32, type Range } from './intervals.js';

/** One launch, as far as its numbers go. */
export interface LaunchNumbers {
  /** The values of the capture recorder's slots. */
  readonly values: readonly unknown[];
  /** The domain's lengths, if they are known. */
  readonly domain: readonly number[] | undefined;
  readonly reals: 'f32' | 'f64';
  /** Whether the data is known to pass the kernel's tests of it. */
  readonly trustsData?: boolean;
  /** Whether the accelerator computes binary64 in software. */
  emulatesDoubles(): boolean;
}

export type Probe = (launch: LaunchNumbers) => number;

const WHOLE_MARK = 1.5;
const FRACTION_MARK = 1.25;

/** A number that stands for all those between the same two powers of two which are, or are not, whole. */
function magnitudeClass(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const power = f64FromBits(f64HighBits(value) & 0xfff00000, 0) || Math.sign(value) * 2 ** -1022;
  return value === power ? value : power * (Number.isInteger(value) ? WHOLE_MARK : FRACTION_MARK);
}

function rangeOfClass(mark: number): Range {
  const power = f64FromBits(f64HighBits(mark) & 0x7ff00000, 0);
  const size = Math.abs(mark);
  if (size === power || !Number.isFinite(mark)) return exactly(mark);
  const isWhole = size === power * WHOLE_MARK;
  const low = isWhole ? power + 1 : power > 2 ** -1022 ? power : Number.MIN_VALUE;
  const high = Math.min(2 * power - +isWhole, Number.MAX_VALUE);
  return mark < 0 ? between(-high, -low, isWhole ? 0 : FRACTION) : between(low, high, isWhole ? 0 : FRACTION);
}

const ASPECTS = {
  truth: (value: number): number => +!!value,
  whole: (value: number): number => +(Number.isInteger(value) || !Number.isFinite(value)),
  beyond(value: number): number {
    const size = Math.abs(value);
    return +((size > MAX_BINARY32 && size < Infinity) || (size > 0 && size < MIN_NORMAL_BINARY32));
  },
  magnitude: magnitudeClass,
};

// A probe outlives the launch, so each is made out here, where it cannot close over one.
function slotProbe(slot: number, aspect: (value: number) => number): Probe {
  return ({ values }) => aspect(+(values[slot] as number));
}

function columnProbe(slot: number, fact: keyof ColumnFacts): Probe {
  return ({ values }) => factsOf(values[slot] as Float64Array)[fact];
}

function domainProbe(dimension: number): Probe {
  return ({ domain }) => 32 - Math.clz32(Math.max(domain?.[dimension] ?? 2 ** 31, 1) - 1);
}

const realsProbe: Probe = ({ reals }) => +(reals === 'f64');
const trustProbe: Probe = ({ trustsData }) => +!!trustsData;
const emulationProbe: Probe = (launch) => +launch.emulatesDoubles();

export class Facts {
  readonly #launch: LaunchNumbers;
  readonly #probes: Map<string, Probe>;
  readonly #ranges = new Map<ConstantNode, Range>();

  /** Each question that is asked is added to `probes`. */
  constructor(launch: LaunchNumbers, probes: Map<string, Probe> = new Map()) {
    this.#launch = launch;
    this.#probes = probes;
  }

  get asksForDoubles(): boolean {
    return !!this.#ask('reals', realsProbe);
  }

  get emulatesDoubles(): boolean {
    return !!this.#ask('emulation', emulationProbe);
  }

  get trustsData(): boolean {
    return !!this.#ask('trust', trustProbe);
  }

  /** A power of two that the domain's length does not exceed. */
  domainBound(dimension: number): number {
    return 2 ** this.#ask(`domain ${dimension}`, domainProbe(dimension));
  }

  isTrue(node: ConstantNode): boolean {
    return !!this.#aspect(node, 'truth');
  }

  /** The infinities and NaN count, since they join whole numbers without rounding them. */
  isWhole(node: ConstantNode): boolean {
    return !!(node.column ? this.#ofColumn(node, 'whole') : this.#aspect(node, 'whole'));
  }

  /** Whether it is finite, and too large or too small to keep its digits in binary32. */
  isBeyondBinary32(node: ConstantNode): boolean {
    return !!(node.column ? this.#ofColumn(node, 'beyond') : this.#aspect(node, 'beyond'));
  }

  range(node: ConstantNode): Range {
    let range = this.#ranges.get(node);
    if (!range && node.column)
      return between(this.#ofColumn(node, 'min'), this.#ofColumn(node, 'max'), this.#ofColumn(node, 'may'));
    if (!range) {
      range = node.slot === undefined ? exactly(node.value) : rangeOfClass(this.#aspect(node, 'magnitude'));
      this.#ranges.set(node, range);
    }
    return range;
  }

  #aspect({ slot, value }: ConstantNode, name: keyof typeof ASPECTS): number {
    return slot === undefined ? ASPECTS[name](value) : this.#ask(`${name} ${slot}`, slotProbe(slot, ASPECTS[name]));
  }

  #ofColumn({ slot }: ConstantNode, fact: keyof ColumnFacts): number {
    return this.#ask(`${fact} ${slot}`, columnProbe(slot!, fact));
  }

  #ask(key: string, probe: Probe): number {
    this.#probes.set(key, probe);
    return probe(this.#launch);
  }
}
