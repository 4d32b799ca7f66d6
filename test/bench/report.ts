/** The figures as Markdown tables. A row whose part did not run is left out. */
import { availableParallelism, totalmem } from "node:os";
import { number, ranking } from "./features/ranking.ts";

type Row = [figure: string, result: string, target?: string, isMet?: boolean];

const usd = (value: number) => `$${value.toFixed(2)}`;

const UNIT_NAMES = {
  apiRequests: "API Gateway requests",
  invocations: "invocations",
  sqsRequests: "SQS requests",
  sqsFifoRequests: "FIFO requests",
  tableWrites: "table write units",
  indexWrites: "index write units",
  reads: "read units",
  s3Writes: "S3 writes",
  s3Reads: "S3 reads",
  schedules: "schedules",
};

export function report(figures) {
  const rows = [
    costRows,
    pathRows,
    pageRows,
    portalRows,
    throughputRows,
    coldImportRows,
    scalingRows,
    tenantRows,
    configurationRows,
    searchRows,
    bodyRows,
    isolationRows,
    recoveryRows,
    releaseRows,
    timingRows,
    ruleRows,
  ].flatMap((of) => of(figures));
  const lines = rows.filter(Boolean).map(([figure, result, target = "", isMet = true]) => {
    return `| ${figure} | ${result} | ${target}${isMet ? "" : " (**missed**)"} |`;
  });
  const machine = `${availableParallelism()} cores (${process.arch}) and ${number(totalmem() / 2 ** 30)} GB`;
  const { feature_timings = [], screen_timings = [], untimed_features: untimed = [] } = figures;
  const timings = [...feature_timings, ...screen_timings];
  const sections = [
    `Measured on ${new Date().toISOString().slice(0, 10)} with Node ${process.versions.node}, on ${machine}.`,
    lines.length > 0 && ["| Figure | Result | Target |", "| --- | --- | --- |", ...lines].join("\n"),
    timings.length > 0 && ranking(timings),
    untimed.length > 0 && `**Not timed**: ${untimed.join(", ")}. Add each to a scenario in test/bench/features.`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function listed(parts: Record<string, number>) {
  const shown = Object.entries(parts).filter(([, value]) => value >= 0.005);
  return shown.map(([name, value]) => `${name.replace("lambda", "Lambda").replace("_", " ")} ${usd(value)}`).join(", ");
}

function priced(figure: string, { total, ...parts }, most: number): Row {
  return [figure, `${usd(total)}: ${listed(parts)}`, `${usd(most)} at most`, total <= most];
}

function costRows({ cost, ...figures }): Row[] {
  if (!cost) return [];
  const { month, busy, idle_usd_per_month: idle } = cost;
  const units = Object.entries(UNIT_NAMES).filter(([name]) => month.units_per_event[name] >= 0.005);
  const [plain, dedupe, publish] = ["before_ack", "with_dedupe", "to_publish"].map(
    (name) => figures[`round_trips_${name}`],
  );
  return [
    priced("A million events over a month", month.usd, 10),
    [
      "… units for one event",
      units.map(([name, text]) => `${number(month.units_per_event[name], 2)} ${text}`).join(", "),
    ],
    priced("A million events when busy", busy.usd, 8.25),
    ["… request charges alone", usd(busy.usd_per_million)],
    priced("An idle month", idle, 3.5),
    [
      "AWS round trips before the 2xx: plain, dedupe, publish",
      `${plain}, ${dedupe}, ${publish}`,
      "3, 4, 5 at most",
      plain <= 3 && dedupe <= 4 && publish <= 5,
    ],
  ];
}

function pathRows({ paths, usd_extra_for_dedupe: extra, cpu_ms_per_invocation: cpu, ...figures }): Row[] {
  if (!paths) return [];
  const measured = `ingest ${number(cpu.ingest, 1)} ms, deliver ${number(cpu.deliver, 1)} ms`;
  return [
    ["Extra for dedupe, for a million", usd(extra), "$1.75 at most", extra <= 1.75],
    priced("A million published 1 KB events, without a tenant", paths.publish.usd, 10.5),
    [
      "… extra for a tenant, with its index entry",
      usd(figures.usd_extra_for_tenant),
      "$1.50 at most",
      figures.usd_extra_for_tenant <= 1.5,
    ],
    ["Extra for one search key, for a million", usd(figures.usd_extra_for_search_key)],
    priced("A million ordered events", paths.ordered.usd, 21.5),
    priced("A million to a destination that takes 1 s", paths.slow.usd, 13),
    ["A million over a month, by measured CPU time", `${usd(figures.usd_all_in_month_by_cpu)} (${measured})`],
  ];
}

function isolationRows({ neighbours, slow_receiver: slow, ten_hanging: hanging }): Row[] {
  if (!neighbours) return [];
  const waited = (figure: string, { seconds, is_complete }): Row => {
    return [figure, `${is_complete ? "" : "over "}${number(seconds, 1)} s`, "2 s at most", seconds <= 2];
  };
  return [
    waited("A healthy neighbour's longest wait, beside a 1.8 s receiver at 40 a second", neighbours.slow),
    waited("… beside a replay of 2,000 to a 1 s receiver", neighbours.replay),
    waited("… beside an ordered 1 s receiver at 25 a second", neighbours.ordered),
    waited("… beside 100 hanging destinations", neighbours.hanging),
    waited("Lag of a 5 s receiver at 30 a second, with 20 workers", slow),
    [
      "Reads a second that ten hanging destinations cause",
      `${number(hanging.reads_per_second, 1)}, beside ${number(hanging.units_per_second.tableWrites ?? 0)} write units a second: ${usd(hanging.usd_per_hour)} an hour in requests`,
    ],
  ];
}

function recoveryRows({ recovery }): Row[] {
  if (!recovery) return [];
  const { events, seconds, cpu_seconds: cpu, repeats, neighbour_seconds: neighbour } = recovery;
  return [
    [
      `${number(events)} held events drained in parallel to a 200 ms receiver`,
      `${number(seconds, 1)} s, using ${number(cpu, 1)} s of CPU with the emulators; ${repeats} sent twice`,
      "60 s at most",
      seconds <= 60 && repeats === 0,
    ],
    ["… a healthy neighbour's longest wait meanwhile", `${number(neighbour, 1)} s`, "2 s at most", neighbour <= 2],
    ["… counting that backlog", `${number(recovery.count_seconds, 1)} s`],
  ];
}

function releaseRows({ release }): Row[] {
  if (!release) return [];
  const { requests, seconds, out_of_order: misplaced, repeats, counted } = release;
  return [
    [
      `${number(requests)} quarantined requests released and delivered to an ordered connection, locally`,
      `${number(seconds, 1)} s, using ${number(release.cpu_seconds, 1)} s of CPU; ${misplaced} out of order, ${repeats} sent twice`,
      "60 s at most",
      seconds <= 60 && misplaced + repeats === 0,
    ],
    ["… until the job had released the last", `${number(release.released_seconds, 1)} s`],
    ["… its dry run", `${number(release.count_seconds, 1)} s, counting ${number(counted)}`],
  ];
}

function portalRows({ portal_first_load: load }): Row[] {
  if (!load) return [];
  return [["The portal's first load, in gzipped JavaScript", `${number(load.kb)} KB`, "under 150 KB", load.kb < 150]];
}

function pageRows({ events_page_per_day: page }): Row[] {
  if (page === null) return [["An open events page", "Chromium is not installed"]];
  if (!page) return [];
  const result = ({ usd: { all_in, requests }, usage }) =>
    `$${all_in.toFixed(3)}, of which request charges $${requests.toFixed(3)}: ${number(usage.apiRequests)} calls, ${number(usage.reads)} read units`;
  const leftOpen = (figure: string, { left_open: day }): Row => [
    figure,
    result(day),
    "$0.10 at most",
    day.usd.all_in <= 0.1,
  ];
  return [
    leftOpen("An events page left open for a day, in a quiet project", page.quiet),
    leftOpen("… with a million events a month", page.steady),
    ["An events page watched for 24 hours, in a quiet project", result(page.quiet.watched)],
    ["… with a million events a month", result(page.steady.watched)],
  ];
}

function throughputRows(figures): Row[] {
  const { throughput_vs_floor: ratio, events_per_second: rates, cpu_ms_per_event: cpu, peak_rss_mb: rss } = figures;
  if (!rates) return [];
  const rounds = figures.throughput_vs_floor_by_round;
  const spread = `rounds from ${number(Math.min(...rounds), 2)} to ${number(Math.max(...rounds), 2)}`;
  const against = (rival: number) =>
    `${number(rates.gateway / rival, 2)} (${number(rates.gateway)} against ${number(rival)})`;
  const latency = ({ p50, p99 }) => `p50 ${number(p50)} ms, p99 ${number(p99)} ms`;
  return [
    ["Events a second, against the bare pipeline", `${against(rates.floor)}; ${spread}`, "0.8 or more", ratio >= 0.8],
    [
      "… against Debian's `webhook`",
      rates.webhook ? against(rates.webhook) : "not installed",
      "1.3 or more",
      !(rates.gateway / rates.webhook < 1.3),
    ],
    ["CPU for one event, emulators included", `${number(cpu.gateway, 1)} ms against ${number(cpu.floor, 1)} ms`],
    ["Receipt to delivery, at 20 events a second", latency(figures.latency_ms.light)],
    ["… with 16 senders at full speed", latency(figures.latency_ms.saturated)],
    ["Peak memory of the local process", `${number(rss)} MB`, "under 600 MB", rss < 600],
  ];
}

function coldImportRows({ cold_import_vs_floor, deliver_import_vs_floor, cold_import_ms: ms }): Row[] {
  if (!ms) return [];
  const row = (name: string, ratio: number, limit: number): Row => [
    `Cold import of ${name}, against a bare handler`,
    `${number(ratio, 2)} (${number(ms[name])} ms against ${number(ms.floor)} ms)`,
    `${limit} at most`,
    ratio <= limit,
  ];
  // Without AWS targets and logins, deliver was at 1.66. They may add under a tenth for a plain HTTP destination.
  return [row("ingest", cold_import_vs_floor, 1.5), row("deliver", deliver_import_vs_floor, 1.8)];
}

function ratioRow(figure: string, { ratio, large_ms, small_ms }): Row {
  const result = `${number(ratio, 2)} (${number(large_ms, 1)} ms against ${number(small_ms, 1)} ms)`;
  return [figure, result, "1.5 at most", ratio <= 1.5];
}

function searchRows({ search }): Row[] {
  if (!search) return [];
  const { events, events_per_cpu_second: rate } = search;
  return [
    [
      "Events that a search with no match reads in a second of its CPU time",
      number(rate),
      "10,000 or more",
      rate >= 10_000,
    ],
    ratioRow(`Look-up by search key at ${number(events)} stored events, against ${number(events / 10)}`, search.key),
    ratioRow("… by `webhook-id`", search.webhook_id),
  ];
}

function scalingRows({ scaling }): Row[] {
  if (!scaling) return [];
  const sizes = `${number(scaling.events)} stored events, against ${number(scaling.events / 10)}`;
  return [
    ratioRow(`First events page at ${sizes}`, scaling.events_page),
    ratioRow("… metrics", scaling.metrics),
    ratioRow("… one sweep", scaling.sweep),
  ];
}

function configurationRows({ configuration }): Row[] {
  if (!configuration) return [];
  const { resources, apply_s, again_s, prune_s } = configuration;
  const times = `${number(apply_s, 1)} s; again ${number(again_s, 1)} s; pruned in ${number(prune_s, 1)} s`;
  return [[`Applying ${number(resources)} resources`, times, "60 s at most", apply_s <= 60]];
}

function tenantRows({ tenants }): Row[] {
  if (!tenants) return [];
  const sizes = `${number(tenants.tenants)} tenants and ${number(tenants.events)} events, against ${tenants.few} tenants`;
  return [
    ratioRow(`A tenant's first page at ${sizes}`, tenants.first_page),
    ratioRow("… the first page of tenants", tenants.list),
  ];
}

function bodyRows({ body_view: formats = {} }): Row[] {
  return Object.entries(formats).map(([format, { small, large, numbers }], index): Row => {
    const [time, memory, ofNumbers] = [large.ms / small.ms, large.mb / small.mb, numbers.ms / large.ms];
    return [
      index === 0 ? `Reading a 4 MiB body, against 400 KB: ${format}` : `… ${format}`,
      `time ${number(time, 1)} (${number(large.ms)} ms), memory ${number(memory, 1)} (${number(large.mb)} MB); numbers against text ${number(ofNumbers, 2)}`,
      "15, 15; 1.5 at most",
      time <= 15 && memory <= 15 && ofNumbers <= 1.5,
    ];
  });
}

function timingRows({ after_kill: kill, after_purge: purge, rate_limit: limit, neighbour }): Row[] {
  if (!kill) return [];
  const timed = (figure: string, { seconds }, most: number): Row => {
    return [figure, `${number(seconds, 1)} s`, `${most} s at most`, seconds <= most];
  };
  const { share_of_limit: share, most_in_a_window: most } = limit;
  return [
    timed(`Recovery after \`kill -9\`, with ${kill.undelivered} events undelivered`, kill, 40),
    timed(`Recovery after purging the queues of ${purge.purged} messages`, purge, 40),
    [
      "Drain rate at a limit of 10 a second, over 3 connections",
      `${number(100 * share)}%`,
      "80% or more",
      share >= 0.8,
    ],
    ["… most requests in one window", String(most), "10 at most", most <= 10],
    timed("A delivery beside 500 that wait on a hanging destination", neighbour, 5),
  ];
}

function ruleRows({ rule_cpu: cpu }): Row[] {
  if (!cpu) return [];
  const result = `${number(100 * cpu.added, 1)}%: ${number(cpu.ruled_ms, 2)} ms against ${number(cpu.plain_ms, 2)}`;
  return [["Ingest's CPU added by a rule of ten criteria", result, "under 5%", cpu.added < 0.05]];
}
