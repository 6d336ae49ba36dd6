import type { SecureContextOptions } from "node:tls";
import type { MessagePort } from "node:worker_threads";
import { type EngineCore, InvalidSetting, type SettingName } from "@onelane/engine/border";
import { isOperatorError } from "../operator-error.js";
import { checkFilesAreRegular, listenerTlsOptions, peerTlsOptions } from "./tls-options.js";

const CONTEXT_SETTINGS: readonly SettingName[] = [
  "tls-cert-file",
  "tls-key-file",
  "tls-key-file-pass",
  "tls-client-cert-file",
  "tls-client-key-file",
  "tls-client-key-file-pass",
  "tls-ca-cert-file",
  "tls-protocols",
  "tls-ciphers",
  "tls-ciphersuites",
  "tls-prefer-server-ciphers",
];
const PEER_SWITCHES = ["tls-replication", "tls-cluster"] as const;

/**
 * Reads the TLS files again when CONFIG SET names a TLS setting, even with the value that it has, since that is how a
 * renewed certificate is announced. Nothing reads them in between, so files that are half replaced do no harm.
 * It runs on the engine's thread.
 */
export class TlsReloader {
  private peerOptions: SecureContextOptions | undefined;

  constructor(
    private readonly engine: EngineCore,
    private readonly ioThreads: readonly MessagePort[],
  ) {
    this.peerOptions = this.readPeerOptions();
    engine.settings.watchGroup([...CONTEXT_SETTINGS, ...PEER_SWITCHES], (names) => {
      try {
        if (names.some((name) => CONTEXT_SETTINGS.includes(name))) this.reload();
        else if (this.peerOptions === undefined && this.hasTlsPeers) this.loadForPeers();
      } catch (error) {
        if (!isOperatorError(error)) throw error;
        engine.log("warning", `TLS stays as it was. ${error.message}`);
        throw new InvalidSetting("Unable to update TLS configuration. Check server logs.");
      }
    });
  }

  /** For a new connection to another server. Undefined if that setting asks for plain text. */
  optionsFor(peerSwitch: (typeof PEER_SWITCHES)[number]): SecureContextOptions | undefined {
    return this.engine.settings.values[peerSwitch] ? this.peerOptions : undefined;
  }

  /** Reads everything before it changes anything. */
  private reload(): void {
    const { values } = this.engine.settings;
    checkFilesAreRegular(values);
    const listenerOptions = values["tls-port"] === 0 ? undefined : listenerTlsOptions(values);
    this.peerOptions = this.readPeerOptions();
    if (listenerOptions !== undefined) for (const thread of this.ioThreads) thread.postMessage(listenerOptions);
  }

  private loadForPeers(): void {
    checkFilesAreRegular(this.engine.settings.values);
    this.peerOptions = this.readPeerOptions();
  }

  private get hasTlsPeers(): boolean {
    return PEER_SWITCHES.some((name) => this.engine.settings.values[name]);
  }

  private readPeerOptions(): SecureContextOptions | undefined {
    return this.hasTlsPeers ? peerTlsOptions(this.engine.settings.values) : undefined;
  }
}
