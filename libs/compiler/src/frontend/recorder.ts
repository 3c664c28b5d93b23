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
    let slot = this.#slots.get(key);
    if (slot === undefined) {
      slot = this.values.push(compute(this.values)) - 1;
      this.#slots.set(key, slot);
      this.steps.push(storing(slot, compute));
    }
    return slot;
  }

  member(slot: Slot, key: PropertyKey): Slot {
    return this.derive(`${slot}.${typeof key}:${String(key)}`, reading(slot, key));
  }

  /** Gives a fact about a slot, and accepts only launches with the same fact. `aspect` names the kind of fact. */
  guard<T, Fact>(slot: Slot, aspect: string, describe: (value: T) => Fact): Fact {
    const fact = describe(this.values[slot] as T);
    const key = `${slot} ${aspect}`;
    if (!this.#guards.has(key)) this.steps.push(checking(slot, describe, fact));
    this.#guards.add(key);
    return fact;
  }

  /** Gives a slot's value, and accepts only launches with the same one. */
  pin<T>(slot: Slot): T {
    return this.guard(slot, 'value', identity<T>);
  }
}

/** Gives the values of a launch, or nothing if it needs another kernel. */
export function replay(steps: readonly Step[], captures: unknown): unknown[] | undefined {
  const values = [captures];
  for (const step of steps) if (!step(values)) return undefined;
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

function reading(slot: Slot, key: PropertyKey): Compute {
  return (values) => (values[slot] as Record<PropertyKey, unknown>)[key];
}

function checking<T, Fact>(slot: Slot, describe: (value: T) => Fact, fact: Fact): Step {
  return (values) => Object.is(describe(values[slot] as T), fact);
}
