// Times one launch for an accelerator's listeners.
import { isPending, type Outcome, promiseOf } from '@tessamp/array/internal';
import type { Request } from './request.js';

/** `requested` is when the user's call began. There is a lap after compiling and another after sending the data. */
export class Stopwatch {
  private readonly request: Request;
  private readonly times: number[];
  private readonly before: readonly [number, number, number];
  private counts = { compiled: false, uploads: 0, bytesUploaded: 0 };

  constructor(request: Request, requested: number) {
    const { compilations, device } = request.engine;
    this.request = request;
    this.times = [requested];
    this.before = [compilations, device.counts.uploads, device.counts.bytesUploaded];
  }

  lap(): void {
    const { compilations, device } = this.request.engine;
    this.times.push(performance.now());
    this.counts = {
      compiled: compilations > this.before[0],
      uploads: device.counts.uploads - this.before[1],
      bytesUploaded: device.counts.bytesUploaded - this.before[2],
    };
  }

  stopAfter(outcome: Outcome): void {
    const report = (): void => {
      const [requested, compiled, sent] = this.times as [number, number, number];
      const record = {
        domain: [...this.request.domain],
        compileMilliseconds: compiled - requested,
        transferMilliseconds: sent - compiled,
        runMilliseconds: performance.now() - sent,
        ...this.counts,
        failed: outcome?.failure !== undefined,
      };
      for (const listener of this.request.engine.listeners) listener(record);
    };
    if (isPending(outcome)) void promiseOf(outcome).then(report, report);
    else report();
  }
}
