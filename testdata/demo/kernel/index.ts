import { MADHYAMAKA } from "./logic/madhyamaka";
import { CHECKS } from "./method/checks";
import { RECENT } from "./recent";
import type { Theory } from "./types";

export const SEED_KERNEL: Theory[] = [...MADHYAMAKA, ...CHECKS, ...RECENT];
