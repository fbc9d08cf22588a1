import type { Theory } from "./types";

export const RECENT: Theory[] = [];
