import { startServer } from "onelane";

await (await startServer()).close();
console.log("served from memory");
await startServer({ dir: "data" }).catch((error) => console.log(error.message));
