import { beside, DEFAULTS, IN_MEMORY, inTurns, logged, ONELANE, withServer } from "../servers.mjs";
import { fanOut, KEY, plain, reading, script, transactions } from "./loads.mjs";
import { JSON_CART, STOCK, TOKEN_BUCKET } from "./scripts.mjs";

const row = (name, measure, flags = IN_MEMORY) => ({ name, unit: "/s", measure: beside(flags, measure) });

export const throughput = {
  title: "With appendonly off on both servers",
  peer: "Redis",
  workloads: [
    row("Inventory script, pipelined", script(STOCK, "-n 400000 -P 16")),
    row("Token-bucket script, pipelined", script(TOKEN_BUCKET, "-n 200000 -P 16")),
    row("JSON script, pipelined", script(JSON_CART, "-n 50000 -P 16")),
    row("Inventory script", script(STOCK, "-n 100000")),
    row("MULTI/EXEC, pipelined", transactions),
    row("SET", plain("-n 100000 -t set")),
    ...["SET", "LPUSH", "HSET"].map((name) => row(`${name}, pipelined`, plain(`-n 800000 -P 16 -t ${name}`))),
    row("ZADD, pipelined", plain("-n 300000 -P 16", "ZADD", "board", "__rand_int__", KEY)),
    row("ZADD on 100 members, pipelined", plain("-n 300000 -P 16 -r 100", "ZADD", "board", "__rand_int__", KEY)),
    row("SET of 1 KB", plain("-n 100000 -d 1024 -t set")),
    row("SET of 64 KB", plain("-n 10000 -r 500 -d 65536 -t set")),
    row("Messages to 500 subscribers, one at a time", fanOut(1, 200)),
    row("GET, 5,000 connections", reading("-n 200000 -c 5000")),
    row("SET under appendfsync always", plain("-n 50000 -t set"), logged("always")),
  ],
};

const onAndOff = (onFlags, offFlags) => (name, measure) => ({
  name,
  unit: "/s",
  measure: (rounds) =>
    withServer(ONELANE, onFlags, (on) =>
      withServer(ONELANE, offFlags, (off) =>
        inTurns(
          rounds,
          () => measure(on),
          () => measure(off),
        ),
      ),
    ),
});

const atomicRow = onAndOff([...IN_MEMORY, "--atomic", "yes"], IN_MEMORY);
const historyRow = onAndOff(DEFAULTS, [...DEFAULTS, "--store-history-seconds", "0"]);

export const atomicMode = {
  title: "Atomic mode",
  subject: "On",
  peer: "Off",
  workloads: [
    atomicRow("MULTI/EXEC, pipelined", transactions),
    atomicRow("Inventory script, pipelined", script(STOCK, "-n 400000 -P 16")),
  ],
};

/** History costs nothing between compactions, so each round writes enough for at least one. */
export const history = {
  title: "History, with the log on",
  subject: "On",
  peer: "Off",
  workloads: [
    historyRow("SET, pipelined", plain("-n 3000000 -P 16 -t set")),
    historyRow("SET of 64 KB", plain("-n 8000 -r 500 -d 65536 -t set")),
  ],
};
