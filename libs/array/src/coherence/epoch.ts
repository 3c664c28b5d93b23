// One number that moves whenever host access to any view might need work again, so that `get` and `set` need only
// compare it with the one that they last saw.

export const epoch: { current: number } = { current: 0 };

export function nextEpoch(): void {
  // Staying a small integer keeps the comparison cheap.
  epoch.current = (epoch.current + 1) | 0;
}
