// The whole catalogue.
import { mathRequirements } from '../math/cases.js';
import type { Requirement } from '../suite/requirement.js';
import { groupOf } from '../suite/select.js';
import { GROUPS } from './groups.js';
import { abstractionRequirements } from './language/abstractions.js';
import { agreementRequirements } from './language/agreement.js';
import { collectiveRequirements } from './language/collectives.js';
import { controlRequirements } from './language/control.js';
import { emptyAndZeroRequirements } from './language/empty-and-zero.js';
import { fieldRequirements } from './language/field.js';
import { dataRequirements } from './language/lifetime.js';
import { memoryRequirements } from './language/memory.js';
import { numberRequirements } from './language/numbers.js';
import { operatorRequirements } from './language/operators.js';
import { scaleRequirements } from './language/scale.js';
import { structRequirements } from './language/structs.js';
import { structureRequirements } from './language/structure.js';
import { wideRequirements } from './language/wide.js';
import { acceleratorRequirements } from './model/accelerators.js';
import { arrayRequirements } from './model/arrays.js';
import { atomicRequirements } from './model/atomics.js';
import { barrierRequirements } from './model/barriers.js';
import { coherenceRequirements } from './model/coherence.js';
import { coordinateRequirements } from './model/coordinates.js';
import { copyRequirements } from './model/copies.js';
import { debugRequirements } from './model/debug.js';
import { direct3dRequirements } from './model/direct3d.js';
import { launchRequirements } from './model/launches.js';
import { restrictionRequirements } from './model/restrictions.js';
import { samplingRequirements } from './model/sampling.js';
import { formatRequirements } from './model/texel-formats.js';
import { textureRequirements } from './model/textures.js';
import { tileRequirements } from './model/tiles.js';
import { vectorRequirements } from './model/vectors.js';
import { viewRequirements } from './model/views.js';
import { sectionOf } from './sections.js';

function inOrder(...lists: (readonly Requirement[])[]): Requirement[] {
  const place = ({ id }: Requirement): number => Object.keys(GROUPS).indexOf(groupOf(id));
  const all = lists.flat().map((requirement) => ({ ...requirement, section: sectionOf(requirement.id) }));
  return all.sort((a, b) => place(a) - place(b) || (a.id < b.id ? -1 : 1));
}

/** Every requirement, with its statement and its cases. */
export const requirements: readonly Requirement[] = /*#__PURE__*/ inOrder(
  coordinateRequirements,
  tileRequirements,
  barrierRequirements,
  arrayRequirements,
  viewRequirements,
  coherenceRequirements,
  copyRequirements,
  atomicRequirements,
  launchRequirements,
  acceleratorRequirements,
  debugRequirements,
  restrictionRequirements,
  mathRequirements,
  direct3dRequirements,
  vectorRequirements,
  textureRequirements,
  formatRequirements,
  samplingRequirements,
  structRequirements,
  collectiveRequirements,
  controlRequirements,
  structureRequirements,
  abstractionRequirements,
  operatorRequirements,
  numberRequirements,
  wideRequirements,
  memoryRequirements,
  dataRequirements,
  agreementRequirements,
  emptyAndZeroRequirements,
  scaleRequirements,
  fieldRequirements,
);
