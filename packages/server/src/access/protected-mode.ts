import { type Connection, type EngineCore, ReplyError } from "@onelane/engine/border";

const DENIED = new ReplyError(
  "DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the " +
    "default user. In this mode connections are only accepted from the loopback interface. To connect from other " +
    "machines, set a password with --requirepass or, if nobody else can reach this port, use --protected-mode no.",
);

/** A server without a password serves only its own machine. */
export function protectedModeRefusal(engine: EngineCore, connection: Connection): ReplyError | undefined {
  const isProtected = engine.settings.values["protected-mode"] && engine.access.defaultUser.acceptsAnyPassword;
  return isProtected && !connection.isLocal ? DENIED : undefined;
}
