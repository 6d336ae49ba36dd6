// What a test sees of faults and recordings. This file imports nothing, since the server's package copies its types.

export interface CommandFilter {
  /**
   * A command's name in any case, such as "incr" or "config set", or a list of names. The default is every command except
   * those that client libraries send by themselves, such as HELLO.
   */
  readonly command?: string | readonly string[];
  /** A glob, as KEYS takes it, that one of the command's keys must match. */
  readonly key?: string;
}

export interface FaultEffects {
  /** The command does not run, and gets this error, which starts with its code: "READONLY ...". */
  readonly error: string;
  /** The command waits this long on the engine's clock, and then runs. Its client's later commands wait behind it. */
  readonly delayMs: number;
  /** Closes the connection, either "before" the command runs, or "after" it has run and in place of its reply. */
  readonly disconnect: "before" | "after";
}

type OneOf<All> = {
  [Name in keyof All]: Pick<All, Name> & { readonly [Other in Exclude<keyof All, Name>]?: undefined };
}[keyof All];

export type CommandFault = CommandFilter &
  OneOf<FaultEffects> & {
    /** How many commands the fault affects before it ends. By default it lasts until it is removed. */
    readonly times?: number;
    /** How many of the matching commands are spared before the fault affects the first. */
    readonly skip?: number;
    readonly unreachable?: undefined;
  };

export type Outage = {
  /** Closes every connection, and refuses new ones as a closed port does, until the fault is removed. */
  readonly unreachable: true;
} & { readonly [Other in Exclude<keyof CommandFault, "unreachable">]?: undefined };

export type FaultOptions = CommandFault | Outage;

export interface Fault extends Disposable {
  /** How many commands the fault has affected. */
  readonly hits: number;
  remove(): void;
}

export interface RecordedCommand {
  /** The command's name in lower case. A subcommand's name is the first of the arguments. */
  readonly name: string;
  /** The arguments, read as UTF-8. */
  readonly args: readonly string[];
  readonly db: number;
  /** The sender's CLIENT ID. For a command that a script called, the ID of the client that ran the script. */
  readonly clientId: number;
  readonly isFromScript: boolean;
}

export interface Recording extends Disposable {
  /** The commands that have run so far, in order. Reading this throws once they have exceeded 64 MiB. */
  readonly commands: RecordedCommand[];
  stop(): void;
}
