// What /snapshot.json holds. Fields may be added; any other change raises the version.

interface Snapshot {
  version: 1;
  /** Why the scheduler's view may be out of date. Empty when it is current. */
  trouble: string;
  nodes: GpuNode[];
  /** By priority, then age. */
  waiting: Waiter[];
}

interface GpuNode {
  name: string;
  cards: Card[];
  /** Shares whose card is unknown. Each counts against every card of the node. */
  unplaced: Share[];
  /** Free memory that hardly any of the recent GPU pods could use. */
  strandedMiB: number;
  closed?: "cordoned" | "not ready" | "rejecting pods";
  /** Why the node's cards cannot be read. */
  error?: string;
  /** When its agent last reported use, if that is too long ago to show. */
  silentSince?: string;
}

interface Card {
  index: number;
  model: string;
  memoryMiB: number;
  /** The sum of its pods. More than its memory means that it is overfilled. */
  bookedMiB: number;
  /** The largest share that it can take now: 0 if it or its node is closed. */
  freeMiB: number;
  /** Only where it is measured. It includes `strayMiB`, the use by no pod that holds the card. */
  usedMiB?: number;
  strayMiB?: number;
  pods: Share[];
  closed?: "unhealthy" | "cordoned";
}

interface PodName {
  namespace: string;
  name: string;
}

/** What one pod holds of one card. */
interface Share extends PodName {
  memoryMiB: number;
  /** Only where they are measured. */
  usedMiB?: number;
  peakMiB?: number;
  /** It uses more than its share, by more than is tolerated. */
  over?: boolean;
  whole?: boolean;
  state?: "reserved" | "terminating";
}

interface Waiter extends PodName {
  created: string;
  /** It wants `memoryMiB` on each of so many cards, or the whole of each. */
  cards: number;
  memoryMiB: number;
  whole: boolean;
  /** Those of its PodScheduled condition. Empty until it has one. */
  reason: string;
  message: string;
}
