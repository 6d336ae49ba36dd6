/** This is half of what a Map can hold, since a Map's deleted entries count towards its limit until it is rebuilt. */
export const REGISTRY_NAMES_MAX = 2 ** 23;

/** Maps each name, such as a channel or a key, to the members that are interested in it, in order of arrival. */
export class Registry<Member> {
  private readonly members = new Map<string, Set<Member>>();

  /** The number of names that have members. */
  get size(): number {
    return this.members.size;
  }

  names(): IterableIterator<string> {
    return this.members.keys();
  }

  get(name: string): ReadonlySet<Member> | undefined {
    return this.members.size === 0 ? undefined : this.members.get(name);
  }

  add(name: string, member: Member): void {
    const members = this.members.get(name);
    if (members === undefined) this.members.set(name, new Set([member]));
    else members.add(member);
  }

  delete(name: string, member: Member): void {
    const members = this.members.get(name);
    if (members?.delete(member) && members.size === 0) this.members.delete(name);
  }
}
