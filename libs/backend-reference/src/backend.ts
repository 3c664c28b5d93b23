export class ReferenceBackend {
  readonly seed: number;
  constructor(seed: number) {
    this.seed = seed;
  }
}
