import { Client, EntityId, Repository, Schema } from "redis-om";
import { describe, expect, onTestFinished, test } from "vitest";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();

const FIELDS = {
  name: { type: "string" },
  menu: { type: "text" },
  seats: { type: "number", sortable: true },
  isOpen: { type: "boolean" },
  tags: { type: "string[]" },
  openedAt: { type: "date", sortable: true },
  at: { type: "point" },
};
const CAFES = [
  ["Blue Door", "Fresh scones and black tea", 12, true, ["tea", "wi-fi"], "2019-03-01", 0.12, 52.2],
  ["Café Noé", "Black coffee, roasted daily", 30, false, ["coffee", "wi-fi"], "2021-06-15", 0.13, 52.21],
  ["Mill", "Green tea and a roast on Sundays", 80, true, ["tea"], "2010-11-30", -1.26, 51.75],
].map(([name, menu, seats, isOpen, tags, day, longitude, latitude]) => {
  return { name, menu, seats, isOpen, tags, openedAt: new Date(day), at: { longitude, latitude } };
});

const namesOf = async (search) => (await search.sortAscending("seats").return.all()).map(({ name }) => name);

describe.each(["HASH", "JSON"])("redis-om on %s", (dataStructure) => {
  let count = 0;

  /** A repository of its own, with an index and the three cafés. */
  async function open() {
    const client = await new Client().open(server.url);
    onTestFinished(() => client.close());
    const prefix = `cafe:${dataStructure}:${count++}`;
    const repositoryOf = (fields) => new Repository(new Schema(prefix, fields, { dataStructure }), client);
    const cafes = repositoryOf(FIELDS);
    await cafes.createIndex();
    const saved = await Promise.all(CAFES.map((cafe) => cafes.save(cafe)));
    return { cafes, saved, repositoryOf };
  }

  test("finds entities by every type of field", async () => {
    const { cafes } = await open();
    const where = (field) => cafes.search().where(field);
    const near = (circle) => circle.origin(0.12, 52.2).radius(5).kilometers;
    const SEARCHES = [
      [where("name").equals("café noé"), ["Café Noé"]],
      [where("name").does.not.equal("Blue Door"), ["Café Noé", "Mill"]],
      [where("menu").matches("roasting"), ["Café Noé", "Mill"]],
      [where("menu").matches("scon*"), ["Blue Door"]],
      [where("menu").matches("cofee", { fuzzyMatching: true }), ["Café Noé"]],
      [where("menu").matchesExactly("black tea"), ["Blue Door"]],
      [where("seats").between(12, 30), ["Blue Door", "Café Noé"]],
      [where("seats").greaterThan(30), ["Mill"]],
      [where("isOpen").false(), ["Café Noé"]],
      [where("tags").contains("wi-fi"), ["Blue Door", "Café Noé"]],
      [where("openedAt").before(new Date("2020-01-01")), ["Blue Door", "Mill"]],
      [where("at").inRadius(near), ["Blue Door", "Café Noé"]],
      [where("isOpen").true().and("seats").lessThan(50).or("tags").contains("coffee"), ["Blue Door", "Café Noé"]],
    ];
    for (const [search, names] of SEARCHES) expect(await namesOf(search), search.query).toEqual(names);
  });

  test("counts, sorts and pages, and returns entities as they were saved", async () => {
    const { cafes, saved } = await open();
    expect(await cafes.search().return.count()).toBe(3);
    expect(await cafes.search().sortDescending("seats").return.page(1, 2)).toMatchObject([CAFES[1], CAFES[0]]);
    expect(await cafes.search().return.minId("openedAt")).toBe(saved[2][EntityId]);
  });

  test("finds an entity as it is now, and not once it has been removed or has expired", async () => {
    const { cafes, saved } = await open();
    await cafes.save({ ...saved[0], seats: 100 });
    expect(await namesOf(cafes.search())).toEqual(["Café Noé", "Mill", "Blue Door"]);
    await cafes.remove(saved[1][EntityId]);
    await cafes.expire(saved[2][EntityId], 0);
    expect(await namesOf(cafes.search())).toEqual(["Blue Door"]);
  });

  test("builds the index anew when the schema changes, and keeps the entities when it is dropped", async () => {
    const { saved, repositoryOf } = await open();
    const cafes = repositoryOf({ ...FIELDS, name: { type: "text" } });
    await cafes.createIndex();
    expect(await namesOf(cafes.search().where("name").matches("door"))).toEqual(["Blue Door"]);
    await cafes.dropIndex();
    await cafes.dropIndex(); // redis-om forgives a missing index only if it knows the error's text.
    await expect(cafes.search().return.count()).rejects.toThrow("No such index");
    expect(await cafes.fetch(saved[0][EntityId])).toMatchObject(CAFES[0]);
  });
});
