// What the page asks of a worker, and what it hears back. A worker does one job and is then terminated.
import type { Progress } from '@tessamp/conformance';

export const ACCELERATORS = ['wasm', 'webgpu', 'gpujs', 'reference'] as const;
export type Name = (typeof ACCELERATORS)[number];

export interface Device {
  readonly description: string;
  readonly kind: 'CPU' | 'GPU' | 'software driver' | 'checker';
}

/** Part of a line of the program, or all of it. Lines count from 1, and columns from 0. */
export interface Mark {
  readonly line: number;
  readonly columns?: readonly [number, number];
  readonly message: string;
}

/** An edit that mends a problem: text to insert at an offset of the program. */
export interface Mend {
  readonly label: string;
  readonly at: number;
  readonly insert: string;
}

export interface Problem {
  readonly title: string;
  readonly message: string;
  readonly marks: readonly Mark[];
  readonly mend?: Mend;
}

/** One run of a program, from its first statement until its picture is on the host. */
export interface Measure {
  readonly milliseconds: number;
  /** Those that launched something. A program may open others than the chosen one. */
  readonly devices: readonly Device[];
  readonly launches: number;
  readonly compilations: number;
  readonly bytesUploaded: number;
  readonly bytesDownloaded: number;
}

export interface Kernel {
  readonly line: number | undefined;
  readonly remarks: readonly string[];
  readonly ir: string;
  readonly code: string;
}

export interface Requests {
  readonly probe: object;
  readonly run: { readonly accelerator: Name; readonly source: string };
  readonly suite: { readonly accelerators: readonly Name[]; readonly patterns: string[]; readonly seed: number };
}

export interface Events {
  readonly probe: { readonly name: Name } & ({ readonly device: Device } | { readonly reason: string });
  readonly run:
    | { readonly type: 'opened'; readonly device: Device }
    | { readonly type: 'output'; readonly text: string; readonly marks: readonly Mark[] }
    /** The program starts again, so what it has printed no longer counts. */
    | { readonly type: 'again' }
    | { readonly type: 'kernel'; readonly kernel: Kernel }
    | { readonly type: 'ran'; readonly measure: Measure; readonly picture: ImageData | undefined }
    | { readonly type: 'repeated'; readonly milliseconds: number; readonly runs: number };
  readonly suite:
    | { readonly type: 'progress'; readonly progress: Progress }
    | { readonly type: 'report'; readonly json: string; readonly html: string };
}

export type JobName = keyof Requests;

/** A job, as its worker sees it. It gives the problem that ended it, if one did. */
export type Task<J extends JobName> = (
  request: Requests[J],
  emit: (event: Events[J]) => void,
) => Promise<Problem | undefined>;

export type Message<J extends JobName> = { readonly event: Events[J] } | { readonly ended: Problem | undefined };
