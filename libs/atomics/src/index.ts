export { Atomic } from './atomic.js';
export {
  type AtomicBigint,
  type AtomicInteger,
  type AtomicNumber,
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchDec,
  atomicFetchInc,
  atomicFetchMax,
  atomicFetchMin,
  atomicFetchOr,
  atomicFetchSub,
  atomicFetchXor,
} from './functions.js';
