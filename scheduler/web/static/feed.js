const VERSION = 1;
const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10000;
const PATIENCE_MS = 30000;

/**
 * Polls for as long as the page is open and visible. An unchanged snapshot costs one empty reply.
 * @param {(snapshot: Snapshot) => void} onChange
 * @param {(failure: string) => void} onPolled The failure is empty after a success.
 */
export async function follow(onChange, onPolled) {
  let tag = "";
  for (;;) {
    const started = performance.now();
    try {
      const news = await fetchIfChanged(tag);
      if (news) {
        onChange(news.snapshot);
        tag = news.tag;
      }
      onPolled("");
    } catch (error) {
      onPolled(error instanceof Error ? error.message : String(error));
    }
    // A large cluster behind a slow link is asked less often.
    await sleep(Math.min(Math.max(LEAST_PAUSE_MS, 4 * (performance.now() - started)), LONGEST_PAUSE_MS));
    await untilVisible();
  }
}

/** @param {string} tag */
async function fetchIfChanged(tag) {
  const abort = new AbortController();
  const deadline = setTimeout(() => abort.abort(), PATIENCE_MS);
  try {
    const reply = await fetch("snapshot.json", { headers: { "If-None-Match": tag }, signal: abort.signal })
      .catch(() => Promise.reject(new Error("the scheduler does not answer; has the port-forward ended?")));
    const text = await reply.text();
    if (reply.status === 304) return undefined;
    if (!reply.ok) throw new Error(text.trim());
    /** @type {Snapshot} */
    const snapshot = JSON.parse(text);
    if (snapshot.version !== VERSION) throw new Error("the scheduler has a new version; reload this page");
    return { snapshot, tag: reply.headers.get("ETag") || "" };
  } finally {
    clearTimeout(deadline);
  }
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
