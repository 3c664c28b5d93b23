// Turns a function that makes random choices into a fast-check arbitrary. The choices are recorded as a tree that
// follows the program's own, and shrinking edits that tree and replays it, so every shrunk program is valid too.
import fc from 'fast-check';

interface Tape {
  /** A part can stand in for another of its kind. */
  readonly kind: string;
  readonly choices: (number | string)[];
  readonly parts: Tape[];
}

/** Ways to make something, by name, each with its weight. The first with a weight must be the simplest. */
export type Options<T> = Readonly<Record<string, readonly [weight: number | boolean, make: () => T]>>;

const blank = (kind: string): Tape => ({ kind, choices: [], parts: [] });

/** Where a replay has no usable record, each method gives its simplest answer. */
export class Dice {
  recorded: Tape = blank('');
  #replayed: Tape | undefined;
  readonly #random: fc.Random | undefined;
  readonly #names = new Set<string>();

  constructor(source: fc.Random | Tape) {
    if ('parts' in source) this.#replayed = source;
    else this.#random = source;
  }

  below(limit: number): number {
    const value = this.#random ? this.#random.nextInt(0, limit - 1) : Number(this.#past) % limit || 0;
    this.recorded.choices.push(value);
    return value;
  }

  chance(probability: number): boolean {
    return this.below(1000) >= 1000 * (1 - probability);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** As `pick`, but the choice survives the removal of other items. */
  among<T extends { readonly name: string }>(items: readonly T[]): T {
    const past = this.#past;
    const item = this.#random
      ? items[this.#random.nextInt(0, items.length - 1)]!
      : (items.find(({ name }) => name === past) ?? items[0]!);
    this.recorded.choices.push(item.name);
    return item;
  }

  choose<T>(options: Options<T>): T {
    const names = Object.keys(options).filter((name) => options[name]![0]);
    const weightOf = (name: string): number => Number(options[name]![0]);
    const past = this.#past;
    let left = (this.#random?.nextDouble() ?? 0) * names.reduce((sum, name) => sum + weightOf(name), 0);
    const chosen = names.find((name) => (this.#random ? (left -= weightOf(name)) < 0 : name === past)) ?? names[0]!;
    this.recorded.choices.push(chosen);
    return options[chosen]![1]();
  }

  /** An identifier that no other call gives. */
  name(prefix: string): string {
    let number = this.#random ? this.#names.size : Number(this.#past) || 0;
    while (this.#names.has(prefix + number)) number++;
    this.#names.add(prefix + number);
    this.recorded.choices.push(number);
    return prefix + number;
  }

  /** Makes something that shrinks as a whole. */
  part<T>(kind: string, make: () => T): T {
    const [recorded, replayed] = [this.recorded, this.#replayed];
    this.#replayed = replayed?.parts[recorded.parts.length];
    recorded.parts.push((this.recorded = blank(kind)));
    const result = make();
    [this.recorded, this.#replayed] = [recorded, replayed];
    return result;
  }

  /** From `least` to `most` parts, any of which shrinking may remove. */
  list<T>(kind: string, least: number, most: number, make: () => T): T[] {
    return this.part('list', () => {
      const length = this.#random?.nextInt(least, most) ?? Math.min(this.#replayed?.parts.length ?? 0, most);
      return Array.from({ length }, () => this.part(kind, make));
    });
  }

  get #past(): number | string | undefined {
    return this.#replayed?.choices[this.recorded.choices.length];
  }
}

function descendants(tape: Tape): Tape[] {
  return tape.parts.flatMap((part) => [part, ...descendants(part)]);
}

/** Every tape that is one step simpler, the outer steps first. */
function* simpler(tape: Tape): Generator<Tape> {
  const withPart = (k: number, ...parts: Tape[]): Tape => ({ ...tape, parts: tape.parts.toSpliced(k, 1, ...parts) });
  for (const k of [...tape.parts.keys()].reverse()) yield tape.kind === 'list' ? withPart(k) : withPart(k, blank(''));
  for (const [k, part] of tape.parts.entries()) {
    const inner = descendants(part).filter(({ kind }) => kind === part.kind);
    for (const other of inner.slice(0, 6)) yield withPart(k, other);
    for (const other of simpler(part)) yield withPart(k, other);
  }
  for (const [k, choice] of tape.choices.entries()) if (choice) yield { ...tape, choices: tape.choices.with(k, 0) };
}

interface Progress {
  readonly tape: Tape;
  /** How many steps have just been tried in vain. They come last in the next round. */
  readonly skipped: number;
}

export class Programs<T extends { readonly source: string }> extends fc.Arbitrary<T> {
  readonly #write: (dice: Dice) => T;

  constructor(write: (dice: Dice) => T) {
    super();
    this.#write = write;
  }

  generate(random: fc.Random): fc.Value<T> {
    return this.#valueFrom(random, 0);
  }

  canShrinkWithoutContext(_value: unknown): _value is T {
    return false;
  }

  shrink({ source }: T, context: unknown): fc.Stream<fc.Value<T>> {
    const { tape, skipped } = context as Progress;
    const steps = [...[...simpler(tape)].entries()];
    const tried = new Set<string>();
    return fc.Stream.of(...steps.slice(skipped), ...steps.slice(0, skipped))
      .map(([k, step]) => this.#valueFrom(step, k))
      .filter(({ value }) => value.source.length < source.length && tried.size < tried.add(value.source).size);
  }

  #valueFrom(source: fc.Random | Tape, skipped: number): fc.Value<T> {
    const dice = new Dice(source);
    return new fc.Value(this.#write(dice), { tape: dice.recorded, skipped } satisfies Progress);
  }
}
