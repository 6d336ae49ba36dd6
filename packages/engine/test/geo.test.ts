import { expect, test } from "vitest";
import { metresBetween } from "../src/data/geo/sphere.js";
import { newSession, seededRandom } from "./support/harness.js";

function withSicily() {
  const session = newSession();
  session.send("GEOADD g 13.361389 38.115556 Palermo 15.087269 37.502669 Catania 12.758489 38.788135 edge");
  return session;
}

test.each([
  ["ZSCORE g Palermo", '"3479099956230698"'],
  ["GEOPOS g Palermo none", '[["13.361389338970184", "38.1155563954963"], nil-array]'],
  ["GEOHASH g Palermo Catania none", '["sqc8b49rny0", "sqdtr74hyu0", nil]'],
  ["GEODIST g Palermo Catania", '"166274.1516"'],
  ["GEODIST g Palermo Catania mi", '"103.3182"'],
  ["GEORADIUS g 15 37 200 km WITHDIST", '[["Palermo", "190.4424"], ["Catania", "56.4413"]]'],
  ["GEORADIUS g 15 37 200 km COUNT 1", '["Catania"]'],
  ["GEORADIUS g 15 37 200 km COUNT 1 ANY", '["Palermo"]'],
  ["GEOSEARCH g FROMLONLAT 15 37 BYBOX 400 400 km DESC", '["edge", "Palermo", "Catania"]'],
  ["GEOSEARCH g FROMMEMBER none BYRADIUS 1 m", "-ERR could not decode requested zset member"],
  ["GEOSEARCH absent FROMMEMBER none BYRADIUS 1 m", "[]"],
  ["GEORADIUS_RO g 15 37 200 km STORE out", "-ERR syntax error"],
  ["GEOADD g 0 86 pole", "-ERR invalid longitude,latitude pair 0.000000,86.000000"],
])("%s gives %s", (command, reply) => {
  expect(withSicily().send(command)).toBe(reply);
});

test("RESP3 sends coordinates as doubles with the same digits", () => {
  const { send, client } = withSicily();
  client.protocol = 3;
  expect(send("GEOPOS g Palermo")).toBe("[[,13.361389338970184, ,38.1155563954963]]");
});

test("a stored search is journalled as its result", () => {
  const { send, journal } = withSicily();
  journal();
  send("GEOSEARCHSTORE out g FROMMEMBER Palermo BYRADIUS 1 km");
  expect(journal().join()).toContain("DEL out,ZADD out 3479099956230698 Palermo");
});

test("a search finds exactly the members within its radius, also across the date line", () => {
  const { send } = newSession();
  const random = seededRandom(3);
  const near = () => ({ longitude: ((random() * 8 + 356) % 360) - 180, latitude: 60 + random() * 8 });
  const points = Array.from({ length: 600 }, near);
  send("GEOADD", "g", ...points.flatMap(({ longitude, latitude }, at) => [longitude, latitude, at]));
  for (let round = 0; round < 40; round++) {
    const centre = near();
    const radius = 10_000 * (1 + round);
    const found = JSON.parse(send("GEORADIUS", "g", centre.longitude, centre.latitude, radius, "m"));
    const within = points.flatMap((point, at) => (metresBetween(centre, point) <= radius ? [String(at)] : []));
    expect(found.sort()).toEqual(within.sort());
  }
});
