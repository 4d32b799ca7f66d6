import { ConfigCache } from "./config/cache-store.ts";
import { Catalogue } from "./config/catalogue-store.ts";
import type { Connection, Route } from "./config/connection.ts";
import { Connections } from "./config/connection-store.ts";
import { Destinations } from "./config/destination-store.ts";
import { PortalSettingsStore } from "./config/portal-settings-store.ts";
import { Sources } from "./config/source-store.ts";
import { Attempts } from "./deliveries/attempt-store.ts";
import { Healths } from "./deliveries/health-store.ts";
import { Lanes } from "./deliveries/lane-store.ts";
import { Deliveries } from "./deliveries/store.ts";
import { Watchlist } from "./deliveries/watchlist-store.ts";
import { Identities } from "./events/identity-store.ts";
import { EventIndex } from "./events/index-store.ts";
import { LogLayout } from "./events/layout-store.ts";
import { Quarantine } from "./events/quarantine-store.ts";
import { Splits } from "./events/split-store.ts";
import { Events } from "./events/store.ts";
import { BulkJobs } from "./history/bulk-job-store.ts";
import { Log } from "./history/log-store.ts";
import { Scope } from "./platform/scope.ts";
import { Tenants } from "./tenants/tenant-store.ts";
import { Jobs } from "./work/job-store.ts";
import { RateWindows } from "./work/rate-window-store.ts";
import { Slices } from "./work/slice-store.ts";
import { Throttles } from "./work/throttle-store.ts";

/** One project's stores. Nothing reached through it belongs to another project. */
export class Project extends Scope {
  readonly sources = new Sources(this);
  readonly destinations = new Destinations(this);
  readonly connections = new Connections(this);
  readonly catalogue = new Catalogue(this);
  readonly portalSettings = new PortalSettingsStore(this);
  readonly health = new Healths(this);
  readonly watchlist = new Watchlist(this);
  readonly bulkJobs = new BulkJobs(this);
  readonly events = new Events(this);
  readonly splits = new Splits(this);
  readonly deliveries = new Deliveries(this);
  readonly attempts = new Attempts(this);
  readonly identities = new Identities(this);
  readonly index = new EventIndex(this);
  readonly layout = new LogLayout(this);
  readonly log = new Log(this);
  readonly slices = new Slices(this);
  readonly jobs = new Jobs(this);
  readonly cache = new ConfigCache(this);
  readonly lanes = new Lanes(this);
  readonly rateWindows = new RateWindows(this);
  readonly throttles = new Throttles(this);
  readonly tenants = new Tenants(this);
  readonly quarantine = new Quarantine(this);

  /** Undefined if the connection, or either of its ends, is deleted. */
  async route(connectionId: string): Promise<Route | undefined> {
    const connection = await this.connections.get(connectionId);
    const route = connection && (await this.routeOf(connection));
    if (route || !connection) return route;
    // It may have been moved, and its old destination deleted, between the two reads. Its deliveries must go on.
    const hasMoved = (await this.connections.get(connectionId))?.destinationId !== connection.destinationId;
    return hasMoved ? this.route(connectionId) : undefined;
  }

  async routeOf(connection: Connection): Promise<Route | undefined> {
    const [source, destination] = await Promise.all([
      this.sources.get(connection.sourceId),
      this.destinations.get(connection.destinationId),
    ]);
    return source && destination && { connection, source, destination };
  }
}
