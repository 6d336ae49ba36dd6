import type { Kind } from "./kinds.js";

export interface SettingTraits {
  /** Another name that Redis or Valkey accepts for it. */
  readonly alias?: string;
  /** It can be given at start-up only. */
  readonly isImmutable?: boolean;
  /** It concerns sockets, files or the process, so an engine on its own refuses it. */
  readonly needsServer?: boolean;
  /** Its value must reach no log. */
  readonly isSecret?: boolean;
  /** It tunes a part of Redis that Onelane lacks. It is checked and remembered, and has no effect. */
  readonly isInert?: boolean;
  /** It controls something that Onelane lacks, so only these values are honoured. Any other gets a warning. */
  readonly honouredValues?: readonly string[];
  /** CONFIG GET shows it only when asked for it by its exact name. */
  readonly isHidden?: boolean;
  /** What CONFIG GET shows in place of a value that can hold another system's password. */
  readonly conceal?: (text: string) => string;
}

export const SERVER = { needsServer: true };
export const AT_START = { isImmutable: true };
export const HIDDEN = { isHidden: true };

export interface Setting<T> extends SettingTraits {
  readonly kind: Kind<T>;
  readonly defaultText: string;
  readonly summary: string;
}

export type Definitions = Readonly<Record<string, Setting<unknown>>>;
export type ValuesOf<Some extends Definitions> = { [Name in keyof Some]: ReturnType<Some[Name]["kind"]["parse"]> };

export function setting<T>(kind: Kind<T>, defaultText: string, summary: string, traits?: SettingTraits): Setting<T> {
  return { kind, defaultText, summary, ...traits };
}
