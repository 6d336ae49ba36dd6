// The kinds of step, and what each of them does.
import type { Step } from "../search/steps.js";
import { MEMORY } from "../search/steps.js";
import { type Actor, type Call, stepping } from "./actor.js";
import { waitWhile } from "./real-time.js";
import { keysOf } from "./requests.js";
import type { Timer } from "./timers.js";
import type { Arrival, Sent, Wire } from "./wire.js";
import type { World } from "./world.js";

/** The name of the move in which time passes. */
export const TIME = "t";

export interface Action {
  readonly name: string;
  readonly actor: Actor;
  readonly cause?: number;
  readonly signature?: string;
  readonly freedom?: Step["freedom"];
  take(): unknown;
}

/** Runs `before` ahead of an action, to keep count of it. */
export const counting = (action: Action, before: () => void): Action => ({
  ...action,
  take() {
    before();
    return action.take();
  },
});

export const start = (actor: Actor): Action => ({ name: `${actor.name}+`, actor, take: () => actor.start() });

export function run(wire: Wire, { request, actor, cause }: Sent): Action {
  const signature = request && keysOf(wire.relay.standIn.core, request).join(" ");
  return { name: wire.name, actor, cause, signature, take: () => wire.runNext() };
}

export function deliver({ ledger }: World, wire: Wire, { actor, cause, line, messages = [] }: Arrival): Action {
  function take() {
    const common = { actor, wire: wire.name };
    // A reply gets a line of its own only if something else has happened since its command ran.
    if (line && line !== ledger.lines.at(-1)) ledger.write({ ...common, request: "gets the reply to", answers: line });
    for (const reply of messages) ledger.write({ ...common, request: "hears", reply });
    wire.deliverNext();
  }
  return { name: `${wire.name}<`, actor, cause, take };
}

export function loseReply({ ledger }: World, wire: Wire, { actor, cause, line }: Arrival): Action {
  function take() {
    if (line) Object.assign(line, { note: "the reply is lost, with the connection", mishap: "loss" });
    ledger.use("mishaps", true);
    wire.sever();
  }
  return { name: `${wire.name}!${wire.arrivalCount}`, actor, cause, take };
}

/** Runs the function of a `step`. We cannot see what it uses, so any two such functions conflict. */
export function call(world: World, actor: Actor, made: Call, patienceMs: number): Action {
  const { ledger } = world;
  async function take() {
    for (const resource of ["other systems", MEMORY]) ledger.use(resource, true);
    ledger.use(`calls ${actor.name}`, false);
    ledger.changeCount++;
    const line = ledger.write({ actor, request: "step", site: made.site });
    Object.assign(made, { state: "running", cause: ledger.position });
    void Promise.allSettled([stepping.run(ledger, async () => made.task())]).then(([outcome]) => {
      Object.assign(made, { state: "returning", outcome });
      line.outcome = outcome;
      ledger.activity++;
    });
    // It may be waiting for a lock that another function holds.
    if (!(await waitWhile(() => made.state === "running", patienceMs))) ledger.noteGap("slow");
  }
  return { name: made.name, actor, cause: made.cause, take };
}

export function giveResult(actor: Actor, made: Call): Action {
  function take() {
    actor.calls.delete(made);
    actor.run(() => made.finish(made.outcome as PromiseSettledResult<unknown>));
  }
  return { name: `${made.name}<`, actor, cause: made.cause, take };
}

export function fire(world: World, actor: Actor, { name, atMs, delayMs, cause }: Timer): Action {
  const { ledger } = world;
  function take() {
    ledger.changeCount++;
    const line = ledger.write({ actor, request: `wakes after ${delayMs} ms` });
    line.keys = world.passTime(atMs);
    actor.run(() => actor.timers.fireNext());
  }
  return { name, actor, cause, freedom: "timed", take };
}

/** Moves the clock to the next expiry or time-out in an engine. */
export function passTime(world: World, freedom: Step["freedom"]): Action {
  function take() {
    const untilMs = Math.ceil(world.servers.nextTickMs);
    const line = world.ledger.write({ request: `${Math.max(untilMs - world.nowMs, 0)} ms pass` });
    world.ledger.changeCount++;
    line.keys = world.passTime(untilMs);
  }
  return { name: TIME, actor: world.app, freedom, take };
}

export function crash(world: World, actor: Actor): Action {
  const { ledger } = world;
  function take() {
    for (const resource of [`actor ${actor.name}`, `calls ${actor.name}`, "mishaps", MEMORY])
      ledger.use(resource, true);
    const unrun = world.wires.flatMap(({ outgoing }) => outgoing).find((sent) => sent.actor === actor);
    ledger.write({ actor, request: "dies", mishap: "crash", site: unrun?.site, unrun: unrun?.request });
    world.kill(actor);
  }
  return { name: `${actor.name}x`, actor, take };
}
