// Plumbing between tessamp's packages. It may change in any release.
export { setAlarm } from './alarms.js';
export { overlap, substitutesFor, withSubstitutes } from './aliasing.js';
export { allowanceFor, owedTurn, ranAtOnce } from './at-once.js';
export { fetchLists, fetchRows, isTableCurrent, sendTable } from './captured-data.js';
export * from './coherence/in-place.js';
export { asOneUse, noteLaunch } from './coherence/watch.js';
export type { ElementRef } from './containers.js';
export { futureOf, resultOf } from './future.js';
export { typedArrayIn } from './host-data.js';
export { type Layout, layoutOf, shapeOf } from './layout.js';
export { Device, type Queue, type Replica, type TransferCounts, zeroCounts } from './memory/device.js';
export { hasRows } from './memory/rows.js';
export { checkAccessType, type MemorySpace, memorySpaceOf, provideDefaults } from './placement.js';
export { aliasOf, readIfReady, scratchArray } from './scratch.js';
export { retireAllStorage, type Use } from './storage.js';
export { pin } from './synchronize.js';
export {
  after,
  all,
  allUnlessFailed,
  attempt,
  complete,
  ended,
  isPending,
  type Outcome,
  promiseOf,
  Task,
} from './task.js';
export { compositeFor, resolveType } from './element-types.js';
