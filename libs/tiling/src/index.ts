export { allMemoryFence, globalMemoryFence, TileBarrier, tileStaticMemoryFence } from './barrier.js';
export { TiledIndex } from './tiled-index.js';
