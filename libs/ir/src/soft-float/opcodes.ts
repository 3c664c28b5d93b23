// Numbers the actions that shared code performs, and writes the branches that choose among them.
import type { Builder } from '../builder.js';
import type { ScalarType } from '../scalars.js';
import type { Call, Operation, Value } from '../types.js';
import { namer } from '../walk.js';
import type { Action } from './bytecode.js';
import { argumentsFor, recipeOf, resultFrom, routineOf } from './recipes.js';
import { fromRegister, toRegister } from './registers.js';

/** A step of bytecode, or one of a kernel's own instructions that has a recipe. */
export type Task = Action | Call;

/** Tasks with consecutive opcodes. There are several where one routine serves them all. */
interface Group {
  readonly tasks: Map<string, Task>;
  uses: number;
  first: number;
}

export class Opcodes {
  readonly #bufferName = namer('');
  readonly #groups: Group[];
  readonly #codes = new Map<string, number>();

  /** A task is listed once for each use. The most used get the shortest paths through the branches. */
  constructor(uses: readonly Task[]) {
    const groups = new Map<string, Group>();
    for (const task of uses) {
      const key = this.#keyOf(task);
      const name = (typeof task !== 'string' && recipeOf(task)?.routine) || key;
      const group = groups.get(name) ?? { tasks: new Map<string, Task>(), uses: 0, first: 0 };
      groups.set(name, group);
      group.tasks.set(key, task);
      group.uses++;
    }
    this.#groups = [...groups.values()].sort((a, b) => b.uses - a.uses);
    for (const group of this.#groups) {
      group.first = this.#codes.size;
      for (const key of group.tasks.keys()) this.#codes.set(key, this.#codes.size);
    }
  }

  get count(): number {
    return this.#codes.size;
  }

  of(task: Task): number {
    return this.#codes.get(this.#keyOf(task))!;
  }

  /** Runs the task that `opcode` names. `give` takes the result of a routine, and `other` writes every other task. */
  dispatch(
    b: Builder,
    opcode: Value,
    operands: readonly Value[],
    give: (bits: Value) => void,
    other: (task: Action) => void,
  ): void {
    const choose = (groups: readonly Group[]): void => {
      if (groups.length === 1) {
        const { tasks, first } = groups[0]!;
        const [task] = tasks.values();
        if (typeof task === 'string' || !recipeOf(task!)) return other(task as Action);
        return give(
          callOnce(b, [...tasks.values()] as (Operation | Call)[], (k) => b.op('eq', opcode, first + k), operands),
        );
      }
      let [middle, excess] = [0, groups.reduce((sum, { uses }) => sum + uses, 0)];
      do excess -= 2 * groups[middle++]!.uses;
      while (excess > groups[middle]!.uses);
      b.if(
        b.op('lt', opcode, groups[middle]!.first),
        () => choose(groups.slice(0, middle)),
        () => choose(groups.slice(middle)),
      );
    };
    choose(this.#groups);
  }

  #keyOf(task: Task): string {
    if (typeof task === 'string') return task;
    if (task.kind === 'call') return task.callee.id;
    if (task.kind === 'op') return `${task.op} ${task.args[0]!.type} ${task.result.type}`;
    const { buffer } = task.access;
    return buffer.space === 'constant' ? 'table' : `${task.kind} ${this.#bufferName(buffer)}`;
  }
}

/** One call for all the tasks of a routine, with selects among their arguments and among their results. */
function callOnce(
  b: Builder,
  tasks: readonly (Operation | Call)[],
  isChosen: (k: number) => Value,
  bits: readonly Value[],
): Value {
  const recipes = tasks.map((task) => recipeOf(task)!);
  const typed = (k: number): Value[] =>
    tasks[k]!.args.map(({ type }: { type: ScalarType }, j) => fromRegister(b, bits[j]!, type));
  const chosen = (values: readonly Value[]): Value =>
    values.reduce((rest, value, k) => b.op('select', isChosen(k), value, rest));
  const lists = recipes.map((recipe, k) => argumentsFor(b, recipe, typed(k)));
  const words = b.call(
    routineOf(recipes[0]!),
    lists[0]!.map((_, j) => chosen(lists.map((list) => list[j]!))),
  );
  return chosen(recipes.map((recipe, k) => toRegister(b, resultFrom(b, recipe, words, typed(k)))));
}
