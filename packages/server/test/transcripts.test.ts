import { afterAll } from "vitest";
import { startServer } from "../src/index.js";
import { describeTranscripts } from "./support/transcripts.js";

const server = await startServer();
afterAll(() => server.close());

describeTranscripts(() => server.port);
