// Notices a program that streams through a large view, for which fingerprints are taken and never compared. There a
// device's copy is given up as soon as it has served, so nothing needs watching. A wrong guess costs one upload.
import { covers, NOTHING, type Ranges } from '../ranges.js';

/** How many times running a pass must have been wasted. */
const STREAK = 2;

export class Habits {
  /** The region of the latest `refresh()`, the uses since, and how many in a row had just one use, which read it. */
  private refreshed: Ranges = NOTHING;
  private uses = 0;
  private singleUses = 0;
  /** Whether results have been fetched since the latest use, and how many in a row were then replaced unread. */
  private wasFetched = false;
  private replacements = 0;

  /** Whether results that are fetched will most likely be replaced before a device reads them. */
  get replacesResults(): boolean {
    return this.replacements >= STREAK;
  }

  noteRefresh(region: Ranges): void {
    this.singleUses = this.uses === 1 ? this.singleUses + 1 : 0;
    this.refreshed = region;
    this.uses = 0;
  }

  noteFetch(): void {
    this.wasFetched = true;
  }

  /** Says whether this use will most likely be the only one before the next `refresh()`. */
  noteUse(region: Ranges, use: 'reads' | 'replaces' | 'other'): boolean {
    this.replacements = use === 'replaces' ? this.replacements + +this.wasFetched : 0;
    this.wasFetched = false;
    const isExpected = use === 'reads' && region.length === 2 && covers(this.refreshed, region);
    this.uses += isExpected ? 1 : 2;
    return this.uses === 1 && this.singleUses >= STREAK;
  }
}
