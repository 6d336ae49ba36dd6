// What a test sees of faults and recordings. It imports nothing, since the server's package takes a copy of its types.

export interface CommandFilter {
  /** A name in any letter case, as in "incr" or "config set". The default is all but those that set a connection up. */
  readonly command?: string;
  /** A glob, as KEYS takes it, that one of the command's keys must match. */
  readonly key?: string;
}

export interface FaultEffects {
  /** The command does not run, and gets this error, which starts with its code: "READONLY ...". */
  readonly error: string;
  /** The command waits this long on the engine's clock, and then runs. Its client's later commands wait behind it. */
  readonly delayMs: number;
  /** The connection is closed: "before" the command runs, or "after", in place of its reply. */
  readonly disconnect: "before" | "after";
}

type OneOf<All> = {
  [Name in keyof All]: Pick<All, Name> & { readonly [Other in Exclude<keyof All, Name>]?: undefined };
}[keyof All];

export type FaultOptions = CommandFilter &
  OneOf<FaultEffects> & {
    /** How many commands it hits before it ends. By default it lasts until it is removed. */
    readonly times?: number;
  };

export interface Fault extends Disposable {
  /** How many commands it has hit. */
  readonly hits: number;
  remove(): void;
}

export interface RecordedCommand {
  /** In lower case. A subcommand's name is the first of the arguments. */
  readonly name: string;
  /** Read as UTF-8. */
  readonly args: readonly string[];
  readonly db: number;
  /** As CLIENT ID gives it. For a script's command, that of the client that ran the script. */
  readonly clientId: number;
  readonly isFromScript: boolean;
}

export interface Recording extends Disposable {
  /** What has run so far, in order. Throws once that is more than a recording holds. */
  readonly commands: RecordedCommand[];
  stop(): void;
}
