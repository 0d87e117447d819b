const LOOK_MS = 120;

/**
 * Calls `use(await load())` whenever the run has changed and `wanted()` holds, one call at a time,
 * until the run is closed. The function that it gives asks for a call at once.
 */
export function keepUp(run, load, use, { wanted = () => true, restMs = 400 } = {}) {
  let [revision, due, asked] = [null, 0, 0];

  async function look() {
    if (run.closed) return;
    if (revision === null || (revision !== run.revision && wanted() && performance.now() >= due)) {
      const [began, own] = [performance.now(), asked];
      revision = run.revision;
      // The page says so when the server is away, and the next change tries again.
      const data = await load().catch(() => undefined);
      if (data !== undefined && own === asked && !run.closed) use(data);
      due = performance.now() + Math.max(restMs, 2 * (performance.now() - began));
    }
    setTimeout(look, LOOK_MS);
  }

  setTimeout(look);
  return () => {
    [revision, asked] = [null, asked + 1];
  };
}
