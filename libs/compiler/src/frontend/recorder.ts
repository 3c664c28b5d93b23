// Records how the compiler reads a kernel's captures. Each read is a step that fills a slot, and each fact that the
// compiled code relies on is a guard. A later launch replays the steps, which both gathers its arguments and checks that
// the compiled kernel fits them. Steps close over slot numbers alone, so a cached kernel keeps no user's data alive.

/** An index into the values that the steps fill in. Slot 0 holds the kernel's captures. */
export type Slot = number;

export type Step = (values: unknown[]) => boolean;

/** Gives a slot's value from those of earlier slots. */
export type Compute = (values: unknown[]) => unknown;

export class CaptureRecorder {
  readonly steps: Step[] = [];
  /** The values of the launch being compiled. */
  readonly values: unknown[];
  readonly #slots = new Map<string, Slot>();
  readonly #guards = new Set<string>();

  constructor(captures: unknown) {
    this.values = [captures];
  }

  valueOf<T>(slot: Slot): T {
    return this.values[slot] as T;
  }

  /** A value computed from earlier slots. Equal keys share one slot. */
  derive(key: string, compute: Compute): Slot {
    return this.#slotFor(key, (slot) => storing(slot, compute));
  }

  member(slot: Slot, key: PropertyKey): Slot {
    const step = typeof key === 'number' ? indexing : reading;
    return this.#slotFor(`${slot}.${typeof key}:${String(key)}`, (own) => step(own, slot, key as number));
  }

  /** Gives a fact about a slot, and accepts only launches with the same fact. `aspect` names the kind of fact. */
  guard<T, Fact>(slot: Slot, aspect: string, describe: (value: T) => Fact): Fact {
    const fact = describe(this.values[slot] as T);
    const key = `${slot} ${aspect}`;
    if (!this.#guards.has(key)) this.steps.push(checking(slot, describe, fact));
    this.#guards.add(key);
    return fact;
  }

  /**
   * Fills `count` new slots, and checks what it likes, in one step. Gives the first of them. Every step costs a launch an
   * indirect call, so this is for values that most kernels capture and that have many parts.
   */
  unpack(count: number, stepFrom: (first: Slot) => Step): Slot {
    const first = this.values.length;
    const step = stepFrom(first);
    this.values.length += count;
    step(this.values);
    this.steps.push(step);
    return first;
  }

  /** Gives a slot's value, and accepts only launches with the same one. */
  pin<T>(slot: Slot): T {
    return this.guard(slot, 'value', identity<T>);
  }

  #slotFor(key: string, stepFor: (slot: Slot) => Step): Slot {
    let slot = this.#slots.get(key);
    if (slot === undefined) this.#slots.set(key, (slot = this.unpack(1, stepFor)));
    return slot;
  }
}

/** Gives the values of a launch, or nothing if it needs another kernel. */
export function replay(steps: readonly Step[], slots: number, captures: unknown): unknown[] | undefined {
  const values = new Array<unknown>(slots);
  values[0] = captures;
  for (let k = 0; k < steps.length; k++) if (!steps[k]!(values)) return undefined;
  return values;
}

function identity<T>(value: T): T {
  return value;
}

function storing(slot: Slot, compute: Compute): Step {
  return (values) => {
    values[slot] = compute(values);
    return true;
  };
}

function reading(own: Slot, slot: Slot, key: PropertyKey): Step {
  return (values) => {
    values[own] = (values[slot] as Record<PropertyKey, unknown>)[key];
    return true;
  };
}

/** Apart from `reading`, so that the engine sees only arrays here and reads them directly. */
function indexing(own: Slot, slot: Slot, index: number): Step {
  return (values) => {
    values[own] = (values[slot] as unknown[])[index];
    return true;
  };
}

function checking<T, Fact>(slot: Slot, describe: (value: T) => Fact, fact: Fact): Step {
  if (typeof fact !== 'number') return (values) => describe(values[slot] as T) === fact;
  return (values) => Object.is(describe(values[slot] as T), fact);
}
