// `array.withData`: lends an array's elements to a callback, in the device's own memory where the host can reach that.
import { AmpError, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, flatTypeOf } from '@tessamp/lang/internal';
import { nextEpoch } from './coherence/epoch.js';
import { elementsIn } from './element-types.js';
import type { Layout } from './layout.js';
import type { Loan } from './memory/driver.js';
import { runtime } from './placement.js';
import { openForWriting } from './synchronize.js';
import { complete } from './task.js';

const FETCH = 'arrayView(array).synchronizeAsync()';

function borrowFromDevice({ storage, region }: Layout): Loan | undefined {
  // An array that has no accelerator view yet will most likely get the default one.
  const device = storage.home ? storage.home.device : runtime.defaults?.device();
  if (!device?.driver.lend) return undefined;
  const { directory } = storage;
  const replica = storage.replicaOn(device);
  directory.send(region, replica);
  device.operation++;
  complete(directory.whenValid(region), FETCH);
  replica.tail?.wait(FETCH);
  const loan = device.driver.lend(replica.memory);
  if (!loan) return undefined;
  directory.written(region, replica, undefined, false);
  const { pinnedBy } = replica;
  replica.pinnedBy = [...pinnedBy, storage.id];
  return {
    bytes: loan.bytes,
    end() {
      replica.pinnedBy = pinnedBy;
      replica.changes++;
      loan.end();
    },
  };
}

function borrowFromHost(layout: Layout): TypedArray {
  const { storage, region } = layout;
  storage.directory.read(region, FETCH);
  openForWriting(layout, FETCH);
  return storage.elements(flatTypeOf(layout.type)) as TypedArray;
}

export function withElements(layout: Layout, use: unknown): unknown {
  if (typeof use !== 'function') {
    throw new AmpError(`Expected a function that takes the elements, got ${describeValue(use)}.`);
  }
  const { storage, byteLength } = layout;
  const Values = ELEMENT_ARRAYS[flatTypeOf(layout.type)];
  const loan = borrowFromDevice(layout);
  let result: unknown;
  try {
    const elements = loan
      ? new Values(loan.bytes.buffer, loan.bytes.byteOffset, byteLength / Values.BYTES_PER_ELEMENT)
      : borrowFromHost(layout);
    storage.noteRead();
    storage.isLent = true;
    nextEpoch();
    result = use(elementsIn(layout.type, elements));
  } finally {
    storage.isLent = false;
    loan?.end();
  }
  if (typeof (result as Partial<PromiseLike<unknown>> | null | undefined)?.then !== 'function') return result;
  throw new AmpError(
    '`withData` lends the elements only until its callback returns, and this one returned a promise. Await the data ' +
      'first, and then call `withData` with a function that is not async.',
    'invalid-operation',
  );
}
