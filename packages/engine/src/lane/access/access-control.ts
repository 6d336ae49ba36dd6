import { ReplyError } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import type { Subscriptions } from "../messaging/pubsub.js";
import type { Command } from "../table/command.js";
import type { CommandLookup } from "../table/command-table.js";
import { type DenialContext, DenialLog } from "./denial-log.js";
import { isSameSecret, matchesPassword } from "./passwords.js";
import type { RuleContext } from "./rules.js";
import type { Denial } from "./selector.js";
import { User } from "./user.js";

const DEFAULT_NAME = "default";
const WRONG_PASSWORD = new ReplyError("WRONGPASS invalid username-password pair or user is disabled.");
const WRONG_TOKEN = new ReplyError("WRONGPASS invalid or missing auth token");

/** A client, as far as access control is concerned. */
export interface Principal {
  user: User;
  isAuthenticated: boolean;
  readonly isInTransaction: boolean;
  readonly subscriptions: Subscriptions | undefined;
  readonly lastCommand: Command | undefined;
  /** Returns the CLIENT LIST line of the client that sent the request, which ACL LOG shows. */
  describeSender(): string;
  disconnect(): void;
}

function hasForbiddenSubscription({ user, subscriptions }: Principal): boolean {
  if (subscriptions === undefined) return false;
  const { channel, shard, pattern } = subscriptions;
  return (
    [...channel, ...shard].some((name) => !user.allowsChannel(name, false)) ||
    [...pattern].some((name) => !user.allowsChannel(name, true))
  );
}

/** The users of one lane, who is logged in as which, and what they were denied. */
export class AccessControl implements RuleContext {
  readonly log = new DenialLog();
  readonly defaultUser: User;
  private readonly users = new Map<string, User>();

  constructor(
    private readonly settings: Settings,
    readonly commands: CommandLookup,
    private readonly clients: ReadonlyMap<number, Principal>,
    private readonly time: { readonly nowMs: number },
  ) {
    this.defaultUser = this.impliedDefaultUser();
    this.users.set(DEFAULT_NAME, this.defaultUser);
    settings.watch("requirepass", () => this.applyRequirepass(this.defaultUser));
  }

  get grantsAllChannels(): boolean {
    return this.settings.values["acl-pubsub-default"] === "allchannels";
  }

  /** Whether a new client is logged in without AUTH. */
  get isOpen(): boolean {
    return this.defaultUser.isEnabled && this.defaultUser.acceptsAnyPassword;
  }

  /** Returns the users, sorted by name. */
  all(): User[] {
    return [...this.users.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  find(name: string): User | undefined {
    return this.users.get(name);
  }

  /** Builds the default user for when no rules define one. Unlike in Redis, `requirepass` outlives an ACL load. */
  impliedDefaultUser(): User {
    const user = new User(DEFAULT_NAME, this);
    for (const rule of ["on", "allkeys", "allchannels", "allcommands"]) user.apply(rule);
    this.applyRequirepass(user);
    return user;
  }

  /**
   * Adds a user, or updates the existing user of that name from the draft. An updated user's clients stay connected,
   * unless they are subscribed to a channel that the user may no longer use.
   */
  put(draft: User): void {
    const user = this.users.get(draft.name)?.copyFrom(draft) ?? draft;
    this.users.set(user.name, user);
    if (user.isUnrestricted) return;
    for (const client of this.clients.values()) {
      if (client.user === user && hasForbiddenSubscription(client)) client.disconnect();
    }
  }

  /** Removes users other than the default one, and drops their clients. */
  remove(users: ReadonlySet<User>): void {
    for (const { name } of users) this.users.delete(name);
    for (const client of this.clients.values()) {
      if (!users.has(client.user)) continue;
      // If the client is in the middle of a transaction, its remaining commands must be denied.
      client.user.apply("reset");
      client.disconnect();
    }
  }

  /** Replaces all the users. If a user is among the drafts too, its clients stay and get the new rights. */
  replaceAll(drafts: readonly User[]): void {
    const names = new Set(drafts.map(({ name }) => name));
    this.remove(new Set(this.all().filter((user) => user !== this.defaultUser && !names.has(user.name))));
    if (!names.has(DEFAULT_NAME)) this.put(this.impliedDefaultUser());
    for (const draft of drafts) this.put(draft);
  }

  /** Logs a client in, for AUTH and HELLO. Throws WRONGPASS. */
  authenticate(client: Principal, username: string, password: string): void {
    const user = this.users.get(username);
    // Hashing comes first, so that the time taken does not tell whether the user exists.
    const isKnown = matchesPassword(user?.passwordHashes ?? [], password);
    if (user?.isEnabled && (isKnown || user.acceptsAnyPassword)) {
      client.user = user;
      client.isAuthenticated = true;
      return;
    }
    this.record(client, { reason: "auth", context: "toplevel", object: client.lastCommand?.wireName ?? "", username });
    throw WRONG_PASSWORD;
  }

  /**
   * Logs a REST client in, or returns the error to send. The token is either the `rest-token` setting, for the default
   * user, or "name:password". Unlike AUTH, this never accepts a user just because it needs no password.
   */
  authenticateToken(client: Principal, token: string): ReplyError | undefined {
    const own = this.settings.values["rest-token"];
    const colon = token.indexOf(":");
    const named = colon < 0 ? undefined : this.users.get(token.slice(0, colon));
    const isOwn = isSameSecret(own, token) && own !== "";
    const isNamed = matchesPassword(named?.passwordHashes ?? [], token.slice(colon + 1));
    const user = isOwn ? this.defaultUser : named;
    if (user?.isEnabled && (isOwn || isNamed)) {
      client.user = user;
      client.isAuthenticated = true;
      return undefined;
    }
    // No part of a token is logged, unless it is the name of a user.
    this.record(client, { reason: "auth", context: "toplevel", object: "REST", username: user?.name ?? DEFAULT_NAME });
    return WRONG_TOKEN;
  }

  /** Checks a request against the client's user, and logs a denial. */
  check(client: Principal, command: Command, args: readonly string[], context: DenialContext): Denial | undefined {
    const denial = client.user.check(command, args);
    if (denial !== undefined) {
      this.record(client, { reason: denial.reason, context, object: denial.object, username: client.user.name });
    }
    return denial;
  }

  private record(client: Principal, incident: Parameters<DenialLog["record"]>[0]): void {
    this.log.record(incident, client.describeSender(), this.time.nowMs, this.settings.values["acllog-max-len"]);
  }

  private applyRequirepass(user: User): void {
    const password = this.settings.values.requirepass;
    user.apply("resetpass");
    user.apply(password === "" ? "nopass" : `>${password}`);
  }
}
