import type { ModuleType } from "../../data/catalog/module-value.js";
import type { Database } from "../../data/keyspace/database.js";
import { type SavedStates, type StateTag, stateTag } from "../../data/rdb/module-states.js";
import type { Lane } from "./lane.js";
import type { Module, ModuleState, StateClass } from "./module.js";

/** The modules of one lane, with their states. */
export class Modules {
  readonly types: readonly ModuleType[];
  private readonly byClass = new Map<StateClass, ModuleState>();
  private readonly byTag = new Map<StateTag, ModuleState>();

  constructor(readonly all: readonly Module[]) {
    this.types = all.flatMap(({ types = [] }) => types);
  }

  /** What MODULE LIST, HELLO and INFO show. */
  get listings() {
    return this.all.flatMap(({ listing }) => listing ?? []);
  }

  /** Call it once the lane has its own commands and INFO sections. */
  installIn(lane: Lane): void {
    for (const { name, commands, aclCategory, state: State, rdbOpcode, info = {} } of this.all) {
      lane.commands.add(commands, aclCategory);
      for (const [section, fields] of Object.entries(info)) lane.info.add(section, () => fields(lane));
      if (State === undefined) continue;
      const state = new State(lane);
      this.byClass.set(State, state);
      this.byTag.set(rdbOpcode ?? stateTag(name), state);
      lane.memory.addOverhead(() => state.bytes);
    }
  }

  stateOf<State extends ModuleState>(type: StateClass<State>): State {
    return this.byClass.get(type) as State;
  }

  stateSavedAs(tag: StateTag): ModuleState | undefined {
    return this.byTag.get(tag);
  }

  save(): SavedStates {
    return new Map(Array.from(this.byTag, ([tag, state]) => [tag, state.save()]));
  }

  replace(saved: SavedStates): void {
    for (const [tag, state] of this.byTag) {
      const items = saved.get(tag) ?? [];
      // Replacing nothing by nothing must not count as a change.
      if (items.length + state.save().length > 0) state.replace(items);
    }
  }

  flushed(databases: readonly Database[]): void {
    for (const state of this.byTag.values()) for (const db of databases) state.flushed?.(db);
  }

  commandsToReplace(saved: SavedStates): string[][] {
    return [...this.byTag].flatMap(([tag, state]) => state.commandsToReplace(saved.get(tag) ?? []));
  }
}
