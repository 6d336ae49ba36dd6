// Loading this module connects every Redis client to engines in this process.
import { register } from "./api/register/register.js";

register();
// `fork` passes these flags on, and so do Bull and BullMQ to the processes and threads that run their jobs.
process.execArgv.push(`--require=${__filename}`);
