// Small kernels over a view of any rank.
import { direct3dAbort } from '@tessamp/lang';

export const add = (view, amount) => () => [[view, amount], (i) => view.set(i, view.get(i) + amount)];

export const fill = (view, value) => () => [[view, value], (i) => view.set(i, value)];

export const assign = (from, to) => () => [[from, to], (i) => to.set(i, from.get(i))];

/** Writes without reading, and not everywhere. */
export const setFirst = (view, value) => () => [
  [view, value],
  (i) => {
    if (i.equals(view.extent.origin)) view.set(i, value);
  },
];

export const fail = (view) => () => [
  [view, direct3dAbort],
  (i) => {
    view.set(i, -1);
    direct3dAbort();
  },
];

/** Never ends, given a view of zeros. */
export const spin = (zeros, out) => () => [
  [zeros, out],
  (i) => {
    while (zeros.get(i) === 0) out.set(i, 1);
  },
];
