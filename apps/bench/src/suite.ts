// What a suite is. To add one, write it in a file of its own and list it in suites.ts.

/** One line of `--json`. */
export interface Result {
  readonly workload: string;
  readonly contender: string;
  readonly ms: number;
  readonly checksum: number;
}

/** The contender that ratios are taken against. */
export const BASELINE = 'js';

export interface Session {
  /** The accelerators to time, by the names that `openAccelerator` takes. */
  readonly accelerators: readonly string[];
  /** Milliseconds to spend on each figure: the second argument of `fastest`. */
  readonly budget: number;
  /** The folder that holds the native peers. */
  readonly peers: string | undefined;
  wants(contender: string): boolean;
  report(result: Result): void;
  /** Tells the user something beside the figures, such as that a contender is absent. */
  note(text: string): void;
  /** Tells the user of a wrong result or an error. The run goes on, and exits with 1. */
  fail(text: string): void;
}

export interface Suite {
  readonly name: string;
  readonly title: string;
  /** No two suites share a workload's name. */
  readonly workloads: readonly string[];
  /** Runs some of its workloads. */
  run(workloads: readonly string[], session: Session): Promise<void>;
}
