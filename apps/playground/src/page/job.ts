// Does one job in a worker of its own, so each starts from nothing and leaves nothing behind.
import type { Events, JobName, Message, Problem, Requests } from '../messages.js';

export type Outcome = 'done' | 'stopped' | Problem;

export interface Job {
  readonly outcome: Promise<Outcome>;
  stop(): void;
}

export function startJob<J extends JobName>(job: J, request: Requests[J], onEvent: (event: Events[J]) => void): Job {
  const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
  let end!: (outcome: Outcome) => void;
  const outcome = new Promise<Outcome>((resolve) => {
    end = (value) => {
      worker.onmessage = null;
      worker.terminate();
      resolve(value);
    };
  });
  worker.onmessage = ({ data }: MessageEvent<Message<J>>) => {
    if ('event' in data) onEvent(data.event);
    else end(data.ended ?? 'done');
  };
  worker.onerror = ({ message = 'Its script did not load. Check the connection, and reload the page.' }) =>
    end({ title: 'The worker failed', message, marks: [] });
  worker.postMessage({ job, request });
  return { outcome, stop: () => end('stopped') };
}
