// Accelerators for tests: the reference interpreter, or WebAssembly, behind back ends of every temperament.
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { Accelerator } from '../src/index.js';
import { backendOf, BackgroundLaunch } from '../src/internal.js';

const METHODS = ['allocate', 'free', 'write', 'read', 'copy', 'discard', 'compile', 'dispatch', 'dispose'];

/** Every byte of a new allocation on `dirtyWasm`. It stands for what the memory's previous user left. */
export const JUNK_BYTE = 0x5a;

export const interpreter = () => backendOf(referenceAccelerator());

/** Quick enough for large views, and its new memory is never zero by luck. */
export function dirtyWasm() {
  const inner = backendOf(wasmAccelerator({ threads: 1 }));
  const [allocate, dispatch] = [inner.allocate.bind(inner), inner.dispatch.bind(inner)];
  // Starting a worker for each of these short-lived devices would take most of a test's time.
  inner.dispatch = (program, launch) => {
    const run = () => !dispatch(program, { ...launch, background: false });
    return launch.background ? new BackgroundLaunch({ advance: run }) : void run();
  };
  inner.allocate = (bytes) => {
    const memory = allocate(bytes);
    inner.write(memory, 0, new Uint8Array(bytes).fill(JUNK_BYTE));
    return memory;
  };
  return inner;
}

/** A device that can block. `change(inner)` gives the methods to replace. */
export function blocking(capabilities = {}, change = () => ({}), inner = interpreter()) {
  return new Accelerator({
    ...Object.fromEntries(METHODS.map((name) => [name, inner[name]?.bind(inner)])),
    capabilities: { ...inner.capabilities, devicePath: 'blocking', ...capabilities },
    ...change(inner),
  });
}

/**
 * A device that works on the host's memory in place, as far as anything outside `dispatch` can tell. It gives
 * `milliseconds` as its estimate for every launch, which decides whether an asynchronous one runs at once.
 */
export function inPlace(milliseconds = Infinity, backend = interpreter()) {
  return blocking(
    { devicePath: 'in-place' },
    (inner) => ({
      borrow: (buffer, offset, length) => ({ host: new Uint8Array(buffer, offset, length) }),
      estimate: () => milliseconds,
      dispatch(program, launch) {
        const loans = [];
        const buffers = launch.buffers.map((memory) => {
          if (!memory.host) return memory;
          if (launch.background && !launch.willBlock) throw new Error('Borrowed memory went to the background.');
          if (memory.host.length === 0) throw new Error('Borrowed memory was gone.');
          const loan = { host: memory.host, before: memory.host.slice(), memory: inner.allocate(memory.host.length) };
          inner.write(loan.memory, 0, loan.before);
          loans.push(loan);
          return loan.memory;
        });
        const giveBack = () => {
          for (const { host, before, memory } of loans.splice(0)) {
            const after = before.slice();
            inner.read(memory, 0, after);
            inner.free(memory);
            for (let k = 0; k < after.length; k++) if (after[k] !== before[k]) host[k] = after[k];
          }
        };
        let pending;
        try {
          pending = inner.dispatch(program, { ...launch, buffers });
        } finally {
          if (!pending) giveBack();
        }
        if (loans.length === 0) return pending;
        return {
          settled: () => pending.settled(),
          cancel: () => pending.cancel(),
          wait(patience) {
            let hasEnded = true;
            try {
              return (hasEnded = pending.wait(patience));
            } finally {
              if (hasEnded) giveBack();
            }
          },
        };
      },
    }),
    backend,
  );
}

/** A device like WebGPU: it holds commands back, runs them in order on a later turn, and cannot be waited for. */
export function queued(capabilities = {}, backend = interpreter()) {
  let held = [];
  const flush = () => {
    const batch = held;
    held = [];
    if (batch.length > 0) accelerator.batches++;
    setImmediate(() => batch.forEach((command) => command()));
  };
  const hold = (command) => {
    const { promise, resolve, reject } = withResolvers();
    held.push(() => {
      try {
        resolve(command());
      } catch (error) {
        reject(error);
      }
    });
    promise.catch(() => {});
    return () => (flush(), promise);
  };
  const accelerator = blocking(
    { devicePath: 'queued', canBlock: false, ...capabilities },
    (inner) => ({
      flush,
      write(memory, offset, source) {
        const bytes = source.slice();
        hold(() => inner.write(memory, offset, bytes));
      },
      read: (...args) => hold(() => inner.read(...args))(),
      copy: (...args) => void hold(() => inner.copy(...args)),
      discard: (...args) => void hold(() => inner.discard?.(...args)),
      clear: (...args) => void hold(() => inner.clear(...args)),
      free: (memory) => void hold(() => (inner.discard?.(memory, 0, Infinity), inner.free(memory))),
      dispatch: (program, launch) => ({
        settled: hold(() => inner.dispatch(program, { ...launch, background: false })),
        cancel() {},
      }),
    }),
    backend,
  );
  accelerator.batches = 0;
  return accelerator;
}

function withResolvers() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}
