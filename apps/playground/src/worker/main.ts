// The worker's entry. Kernels never run on the page's own thread, so one that does not end can be stopped.
import type { JobName, Message, Problem, Task } from '../messages.js';

const TASKS: { readonly [J in JobName]: () => Promise<Task<J>> } = {
  probe: async () => (await import('./devices.js')).probe,
  run: async () => (await import('./run.js')).run,
  suite: async () => (await import('./suite.js')).suite,
};

async function perform<J extends JobName>(job: J, request: Parameters<Task<J>>[0]): Promise<void> {
  const post = (message: Message<J>): void => postMessage(message);
  const ended = await TASKS[job]()
    .then((task) => task(request, (event) => post({ event })))
    .catch((error: Error): Problem => ({ title: error.name, message: error.message, marks: [] }));
  post({ ended });
}

// A mark may come from the stack, where the program's frame lies below the compiler's.
Object.assign(Error, { stackTraceLimit: 200 });
addEventListener('message', ({ data }) => void perform(data.job, data.request), { once: true });
