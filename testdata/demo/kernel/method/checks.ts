import type { Theory } from "../types";

const rules: string[] = [
  "確かめていない写しは、一致しているとは言えない。",
  "A copy that nobody compares will drift.",
  "件数が同じでも、中身が同じとは限らない。",
];

export const CHECKS: Theory[] = rules.map((rule, i) => ({
  id: `M-${i + 1}`,
  axiom: `STEP ${i + 3} ${rule}`,
  category: "method",
  tier: "proven",
}));
