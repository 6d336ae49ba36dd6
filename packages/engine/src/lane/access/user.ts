import { keyword } from "../../base/text/bytes.js";
import type { Command } from "../table/command.js";
import { applyPasswordRule, isPasswordRule } from "./passwords.js";
import type { RuleContext } from "./rules.js";
import { type Denial, Selector } from "./selector.js";

/** When every selector denies a request, we report the denial of the selector whose checks got furthest. */
const PROGRESS = { command: 0, key: 1, channel: 2 };
const isFurther = (a: Denial, b: Denial) => (PROGRESS[a.reason] - PROGRESS[b.reason] || a.position - b.position) > 0;

/** An ACL user. A new one is off and may do nothing. */
export class User {
  isEnabled = false;
  acceptsAnyPassword = false;
  /** Whether the user may run everything, in which case its requests are not checked at all. */
  isUnrestricted = false;
  passwordHashes = new Set<string>();
  /** The first is the root selector, which takes the rules that are not in parentheses. */
  selectors: Selector[];
  /** This flag is kept only so that ACL LIST can show it. RESTORE checks every payload regardless. */
  private payloadFlag = "sanitize-payload";

  constructor(
    readonly name: string,
    private readonly context: RuleContext,
  ) {
    this.selectors = [new Selector(context.grantsAllChannels)];
  }

  get flags(): string[] {
    return [this.isEnabled ? "on" : "off", ...(this.acceptsAnyPassword ? ["nopass"] : []), this.payloadFlag];
  }

  /** Takes on another user's passwords and permissions, sharing nothing with it. */
  copyFrom(other: User): this {
    this.isEnabled = other.isEnabled;
    this.acceptsAnyPassword = other.acceptsAnyPassword;
    this.isUnrestricted = other.isUnrestricted;
    this.passwordHashes = new Set(other.passwordHashes);
    this.selectors = other.selectors.map((selector) => selector.clone());
    this.payloadFlag = other.payloadFlag;
    return this;
  }

  /** Applies one rule, or one whole selector. Throws InvalidRule. */
  apply(rule: string): void {
    const word = keyword(rule);
    if (word === "on" || word === "off") {
      this.isEnabled = word === "on";
    } else if (word === "nopass" || word === "resetpass") {
      this.acceptsAnyPassword = word === "nopass";
      this.passwordHashes.clear();
    } else if (isPasswordRule(rule)) {
      applyPasswordRule(this.passwordHashes, rule);
      this.acceptsAnyPassword &&= this.passwordHashes.size === 0;
    } else if (word === "sanitize-payload" || word === "skip-sanitize-payload") {
      this.payloadFlag = word;
    } else if (word === "reset") {
      this.copyFrom(new User(this.name, this.context));
    } else if (rule !== "") {
      this.applyToSelectors(rule);
    }
  }

  check(command: Command, args: readonly string[]): Denial | undefined {
    let furthest: Denial | undefined;
    for (const selector of this.selectors) {
      const denial = selector.check(command, args);
      if (denial === undefined) return undefined;
      if (furthest === undefined || isFurther(denial, furthest)) furthest = denial;
    }
    return furthest;
  }

  /** Whether the user may run a request that reads keys without naming them, as SORT's BY and GET do. */
  mayReadAnyKey(command: Command, args: readonly string[]): boolean {
    return this.selectors.some((selector) => selector.readsAllKeys && selector.check(command, args) === undefined);
  }

  allowsReading(key: string): boolean {
    return this.selectors.some((selector) => selector.allowsReading(key));
  }

  allowsChannel(name: string, isPattern: boolean): boolean {
    return this.selectors.some((selector) => selector.allowsChannel(name, isPattern));
  }

  /** Returns the user's line in ACL LIST and in an ACL file. */
  describe(): string {
    const hashes = [...this.passwordHashes].map((hash) => `#${hash}`);
    const selectors = this.selectors.map((selector, i) => (i === 0 ? selector.describe() : `(${selector.describe()})`));
    return ["user", this.name, ...this.flags, ...hashes, ...selectors].join(" ");
  }

  private applyToSelectors(rule: string): void {
    if (keyword(rule) === "clearselectors") {
      this.selectors.length = 1;
    } else if (rule.startsWith("(") && rule.endsWith(")")) {
      const selector = new Selector(this.context.grantsAllChannels);
      for (const word of rule.slice(1, -1).match(/[^ \t-\r]+/g) ?? []) selector.apply(word, this.context);
      this.selectors.push(selector);
    } else {
      this.selectors[0].apply(rule, this.context);
    }
    this.isUnrestricted = this.selectors[0].allowsAll;
  }
}
