export { extent, index } from './coordinates.js';
export type {
  Coords,
  Extent,
  ExtentMembers,
  Index,
  IndexLike,
  IndexMembers,
  TiledExtent,
  TiledExtentMembers,
} from './types.js';
