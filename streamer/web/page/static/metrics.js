// Reading Prometheus's text format, and rates and quantiles between two readings of it.

export class Reading {
  constructor(text, seconds) {
    this.seconds = seconds;
    this.samples = [...text.matchAll(/^streamer_(\w+)(?:{(.*)})? (\S+)$/gm)].map(([, name, labels, value]) => ({
      name,
      labels: Object.fromEntries([...(labels ?? "").matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1))),
      value: Number(value),
    }));
  }

  select(name, labels = {}) {
    const wanted = Object.entries(labels);
    return this.samples.filter((each) => each.name === name && wanted.every(([key, value]) => each.labels[key] === value));
  }

  sum(name, labels) {
    return this.select(name, labels).reduce((total, each) => total + each.value, 0);
  }
}

export function rate(before, after, name, labels) {
  const seconds = after.seconds - before.seconds;
  return seconds > 0 ? (after.sum(name, labels) - before.sum(name, labels)) / seconds : null;
}

/** As Prometheus estimates it, by interpolating within a bucket. Null if nothing was observed. */
export function quantile(before, after, name, share) {
  const added = (series, labels) => after.sum(series, labels) - before.sum(series, labels);
  const rank = share * added(`${name}_count`);
  if (rank <= 0) return null;
  let [low, below] = [0, 0];
  for (const le of new Set(after.select(`${name}_bucket`).map((each) => each.labels.le))) {
    if (le === "+Inf") break;
    const within = added(`${name}_bucket`, { le });
    if (within >= rank) return low + ((Number(le) - low) * (rank - below)) / (within - below);
    [low, below] = [Number(le), within];
  }
  return low;
}
