import type { Client } from "@onelane/engine/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { History } from "../history.js";
import { Follower, Greeting } from "./follower.js";
import { FullSync } from "./full-sync.js";

const KEEP_ALIVE = Buffer.from("\n");

/** The replicas of this node, be it a primary or itself a replica. */
export class Followers {
  /** The journal position that covers all of the data and the stream so far, where replies wait for the store. */
  heldPosition = 0;

  private readonly byClient = new Map<Client, Follower>();
  private readonly greetings = new WeakMap<Client, Greeting>();
  private isSyncing = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly history: History,
  ) {}

  get all(): Follower[] {
    return [...this.byClient.values()].filter(({ client }) => !client.isClosing);
  }

  get online(): Follower[] {
    return this.all.filter(({ state }) => state === "online");
  }

  of(client: Client): Follower | undefined {
    return this.byClient.get(client);
  }

  greetingOf(client: Client): Greeting {
    const greeting = this.greetings.get(client) ?? new Greeting();
    this.greetings.set(client, greeting);
    return greeting;
  }

  /** Adds whole units to the stream. */
  append(bytes: Uint8Array): void {
    this.history.append(bytes);
    for (const follower of this.byClient.values()) follower.stream(bytes);
  }

  /** Takes on a replica that says it is at this place, if it says so. False if it needs a full sync. */
  add(client: Client, place?: { readonly id: string; readonly offset: number }): boolean {
    const { values } = this.context.lane.settings;
    const gatePosition = () => (values.appendonly ? this.heldPosition : 0);
    const follower = new Follower(client, this.greetingOf(client), place !== undefined, gatePosition);
    this.byClient.set(client, follower);

    // Catching up must not itself break the output limit, or it would be tried for ever.
    const catchUpBytesMax = values["client-output-buffer-limit"].slave.hardBytes || Infinity;
    const isNear = place !== undefined && this.history.offset - place.offset < catchUpBytesMax / 2;
    const missing = isNear ? this.history.since(place.id, place.offset) : undefined;
    const name = `${follower.host}:${follower.greeting.port}`;
    this.context.lane.host.log(
      "notice",
      `The replica ${name} ${missing ? "goes on where it was" : "gets a full sync"}`,
    );
    if (missing === undefined) {
      void this.syncWaiting();
      return false;
    }
    follower.sendLine(follower.greeting.followsNewId ? `+CONTINUE ${this.history.id}` : "+CONTINUE");
    for (const bytes of missing) follower.send(bytes);
    follower.goOnline();
    return true;
  }

  /** They reconnect, and so learn of a new ID or new data. */
  dropAll(reason: string): void {
    for (const follower of this.byClient.values()) follower.drop(reason);
  }

  /** Once a second. */
  sweep(): void {
    const timeoutSeconds = this.context.lane.settings.values["repl-timeout"];
    for (const follower of this.byClient.values()) {
      const { client, state, greeting } = follower;
      if (client.isClosing) this.byClient.delete(client);
      else if (state === "waiting" || (state === "copying" && !greeting.readsEndMark)) follower.send(KEEP_ALIVE);
      else if (follower.hasAcknowledged && follower.lagSeconds > timeoutSeconds) follower.drop("it has fallen silent");
    }
  }

  /** Those that are waiting when a turn comes share its snapshot. */
  private async syncWaiting(): Promise<void> {
    const { context, history } = this;
    const waiting = () => this.all.filter(({ state }) => state === "waiting");
    if (this.isSyncing) return;
    this.isSyncing = true;
    while (waiting().length > 0) {
      await context.snapshots.run(async (start) => {
        const followers = waiting();
        if (followers.length === 0) return;
        context.feed.flush();
        context.lane.shared.journal.forgetDatabase();
        await new FullSync(context, history, followers).run(start);
      });
    }
    this.isSyncing = false;
  }
}
