// What every accelerator that runs gangs on a CPU can do.

export const CPU_CAPABILITIES = {
  isEmulated: false,
  isDebug: false,
  runsTilesSerially: true,
  supportsDoublePrecision: true,
  canBlock: true,
  maxTileSize: 1024,
  maxTileMemoryBytes: 32768,
} as const;
