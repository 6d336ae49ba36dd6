// Loading this module connects every Redis client to engines in this process.
import { register } from "./api/register/register.js";

register();
